# shellcheck shell=bash
# Fetches a guest's kernel into the cache.
#
#   CACHE/GUEST/current -> VERSION
#   CACHE/GUEST/VERSION/release   what uname -r prints
#   CACHE/GUEST/VERSION/busybox   for the initramfs
#   CACHE/GUEST/VERSION/root/     the kernel's files, where Debian installs them

# It ends each VERSION, and grows when the lab needs files that older caches lack.
fetch_layout=layout2

# fetch_field PACKAGE FIELD
fetch_field() {
	apt-cache -c apt.conf show --no-all-versions "$1" 2>/dev/null | sed -n "s/^$2: //p" | grep . ||
		die "found no $1 for $guest_suite/$arch_debian" "is the Debian mirror reachable?"
}

# fetch_unpack RELEASE: unpacks the downloaded packages into ./new.
fetch_unpack() {
	local release=$1

	mkdir -p new/root/usr/lib image busybox
	dpkg -x busybox-static_*.deb busybox
	mv "$(find busybox -type f -path '*/bin/busybox')" new/busybox

	dpkg -x "linux-image-${release}_"*.deb image
	depmod -b image "$release"
	mv image/boot new/root/
	# This tree is laid over the host's, where /lib is a link that a folder would hide.
	mv image/lib/modules new/root/usr/lib/
	ln -s root/usr/lib new/lib

	if [[ $guest_dwarf ]]; then
		# tar stops after these, maybe gigabytes early, so dpkg's broken pipe is no failure.
		tar -x -C new/root --occurrence=1 "./usr/lib/debug/boot/vmlinux-$release" \
			"./usr/lib/debug/lib/modules/$release/$guest_dwarf" \
			< <(dpkg --fsys-tarfile "linux-image-$release-dbg_"*.deb 2>/dev/null)
	fi
	echo "$release" >new/release
}

# fetch_newest DIR: points DIR/current at the metapackage's present version.
fetch_newest() {
	local dir=$1 image version packages

	require_programs apt-get dpkg depmod
	say "looking up $guest_package in $guest_suite"
	apt_prepare "$guest_suite"
	image=$(fetch_field "$guest_package" Depends)
	image=${image%%[ ,]*}
	version=$(fetch_field "$image" Version)

	if [[ ! -d $dir/$version-$fetch_layout ]]; then
		packages=("$image=$version" busybox-static)
		[[ ! $guest_dwarf ]] || packages+=("$image-dbg=$version")
		say "downloading into $dir: ${packages[*]}"
		apt-get -c apt.conf -qq download "${packages[@]}" || die "the download failed"
		fetch_unpack "${image#linux-image-}"
		sync -f new
		mv -T new "$dir/$version-$fetch_layout"
	fi
	ln -s "$version-$fetch_layout" current
	mv -T current "$dir/current"
}

unless_cached() {
	[[ -d $1/current && $(readlink "$1/current") == *-"$fetch_layout" ]] || "${@:2}"
}

# fetch_kernel UPDATE: sets kernel_dir and kernel_release. It goes to the
# network only if UPDATE is yes or the cache has nothing for this guest.
fetch_kernel() {
	local dir

	dir=$(cache_dir)/$guest_name
	if [[ $1 == yes ]]; then
		cache_change "$dir" fetch_newest "$dir"
	else
		unless_cached "$dir" cache_change "$dir" unless_cached "$dir" fetch_newest "$dir"
	fi
	kernel_dir=$(realpath "$dir/current")
	kernel_release=$(<"$kernel_dir/release")
}

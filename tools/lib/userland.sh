# shellcheck shell=bash
# Unpacks another architecture's Debian 12 packages into the cache: to build against, or as a
# guest's root. No package's scripts run, so the host needs no emulator for it.
#
#   CACHE/ARCH/KIND-SUM/   where SUM is a checksum of the list of packages

# userland_unpack ROOT PACKAGE...
userland_unpack() {
	local root=$1 folder package link
	shift

	apt-get -c apt.conf -qq -y --download-only --no-install-recommends install "$@" ||
		die "the download failed" "is the Debian mirror reachable?"
	for folder in bin sbin lib lib64; do
		mkdir -p "$root/usr/$folder"
		ln -s "usr/$folder" "$root/$folder"
	done
	for package in cache/archives/*.deb; do
		dpkg --fsys-tarfile "$package" | tar -x -C "$root" --keep-directory-symlink \
			--exclude=./usr/share/{doc,man,locale,info}
	done
	# The host's linker would follow these out of the root.
	find "$root/usr/lib" "$root/usr/lib64" -lname '/lib/*' | while read -r link; do
		ln -sfnr "$root$(readlink "$link")" "$link"
	done
}

# What the packages' scripts would have made.
userland_configure() {
	ln -s mawk "$1/usr/bin/awk"
	printf '%s\n' root:x:0:0::/root:/bin/bash nobody:x:65534:65534::/:/bin/false >"$1/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$1/etc/group"
	echo lab >"$1/etc/hostname"
}

# userland_make KIND TARGET PACKAGE...
userland_make() {
	local kind=$1 target=$2
	shift 2

	say "downloading Debian's $arch_debian packages into $target"
	apt_prepare "${userland_suite:-bookworm}"
	userland_unpack new "$@"
	[[ $kind != guest ]] || userland_configure new
	sync -f new
	mv -T new "$target"
}

# userland_fetch KIND PACKAGE...: sets userland_dir. userland_suite may name another release.
userland_fetch() {
	local kind=$1 sum
	shift

	sum=$(cksum <<<"$*")
	userland_dir=$(cache_dir)/$arch_name/$kind-${sum%% *}
	cache_fill "$userland_dir" userland_make "$kind" "$userland_dir" "$@"
}

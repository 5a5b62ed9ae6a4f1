# shellcheck shell=bash
# Ways to show the host's files to a guest. share_WAY_start adds to the
# qemu_flags and guest_modules of the boot that calls it.

virtiofsd=/usr/lib/qemu/virtiofsd

share_virtiofs_start() {
	local socket=$run_dir/virtiofs.sock log=$run_dir/virtiofsd.log

	require_programs "$virtiofsd" unshare mount findmnt
	spawn unshare --mount --propagation private "$checkout/tools/lib/share-serve.sh" \
		"$run_dir/share" "$kernel_dir/root" "$checkout" \
		"$virtiofsd" --socket-path="$socket" -o cache=always -o log_level=warn &>"$log"
	until [[ -S $socket ]]; do
		kill -0 $! 2>/dev/null || die "could not share the host's files:" "$(<"$log")"
		sleep 0.02
	done

	guest_modules+=(virtiofs)
	qemu_flags+=(
		-object "memory-backend-memfd,id=memory,size=$guest_memory,share=on"
		-machine memory-backend=memory
		-chardev "socket,id=share,path=${socket//,/,,}"
		-device 'vhost-user-fs-pci,chardev=share,tag=share'
	)
}

# share_make_disk FOLDER IMAGE
share_make_disk() {
	local kilobytes files

	kilobytes=$(du -sk "$1" | cut -f 1)
	files=$(find "$1" | wc -l)
	mke2fs -q -t ext4 -b 4096 -O ^has_journal -m 0 -N $((files + 100)) -d "$1" "$2" \
		$((kilobytes * 11 / 10 + files + 8192))k >/dev/null || die "could not make a disk of $1"
}

# share_make_system_disk IMAGE
share_make_system_disk() {
	cp -al "$userland_dir" tree
	cp -al "$kernel_dir/root/." tree
	share_make_disk tree image
	sync image
	mv image "$1"
}

# Copies what a guest needs of the checkout, and what --copy named, under the folder $1.
share_copy_files() {
	local path

	mkdir -p "$1$checkout" "$1$(pwd -P)"
	tar -c -C "$checkout" --exclude=./{.git,build} . | tar -x -C "$1$checkout"
	for path in "$checkout/build/$arch_name/"{xprobe,fixtures,demo} "${copies[@]}"; do
		mkdir -p "$1${path%/*}"
		[[ ! -e $path ]] || cp -aT "$path" "$1$path"
	done
}

# share_add_disk NAME IMAGE
share_add_disk() {
	qemu_flags+=(
		-drive "id=$1,file=${2//,/,,},format=raw,if=none,readonly=on"
		-device "virtio-blk-pci,drive=$1,serial=$1"
	)
}

# The host's programs are of no use to another architecture, so the guest gets a root of its own.
share_disks_start() {
	local system

	require_programs mke2fs
	userland_fetch guest "${packages_guest[@]}"
	system=$kernel_dir/${userland_dir##*/}.ext4
	cache_fill "$system" share_make_system_disk "$system"
	share_copy_files "$run_dir/files"
	share_make_disk "$run_dir/files" "$run_dir/files.ext4"

	guest_modules+=(virtio_blk crc32c_generic ext4)
	share_add_disk system "$system"
	share_add_disk files "$run_dir/files.ext4"
}

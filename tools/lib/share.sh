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

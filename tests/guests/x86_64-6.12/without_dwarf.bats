#!/usr/bin/env bats
# A running kernel that has only kallsyms and BTF, and files that are not of its build.
# shellcheck disable=SC2016,SC2154 # probes have dollars; helpers.bash sets variables

load ../../helpers

setup_file() {
	require_guest
}

# after_mounting SCRIPT COMMAND...: runs both in a mount namespace of their own.
after_mounting() {
	unshare --mount sh -ec "$1"'; exec "$@"' - "${@:2}"
}

@test "a stale vmlinux is passed over with a note, and refused when it is named" {
	local stale
	stale=/boot/vmlinux-$(uname -r)
	after_mounting "mount -t tmpfs none /boot; cp '$fixtures/other-vmlinux' $stale" \
		"$xprobe" -o trace --kernel -p 'vfs_write count' -- "$fixtures/known-calls" 2>stderr
	read_events trace
	same "$events" $'vfs_write  count=9\nvfs_write  count=3'
	contains "$(<stderr)" "$stale was not used: it is from another build"

	refused_untouched 1 "$xprobe" -k "$fixtures/other-vmlinux" --kernel -p vfs_read "${witnesses[@]}"
	contains "$stderr" 'is not the running kernel' 'or leave out -k'
}

@test "saved symbols serve while the kernel hides its own, unless they are of another build" {
	local before
	cat /proc/kallsyms >saved
	sed '/ vfs_write$/s/0 /1 /' saved >moved
	refused_untouched 1 "$xprobe" --kallsyms moved --kernel -p vfs_read "${witnesses[@]}"
	contains "$stderr" 'moved is not of the running kernel' vfs_write

	before=$(</proc/sys/kernel/kptr_restrict)
	echo 2 >/proc/sys/kernel/kptr_restrict
	run trace --kallsyms saved --kernel -p 'vfs_write count' -- "$fixtures/known-calls"
	echo "$before" >/proc/sys/kernel/kptr_restrict
	read_events trace
	same "$events" $'vfs_write  count=9\nvfs_write  count=3'
	contains "$(<stderr)" 'only the names in saved and their order could be checked'
}

@test "without privileges, functions are listed and sites ask for sudo" {
	cp "$xprobe" xprobe
	chmod 777 .
	refused 1 unprivileged ./xprobe -n -p vfs_read
	contains "$stderr" 'the addresses in /proc/kallsyms are hidden' sudo
	run -0 --separate-stderr unprivileged ./xprobe -F '*vfs_read | start_kernel'
	same "$output" "$(awk '$3 ~ /vfs_read$/ && $3 !~ /^__pfx_/ && $2 ~ /[tT]/ { print $3 }' /proc/kallsyms | LC_ALL=C sort)"
}

@test "boot code is refused, and so are a static function's names where clang built the kernel" {
	refused_untouched 1 "$xprobe" --kernel -p start_kernel "${witnesses[@]}"
	contains "$stderr" 'boot code'
	echo 'Linux version 6.12 (clang version 18.1.8)' >version
	refused 1 after_mounting 'mount --bind version /proc/version' \
		"$xprobe" -n -p 'vfs_read count' -p 'proc_sys_write iocb'
	contains "$stderr" "the parameters of 'proc_sys_write'" clang
}

@test "a module's BTF gives its parameters, types and results, with its file and without" {
	local mounts
	modprobe tun
	for mounts in : 'mount -t tmpfs none /lib/modules/'; do
		after_mounting "$mounts" "$xprobe" -o trace -m tun \
			-p 'tun_chr_read_iter%return $retval iocb->ki_filp->f_path.dentry->d_name.name:string' \
			-p 'tun_chr_close same=((struct tun_file *)file->private_data)->socket.file==file' \
			-- sh -c '! head -c1 /dev/net/tun' 2>stderr || fail "$(<stderr)"
		read_events trace
		# A device that is attached to nothing answers EBADFD.
		same "$events" $'tun_chr_read_iter__return  $retval=-77 name="tun"\ntun_chr_close  same=1'
	done
}

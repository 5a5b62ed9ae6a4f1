#!/usr/bin/env bats
# Kernel probes at the local entry, on a kernel that has DWARF and no BTF.
# shellcheck disable=SC2016,SC2154 # $arg3 is xprobe's; helpers.bash sets variables

load ../../helpers

# Reads 4321 bytes three times. ksys_read calls vfs_read directly, past its global entry.
reader=(dd if=/dev/zero of=/dev/null bs=4321 count=3 status=none)

without_dwarf() {
	unshare -m sh -c 'mount -t tmpfs none /usr/lib/debug && exec "$@"' - "$@"
}

@test "the headline shows the files that a command opens" {
	run -1 guest_has btf
	: >wanted
	trace -p 'do_sys_open filename:string' -- cat "$PWD/wanted"
	same "$(grep -F wanted <<<"$events")" "do_sys_open  filename=\"$PWD/wanted\""
}

@test "a bare name sees direct calls and their returns, and the global entry does not" {
	trace -p 'vfs_read count' -p 'out=vfs_read%return r=$retval' -p 'global=vfs_read+0 count' \
		-p 'local=vfs_read+8 count' -- "${reader[@]}"
	same "$(grep 4321 <<<"$events" | sort | uniq -c | tr -s ' ')" \
		"$(printf ' 3 %s\n' 'local count=4321' 'out r=4321' 'vfs_read count=4321')"
}

@test "and so it does with only kallsyms, for a direct call and one through a pointer" {
	without_dwarf "$xprobe" -o trace -p 'vfs_read n=$arg3:u64' -p 'out=vfs_read%return r=$retval:s64' \
		-p 'global=vfs_read+0 n=$arg3:u64' -p 'read_zero n=$arg3:u64' -- "${reader[@]}" 2>stderr
	contains "$(<stderr)" DWARF
	same "$(grep -o '[a-z_]*  [nr]=4321' trace | sort | uniq -c | tr -s ' ')" \
		"$(printf ' 3 %s\n' 'out r=4321' 'read_zero n=4321' 'vfs_read n=4321')"
}

@test "a global, a string in the kernel and the registers are read" {
	local address
	trace -p 'vfs_read count pid_max name=file->f_path.dentry->d_name.name:string %gpr5:u64 %nip' \
		-- "${reader[@]}"
	address=$(awk '$3 == "vfs_read" { print $1 }' /proc/kallsyms)
	same "$(grep -m1 4321 <<<"$events")" "$(printf 'vfs_read  count=4321 pid_max=%d name="zero" %%gpr5=4321 %%nip=%#x' \
		"$(</proc/sys/kernel/pid_max)" $((0x$address + 8)))"
}

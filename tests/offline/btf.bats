#!/usr/bin/env bats
# What a kernel's BTF gives, against what the DWARF of the same build gives.
# shellcheck disable=SC2016,SC2154 # probes have dollars; helpers.bash sets variables

load ../helpers

setup_file() {
	export stripped=$BATS_FILE_TMPDIR/vmlinux
	objcopy --strip-debug "$XPROBE_TEST_VMLINUX" "$stripped"
}

# values VMLINUX PROBE...: a line for each site that has values.
values() {
	local probe probes=()
	for probe in "${@:2}"; do probes+=(-p "$probe"); done
	"$xprobe" -k "$1" -n --no-inlines --max-probes 9999 --format json "${probes[@]}" 2>stderr |
		jq -c 'select(.offset == 0 and .args != []) | [.symbol, .args]' | sort
}

@test "parameters have the names, types and places that DWARF gives them" {
	local probes=('{vfs,tcp,security}_* $params')
	values "$stripped" "${probes[@]}" >btf
	values "$XPROBE_TEST_VMLINUX" "${probes[@]}" >dwarf
	# DWARF has nothing for a function that was merged with another.
	join -t, -o 1.1 <(sort -t, -k1,1 btf) <(sort -t, -k1,1 dwarf) | sed 's/$/,/' >shared
	(($(wc -l <shared) > 700))
	same "$(grep -Ff shared btf)" "$(grep -Ff shared dwarf)"
}

@test "members, bitfields, unions, arrays, enums, casts and structs by value are as in DWARF" {
	local probes=(
		'vfs_read file->f_inode->i_ino file->f_path.dentry->d_name.len file->f_path.dentry->d_iname *pos'
		'tcp_sendmsg sk->sk_kern_sock sk->sk_userlocks sk->__sk_common.skc_reuse msg->msg_iter.count'
		'wake_up_process p->in_execve p->comm[2] p->rcu_users sizeof(*p) ((pid_t)p->pid) PIDTYPE_SID'
		'pid_task type pid->numbers[1].nr ((struct task_struct *)pid)->prio (enum pid_type)1'
		'from_kuid kuid kuid.val'
		'tcp_setsockopt optval.is_kernel optval.user optlen'
		'ip_route_input_noref $params *skb'
		'do_mmap $params'
	)
	values "$stripped" "${probes[@]}" >btf
	same "$(wc -l <btf)" ${#probes[@]}
	same "$(<btf)" "$(values "$XPROBE_TEST_VMLINUX" "${probes[@]}")"
	same "$("$xprobe" -k "$stripped" -V vfs_read)" "$("$xprobe" -k "$XPROBE_TEST_VMLINUX" -V vfs_read)"
}

@test "a result has its declared type" {
	run -0 --separate-stderr "$xprobe" -k "$stripped" -n --format json -p 'vfs_read%return $retval' \
		-p 'fget%return $retval->f_flags' -p 'sys_close%return $retval'
	same "$(jq -r '.args[].type' <<<"$output")" $'ssize_t\nunsigned int\nlong'
}

# doubted PROBE PART...
doubted() {
	refused 1 "$xprobe" -k "$stripped" -n -p "$1"
	contains "$stderr" "${@:2}"
}

@test "names are refused wherever the prototype may not be the code's" {
	local clone
	clone=$(nm "$stripped" | awk '{ name = $3; sub(/\..*/, "", name); count[name]++ }
		$2 == "t" && $3 ~ /^tcp_.*\.isra\.0$/ { clones[name] }
		END { for (name in clones) if (count[name] == 1) print name }' | sort | head -n 1)
	doubted "$clone \$params" "$clone.isra.0 is a compiler's clone" "probe $clone.isra.0 by that name" '$arg1'
	run -0 "$xprobe" -k "$stripped" -D "$clone.isra.0 \$arg1"
	contains "$output" '=%di:'
	doubted 'type_show buf' "$(nm "$stripped" | grep -c ' type_show$') functions have that name"
	doubted 'vfs_read+5 count' 'only where the function is entered'
	doubted '__x64_sys_getpid $params' 'BTF leaves it out'
	# The symbol is a sysfs handler, and the prototype that of an inlined function in mm/migrate.c.
	doubted 'store_status start' 'from another source file'
	doubted 'vfs_read jiffies' 'try @jiffies:TYPE'
	doubted 'vfs_read ((struct flie *)file)->f_flags' "no type 'struct flie' in the kernel's BTF"
}

@test "--symfs gives the BTF for --kallsyms, and damaged BTF is passed over" {
	local btf=root/sys/kernel/btf/vmlinux
	mkdir -p "${btf%/*}"
	nm -n --defined-only "$stripped" >symbols
	objcopy -O binary --only-section=.BTF "$stripped" $btf
	run -0 "$xprobe" --kallsyms symbols --symfs root -D 'vfs_read count'
	contains "$output" 'count=%dx:x64'
	truncate -s 100000 $btf
	run -0 "$xprobe" --kallsyms symbols --symfs root -D 'vfs_read $arg3'
	contains "$output" 'BTF is not used' damaged 'arg1=%dx:'
}

@test "with DWARF, a system call has its parameters, and its wrapper keeps its own" {
	run -0 "$xprobe" -k "$XPROBE_TEST_VMLINUX" -D 'sys_write $params' -D '__x64_sys_write $params' -D 'sys_getpid $params'
	contains "${lines[0]}" ' fd=+112(%di):x32 ' ' count=+96(%di):x64'
	matches "${lines[1]}" '^[^ ]+ [^ ]+ regs=%di:x64$'
	matches "${lines[2]}" '^p:probe/sys_getpid [^ ]+$'
}

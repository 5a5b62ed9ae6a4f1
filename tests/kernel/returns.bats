#!/usr/bin/env bats
# %return in the kernel, with DWARF.
# shellcheck disable=SC2016,SC2154 # probes name $retval; the helpers set $events and $returns

load ../helpers
load ../returns

setup_file() {
	require_guest
}

@test "results are typed, and parameters are those of the entry" {
	printf 12345 >five
	trace -p 'vfs_read%return $retval count file->f_path.dentry->d_name.name:string was=$entry(*pos) now=*pos' \
		-p 'do_filp_open%return pathname->name $retval->f_inode->i_size' -- dd if=five bs=100
	contains "$events" 'do_filp_open__return  name="five" i_size=5'
	matches "$events" 'vfs_read__return  \$retval=5 count=100 name="five" was=0 now=5'
	matches "$events" 'vfs_read__return  \$retval=0 count=100 name="five" was=5 now=5'
}

@test "a global is found at a kretprobe, whose instruction pointer is elsewhere" {
	trace --attach perf -p 'ksys_read%return pid_max' -- "$returns/gcc-O2/sleepers" 1
	same "$(sort -u <<<"$events")" "ksys_read__return  pid_max=$(</proc/sys/kernel/pid_max)"
}

@test "with more sleepers than a kretprobe has room for, the rest are counted" {
	trace --format json --attach perf -p 'ksys_read' -p 'ksys_read%return' \
		-- "$returns/gcc-O2/sleepers" 40
	local calls seen missed
	calls=$(grep -c '"ksys_read"' trace)
	seen=$(grep -c '"ksys_read__return"' trace)
	missed=$(summary_field missed_returns)
	((missed > 0 && calls == seen + missed)) || fail "$calls calls, $seen returns, $missed missed"
	check_sleepers 40 --attach perf
	(($(jq length reads) > 0))
}

@test "an entry probe does not take a kretprobe's trampoline for the return address" {
	trace --attach perf -p 'ksys_read $stack0' -p 'ksys_read%return' -- "$returns/gcc-O2/sleepers" 0
	same "$(sort -u <<<"$events")" $'ksys_read  $stack0=<replaced by a kretprobe>\nksys_read__return'
}

@test "fexit sees every one of them" {
	check_sleepers 40
	same "$(jq length reads) $(summary_field missed_returns)" '40 0'
}

@test "a task that never returns leaves nothing for the next" {
	trace --attach perf -p 'do_group_exit%return exit_code' -p 'kernel_wait4%return got=$retval>0 upid' \
		-- bash -c 'for i in 1 2 3; do (exit $i); done; true'
	[[ $events != *do_group_exit* && $events != *'<'* ]] || fail "$events"
	same "$(grep -c 'got=1 upid=-1' <<<"$events")" 3
}

@test "a probe on the locking that xprobe's own maps use does not hang the kernel" {
	local way
	for way in auto perf; do
		trace --attach "$way" -p '_raw_spin_unlock_irqrestore%return $duration' \
			-x "$returns/gcc-O2/results" -p 'negate%return n' -- "$returns/gcc-O2/results"
		contains "$events" 'negate__return  n=5' '_raw_spin_unlock_irqrestore__return  $duration='
	done
}

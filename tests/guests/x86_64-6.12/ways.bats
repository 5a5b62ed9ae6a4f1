#!/usr/bin/env bats
# Which way of attaching is chosen, on the kernel that has them all.
# shellcheck disable=SC2016,SC2154 # probes hold $; helpers.bash sets variables

load ../../helpers

setup_file() {
	require_guest
}

without_kprobes() {
	mkdir -p sources/uprobe
	cp /sys/bus/event_source/devices/uprobe/type sources/uprobe
	unshare --mount sh -ec 'mount --bind sources /sys/bus/event_source/devices; exec "$@"' - "$@"
}

@test "each site gets the best way that gives a kprobe's values" {
	local twice
	twice=$(awk '$2 == "t" && $3 ~ /^(name|type)_show$/ && ++seen[$3] == 2 { print $3; exit }' /proc/kallsyms)
	trace -v --kernel -p 'narrow=ksys_write fd' -p 'wide=ksys_read $arg1:x64' -p 'other=vfs_read %bx' \
		-p 'many={vfs_write,vfs_mkdir} size=$arg3:u64' -p "twice=$twice%return" \
		-p 'lock=bpf_prog_put' -p 'end=ksys_write%return fd $retval' \
		-- sh -c 'cat /sys/kernel/tracing/enabled_functions >hooks; cat /sys/kernel/debug/kprobes/list >kprobes'
	matches "$(<stderr)" $'narrow: [^\n]* through fentry\n'
	matches "$(<stderr)" $'end: [^\n]* through fexit\n'
	matches "$(<stderr)" $'many: [^\n]* through kprobe_multi\n'
	contains "$(<stderr)" 'wide: a kprobe at 1 site: it reads more bits of an argument than its type has' \
		'other: a kprobe at 1 site: it reads a register that holds no argument' \
		'the kernel has several of that name' 'lock: a kprobe at 1 site: fentry itself may depend'
	# The kernel agrees.
	matches "$(grep -A1 '^ksys_write ' hooks)" bpf_trampoline
	matches "$(<hooks)" $'(^|\n)vfs_mkdir '
	contains "$(<kprobes)" ' ksys_read+' ' vfs_read+' " $twice+"
	[[ $(<kprobes) != *@(ksys_write|vfs_write|vfs_mkdir)* ]]
}

@test "narrow arguments and pointers to numbers are right through fentry and fexit" {
	trace --attach fentry --kernel -p 'ksys_write fd' -p 'vfs_write *pos' -p 'ksys_write%return fd count $retval' \
		-- "$fixtures/writers"
	same "$(head -3 <<<"$events")" $'ksys_write  fd=9\nvfs_write  *pos=0\nksys_write__return  fd=9 count=4 $retval=4'
}

@test "a glob's notrace functions are named in one line, and the rest share a link" {
	trace -v --kernel -p 'some={vfs_write,vfs_mkdir,ftrace_cmp_*}' -- "$fixtures/writers"
	same "$events" $'some\nsome\nsome\nsome'
	matches "$(<stderr)" 'some: calls through ftrace_cmp_[a-z]+\+0, ftrace_cmp_[a-z]+\+0 are not traced: [^;]*\(notrace\); '
	contains "$(<stderr)" 'at 2 sites' 'through kprobe_multi' 'links: 1'
}

@test "hundreds of refusals take one line" {
	trace --kernel -p '{vfs_write,tracing_*}' -- "$fixtures/writers"
	matches "$(<stderr)" 'calls through ([a-z_.0-9]+\+0,? ){4}and [0-9]{2,} more \(-v names them\) are not traced'
	(($(grep -c 'are not traced' stderr) <= 3))
	same "$events" $'vfs_write\nvfs_write\nvfs_write\nvfs_write'
}

@test "a kernel without kprobes is traced through fentry and kprobe_multi" {
	without_kprobes "$xprobe" -v -o trace --kernel -p 'vfs_write count' -p 'vfs_write%return $retval' \
		-p 'wide=ksys_write low=$arg1:x64' -- "$fixtures/writers" 2>stderr
	read_events trace
	same "$(head -3 <<<"$events")" $'wide  low=0x9\nvfs_write  count=4\nvfs_write__return  $retval=4'
	contains "$(<stderr)" 'through fentry' 'through fexit' 'through kprobe_multi'

	refused_untouched 1 without_kprobes "$xprobe" --kernel -p 'vfs_write %bx' "${witnesses[@]}"
	contains "$stderr" 'cannot probe vfs_write+0: it reads a register that holds no argument' CONFIG_KPROBES
	refused_untouched 1 without_kprobes "$xprobe" --attach perf --kernel -p vfs_write "${witnesses[@]}"
	contains "$stderr" 'this kernel has no kprobes' CONFIG_KPROBES
}

@test "a module's function is traced through fentry when there are no kprobes" {
	modprobe loop
	without_kprobes "$xprobe" -v -o trace -m loop -p 'loop_control_ioctl cmd:x32' -- losetup --find 2>stderr
	read_events trace
	# That is LOOP_CTL_GET_FREE.
	same "$events" 'loop_control_ioctl  cmd=0x4c82'
	contains "$(<stderr)" 'through fentry'
}

@test "a jump label is refused with the reason" {
	local site
	site=$("$checkout/tests/lib/jump_label.py" kfree)
	refused_untouched 1 "$xprobe" --kernel -p "$site" "${witnesses[@]}"
	contains "$stderr" "cannot probe $site" 'jump label' 'the instruction before or after'
}

#!/usr/bin/env bats
# Tracepoints and system calls. The values are those in tests/fixtures/traced-calls.c.
# shellcheck disable=SC2016,SC2154 # $retval is xprobe's; helpers.bash sets variables

load ../helpers

calls=$fixtures/traced-calls

setup_file() {
	require_guest
}

@test "a system call's parameters have their declared sizes and signs, at its entry and its return" {
	trace -p '%syscalls:openat $params' -p '%syscalls:openat%return filename $retval' \
		-p '%syscalls:sys_enter_write buf:bytes(count) $arg1' -p '%syscalls:sys_exit_write ret' \
		-p '%syscalls:lseek%return offset $retval' \
		-p '%syscalls:pread64%return before=$entry(buf:string(3)) buf:string($retval) pos' \
		-- "$calls" files
	expect "$events" <<-EOF
		openat  dfd=-100 filename="missing" flags=2 mode=0
		openat__return  filename="missing" \$retval=-2
		openat  dfd=-100 filename="made" flags=$((8#102)) mode=$((8#640))
		openat__return  filename="made" \$retval=@(3|4|5|6|7)
		sys_enter_write  buf=x"61626300646566" \$arg1=0x14
		sys_exit_write  ret=7
		lseek__return  offset=-5000000000 \$retval=-22
		pread64__return  before="..." buf="def" pos=4
	EOF
}

@test "a call goes by the name that strace gives it, whatever its tracepoint is called" {
	local names=uname,fstat,umount2,sendfile,fadvise64,personality
	strace -qq -o straced -e trace=$names "$calls" renamed
	trace -p "%syscalls:{$names}" -- "$calls" renamed
	same "$events" "$(cut -d'(' -f1 straced)"
	contains "$events" $'uname\nfstat\numount2\nsendfile\nfadvise64\npersonality'
}

@test "fields are numbers with their signs, strings in the record, arrays and enums" {
	trace --format json -p '%sched:sched_process_exec filename pid first=filename[0]:char beyond=filename[999]' \
		-p '%task:task_rename oldcomm newcomm initial=newcomm[0]:char' \
		-p '%signal:signal_generate sig code' -p '%raw_syscalls:sys_enter args' \
		-p '%timer:hrtimer_init mode' -- "$calls" events
	expect "$(jq -cs 'map(select(.type == "event")) | .[0].pid as $pid | map(
		select(.event != "sys_enter" or .args.args[:2] == [18446744073709551615, 2])
		| [.event, (.args | if .pid then .pid = (.pid == $pid) else . end
			| if .args then .args |= .[1:] else . end)]) | unique[]' trace)" <<-EOF
		["hrtimer_init",{"mode":"HRTIMER_MODE_REL"}]
		["sched_process_exec",{"filename":"$calls","pid":true,"first":"/","beyond":null}]
		["signal_generate",{"sig":10,"code":-6}]
		["signal_generate",{"sig":17,"code":1}]
		["sys_enter",{"args":[2,3,4,5,6]}]
		["task_rename",{"oldcomm":"traced-calls","newcomm":"fifteen-letters","initial":"f"}]
	EOF
}

@test "nothing is read past the end of an array whose length is in the record" {
	# The path and its NUL fill 10 bytes: a whole word, and part of a second.
	trace --format json -p '%sched:sched_process_exec first=*filename:u8 words=filename:u64[2] pairs=filename:u16[6]' -- /bin/true
	same "$(jq -c 'select(.type == "event").args | [.first, (.words | map(. != null)), .pairs[4:]]' trace)" \
		'[47,[true,false],[101,null]]'
}

@test "sched_switch needs no DWARF or BTF, and agrees with ftrace" {
	local ftrace=/sys/kernel/tracing/instances/xprobe-test
	mkdir $ftrace
	echo 'prev_comm == "fifteen-letters" && prev_state == 1' >$ftrace/events/sched/sched_switch/filter
	echo 1 >$ftrace/events/sched/sched_switch/enable
	strace -qq -o opened -e trace=openat "$xprobe" -o trace -p '%sched:sched_switch $vars' -- "$calls" events
	cat $ftrace/trace >ftraced
	rmdir $ftrace
	read_events trace
	same "$(grep 'prev_comm="fifteen-letters".*prev_state=1 ' <<<"$events" | tr -d '"')" \
		"$(sed -nE 's/.* sched_switch: (.*)=S ==> (.*)/sched_switch  \1=1 \2/p' ftraced)"
	contains "$events" 'prev_state=1 '
	contains "$(<opened)" sched_switch/format
	run -1 grep -E 'kallsyms|/usr/lib/debug' opened
}

@test "a glob names each event after its tracepoint, and marks a field that only some have" {
	trace -p '%sched:sched_process_{fork,ex*} child_comm filename' -p '%syscalls:execve%return filename $retval' \
		-- "$calls" child
	expect "$(sort -u <<<"$events" | grep -v "$calls\|entry not seen")" <<-'EOF'
		execve__return  filename="/missing" $retval=-2
		execve__return  filename="/proc/self/exe" $retval=0
		sched_process_exec  child_comm=<not at this site> filename="/proc/self/exe"
		sched_process_exit  child_comm=<not at this site> filename=<not at this site>
		sched_process_fork  child_comm="traced-calls" filename=<not at this site>
	EOF
	contains "$(<stderr)" "'child_comm' cannot be read at every site"
}

@test "a kernel address that a program passes to a system call is not read" {
	local address
	address=$(awk '$3 == "vfs_read" { print $1; exit }' /proc/kallsyms)
	trace -p '%syscalls:chdir at=filename:x64 filename:bytes(4)' -- "$calls" address "$address"
	same "$events" "chdir  at=0x$address filename=<bad address>"
}

@test "perf still counts a tracepoint that xprobe is on" {
	trace -p %syscalls:nanosleep -p %signal:signal_generate -- \
		perf stat -x, -o counted -e syscalls:sys_enter_nanosleep,signal:signal_generate "$calls" events
	contains "$(<counted)" $'\n1,,syscalls:sys_enter_nanosleep' $'\n1,,signal:signal_generate'
	contains "$events" nanosleep signal_generate
}

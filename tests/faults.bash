# shellcheck shell=bash
# What the tests of faults share. Load it after helpers.
# shellcheck disable=SC2034,SC2154 # the suites use these variables; helpers.bash sets others

# Prints "COUNT SUM" of the sum() in a JSON trace.
count_and_sum() {
	jq -r 'select(.function == "sum") | "\(.count) \(.value)"' "$1"
}

# first_numbers N: what count_and_sum gives for 1 to N.
first_numbers() {
	echo "$1 $(($1 * ($1 + 1) / 2))"
}

# nth_call LOG NAME TEXT: which call of NAME in strace's LOG is the first with TEXT.
nth_call() {
	grep "^$2(" "$1" | grep -n -m 1 -F -- "$3" | cut -d: -f1 | grep . || fail "no $2 has $3"
}

# pause_at NAME TEXT COMMAND...: starts COMMAND, and stops it behind its first system call of that
# NAME whose arguments have TEXT. It finds that call in a rehearsal. Sets $paused and $started.
pause_at() {
	local number
	strace -o calls -e trace="$1" "${@:3}" >/dev/null 2>&1 || true
	number=$(nth_call calls "$1" "$2") || return
	rm -f calls trace started
	start strace -o calls -e trace="$1" -e inject="$1:signal=STOP:when=$number" "${@:3}" >stdout 2>stderr
	eventually file_has calls 'stopped by SIGSTOP' || return
	paused=$(pgrep -P "$started")
	background+=("$paused")
}

# Prints what the kernel holds for tracers of any kind.
tracing_state() {
	bpftool prog && bpftool map && bpftool link && bpftool perf &&
		cat /sys/kernel/tracing/{dynamic_events,enabled_functions} /sys/kernel/debug/kprobes/list
}

nothing_is_left() {
	[[ ! $(tracing_state) && $(<states) == *'off ' ]] && ! pgrep -x 'xprobe|storm' >/dev/null
}

# stages LOG: prints "NAME NUMBER" for system calls from all over a run that strace has logged.
stages() {
	local name total
	for name in bpf perf_event_open; do
		total=$(grep -c "^$name(" "$1")
		printf "$name %d\n" 1 $(((total + 1) / 2)) "$total"
	done
	printf '%s 1\n' clone epoll_wait write
	# The closes behind the wait for the COMMAND detach the probes.
	echo "close $(($(sed '/^wait/q' "$1" | grep -c '^close(') + 2))"
}

# It needs markers.bash.
killed_at_each_stage() {
	local name number status
	# shellcheck disable=SC2016 # $duration is xprobe's
	local command=("$xprobe" -q -o trace -x "$shop" -P %shop:guarded -x "$fixtures/storm" -p 'hit number'
		--kernel -p 'kernel_clone%return => hist($duration)' -p 'do_mkdirat %bx'
		-p %sched:sched_process_exit --)
	watch_semaphore "$shop" || return
	export -f tracing_state
	"${command[@]}" bash -c 'tracing_state; sleep 1' >during || return
	contains "$(<during)" 'kprobe' 'ringbuf' 'do_mkdirat' && states_become 'off on off ' || return
	command+=("$fixtures/storm" forks 3)
	strace -o rehearsal "${command[@]}" || return
	while read -r name number; do
		status=0
		strace -o /dev/null -e inject="$name:signal=KILL:when=$number" "${command[@]}" </dev/null || status=$?
		same "$status" 137 && eventually nothing_is_left ||
			fail "that was at $name number $number:" "$(tracing_state)" "$(ps -e)" || return
	done < <(stages rehearsal)
}

# with_capabilities CAPABILITY,... ARGUMENT...: runs ./xprobe as a user who has only those.
with_capabilities() {
	local list=+${1//,/,+}
	unprivileged --inh-caps "$list" --ambient-caps "$list" ./xprobe --format json "${@:2}"
}

# needs CAPABILITY,... ARGUMENT...: with those, the sum() is that of 1 to 5. Without the last one,
# the error names it.
needs() {
	local last=${1##*,}
	with_capabilities "$@" >trace 2>stderr || fail "$*" "$(<stderr)" || return
	same "$(count_and_sum trace)" "$(first_numbers 5)" || return
	refused 1 with_capabilities "${1%,*}" "${@:2}" || return
	contains "$stderr" "CAP_${last^^}"
}

# The checkout may be closed to other users.
copy_for_another_user() {
	chmod 777 .
	install "$xprobe" "$fixtures/storm" .
}

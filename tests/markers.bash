# shellcheck shell=bash
# What the tests of USDT markers share. It needs helpers.bash.
# shellcheck disable=SC2016,SC2034,SC2154 # $arg1 is xprobe's; the variables are shared

markers=$fixtures/markers
shop=$markers/builds/gcc-O2

# every_operand PROGRAM: each marker of fixtures/markers/operands.c fires with its source's values.
every_operand() {
	trace -p '%shop:{sizes,wide,indexed,globals,tally,constants,first,guarded,entered} $params' \
		-p '%shop:visit $arg1' -p '%shop:order__done $arg2:string $arg3' -- "$1" || return
	expect "$events" <<-'EOF' || fail "that was $1"
		sizes  $arg1=-1 $arg2=255 $arg3=-300 $arg4=65000 $arg5=-70000 $arg6=4000000000
		wide  $arg1=-5000000000 $arg2=18446744073709551615 $arg3=1.5 $arg4=-2.25
		indexed  $arg1=-200 $arg2=250 $arg3=300
		globals  $arg1=-70 $arg2=40 $arg3=30 $arg4=7
		tally  $arg1=901
		constants  $arg1=5 $arg2=-7 $arg3=200 $arg4=1
		order__done  $arg2="tea" $arg3=12
		visit  $arg1=1
		visit  $arg1=300
		visit  $arg1=-1
		first
		guarded  $arg1=42
		entered
		guarded  $arg1=-42
	EOF
}

# watch_semaphore PROGRAM: starts it, and sets $watched. It writes each change to the file `states`.
watch_semaphore() {
	start "$1" watch >states
	watched=$started
	states_become 'off '
}

states_are() {
	[[ $(<states) == "$1" ]]
}

states_become() {
	eventually states_are "$1" || fail "the semaphore was: $(<states)"
}

# A process that ran before xprobe has its semaphore raised, and lowered however xprobe ends.
# semaphore_is_restored XPROBE_OPTION...
semaphore_is_restored() {
	trace "$@" -c 4 -p '%shop:guarded $arg1' || return
	same "$(sort -u <<<"$events")" $'guarded  $arg1=-42\nguarded  $arg1=42' || return
	states_become 'off on off ' || return
	start "$xprobe" "$@" -q -o /dev/null -p %shop:guarded
	states_become 'off on off on ' || return
	kill -KILL "$started"
	states_become 'off on off on off '
}

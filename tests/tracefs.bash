# shellcheck shell=bash
# For the suites that change the guest's tracefs.

tracefs=/sys/kernel/tracing

setup_file() {
	require_guest
}

clear_tracefs() {
	echo 0 >"$tracefs/events/enable"
	: >"$tracefs/kprobe_events"
	: >"$tracefs/uprobe_events"
}

teardown() {
	if in_guest; then clear_tracefs; fi
}

# Prints GROUP/EVENT for each line that the kernel holds.
defined() {
	sed -E 's/^[^:]*:([^ ]*) .*/\1/' "$tracefs"/[ku]probe_events
}

# ftrace_hits GROUP PROGRAM: runs PROGRAM as Ada, and sets $events to its hits in that group.
ftrace_hits() {
	: >"$tracefs/trace"
	echo 1 >"$tracefs/events/$1/enable"
	{ (exec -a Ada "$2"); } >/dev/null
	echo 0 >"$tracefs/events/$1/enable"
	# shellcheck disable=SC2034 # the suites read it
	events=$(sed -nE "s/^ *${2##*/}-[0-9]+ [^:]*: ([^:]*): \([^)]*\)/\1/p" "$tracefs/trace")
}

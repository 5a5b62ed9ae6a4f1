#!/usr/bin/env bats
# What takes more than a second to start says so. strace holds up one system call.
# shellcheck disable=SC2016,SC2154 # sh expands its script; helpers.bash sets variables

load ../helpers

# slow_down CALL WHEN [STRACE_OPTION]...: sets $slowed to a command that runs xprobe.
slow_down() {
	slowed=(strace -o calls "${@:3}" -e "trace=$1" -e "inject=$1:delay_exit=1600000:when=$2" "$xprobe")
}

# bats test_tags=any-kernel
@test "slow resolving gets a line, unless -q is given" {
	slow_down pread64 1 -P "$fixtures/flood"
	"${slowed[@]}" -o trace -p hit -p main -- "$fixtures/flood" 2 2>stderr
	matches "$(<stderr)" $'^xprobe: still resolving, 0 of 2 probes, 1 s\n'
	contains "$(<stderr)" '3 events, 0 lost'
	"${slowed[@]}" -q -o trace -p hit -- "$fixtures/flood" 2 2>stderr
	same "$(<stderr)" ''
}

# bats test_tags=any-kernel
@test "slow attaching counts the sites" {
	slow_down perf_event_open 2
	"${slowed[@]}" --attach perf -o trace -p hit -p main -- "$fixtures/flood" 2 2>stderr
	contains "$(<stderr)" 'xprobe: still attaching, 1 of 2 sites, 1 s' '3 events, 0 lost'
}

# bats test_tags=any-kernel
@test "on a terminal the line is removed again, and -n has one only there" {
	slow_down pread64 1 -P "$fixtures/flood"
	run -0 env TERM=xterm python3 "$checkout/tests/lib/in_terminal.py" 80 \
		sh -c 'exec "$@" 2>&1' - "${slowed[@]}" -n -x "$fixtures/flood" -p hit
	contains "$output" $'xprobe: still resolving, 1 s\e[K\r' $'\r\e[Khit: 1 uprobe site'
	"${slowed[@]}" -n -x "$fixtures/flood" -p hit >stdout 2>stderr
	same "$(<stderr)" ''
}

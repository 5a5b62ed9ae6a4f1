#!/usr/bin/env bats
# USDT markers next to the kernel's tracepoints, and as events in tracefs.
# shellcheck disable=SC2016,SC2154 # $arg1 and the like are xprobe's; helpers.bash sets variables

load ../helpers
load ../markers

setup_file() {
	require_guest
}

@test "a command's own marker comes before a tracepoint, and the kernel has the rest" {
	trace -p '%*:*i[rs]*t' -p %syscalls:exit_group -- "$shop"
	same "$events" $'visit\nvisit\nvisit\nfirst\nexit_group'
	refused 1 "$xprobe" -p %plugin:called -- "$markers/linked"
	contains "$stderr" 'add -x' libplugin.so
}

@test "-a makes an event that raises the semaphore while it is enabled" {
	local tracing=/sys/kernel/tracing
	watch_semaphore "$shop"
	"$xprobe" -q -x "$shop" -a '%shop:guarded $params' -a '%shop:tally $arg1' >added
	same "$("$xprobe" -l 'sdt_shop:*')" "$(<added)"
	matches "$(<added)" 'sdt_shop:guarded +\(on %shop:guarded in [^ ]*/gcc-O2 with arg1\)  2 sites'
	: >$tracing/trace
	echo 1 >$tracing/events/sdt_shop/guarded/enable
	states_become 'off on '
	eventually file_has $tracing/trace arg1=-42
	echo 0 >$tracing/events/sdt_shop/guarded/enable
	states_become 'off on off '
	kill "$watched"
	ends_with 143 "$watched"
	echo 1 >$tracing/events/sdt_shop/tally/enable
	"$shop"
	echo 0 >$tracing/events/sdt_shop/tally/enable
	contains "$(<$tracing/trace)" arg1=42 arg1=901
	"$xprobe" -q -d 'sdt_shop:*'
	[[ $(<$tracing/uprobe_events) != *sdt_shop* ]]
}

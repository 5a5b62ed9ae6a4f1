#!/usr/bin/env bats
# Returns give the same values on every kernel and architecture.
# shellcheck disable=SC2016,SC2154 # probes name $retval; the helpers set $events and $returns

load ../helpers
load ../returns

@test "a program's results, entry values and durations" {
	check_results "$returns/gcc-O2"
}

@test "recursion, coroutines and cancellation" {
	check_depth "$returns/gcc-O2"
	check_switching "$returns/gcc-O2"
}

@test "kernel calls that sleep side by side each return with their own arguments" {
	check_sleepers 2
	same "$(jq -c 'sort_by(.got)' reads)" '[{"got":1,"asked":1001},{"got":2,"asked":1002}]'
}

#!/usr/bin/env bats
# Go's calling convention, prologues and frames differ in each architecture.
# shellcheck disable=SC2154 # tests/go.bash sets $go_calls

load ../helpers
load ../go

@test "Go's parameters and results" {
	check_go_calls "$go_calls/old"
}

@test "a stripped Go program's calls, returns and callers while its stacks grow" {
	check_go_stack "$go_calls/old-stripped"
}

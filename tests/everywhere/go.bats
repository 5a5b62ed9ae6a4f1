#!/usr/bin/env bats
# Go's prologues and frames differ in each architecture, and its calls are paired in their own way.
# shellcheck disable=SC2154 # tests/go.bash sets $go_calls

load ../helpers
load ../go

@test "a stripped Go program's calls, returns and callers while its stacks grow" {
	check_go_stack "$go_calls/old-stripped"
}

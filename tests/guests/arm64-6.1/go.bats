#!/usr/bin/env bats
# shellcheck disable=SC2154 # tests/go.bash sets $go_calls

load ../../helpers
load ../../go

@test "Go's parameters and results on arm64" {
	check_go_calls "$go_calls/old"
}

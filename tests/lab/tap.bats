#!/usr/bin/env bats
# How tools/test keeps the score: no suite may pass by ending early.

bats_require_minimum_version 1.5.0

# score EXIT_STATUS LINE...: the summary of a suite that prints the lines and exits so.
score() {
	bash -euc '
		. "$1"
		suite() { printf "%s\n" "${@:2}"; return "$1"; }
		tap_run suite "$2" suite "${@:3}"
		tap_summary' - "$BATS_TEST_DIRNAME/../../tools/lib/tap.sh" "$BATS_TEST_TMPDIR/log" "$@"
}

@test "passes are counted across several plans" {
	run -0 score 0 1..1 'ok 1 - a' '# ok - group' 1..1 'ok 1 - b'
	[ "${lines[-1]}" = "2 passed, 0 failed" ]
}

@test "a failure is named, and counted once" {
	run -1 score 1 1..2 'ok 1 a' 'not ok 2 b'
	[ "${lines[-2]}" = "failed: suite: b" ]
	[ "${lines[-1]}" = "1 passed, 1 failed" ]
}

@test "a suite fails if its results don't match its plan" {
	run -1 score 0 1..2 'ok 1 a'
	run -1 score 0 1..1 'ok 1 a' 'ok 2 b'
	run -1 score 0 'ok 1 a'
	run -1 score 0 1..0
}

@test "a suite fails if it exits non-zero after passing" {
	run -1 score 23 1..1 'ok 1 a'
	[ "${lines[-1]}" = "1 passed, 1 failed" ]
}

@test "skips are shown, and fail the run only in CI" {
	local tap=(1..2 'ok 1 a # skip no BTF' 'not ok 2 # SKIP b')
	CI='' run -0 score 0 "${tap[@]}"
	[[ $output == *"skipped: suite: a: no BTF"*"skipped: suite: b"* ]]
	[ "${lines[-1]}" = "0 passed, 0 failed, 2 skipped" ]
	CI=true run -1 score 0 "${tap[@]}"
	[ "${lines[-1]}" = "0 passed, 0 failed, 2 skipped" ]
}

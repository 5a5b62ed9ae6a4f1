#!/usr/bin/env bats
# The start of the sample in docs/against-perf.md.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

compare() {
	"$checkout/tools/compare-perf" "$XPROBE_TEST_VMLINUX" --cache "$BATS_FILE_TMPDIR" "$@"
}

@test "xprobe resolves the kernel points that perf does, and each difference has a cause" {
	run -0 compare --xprobe "$xprobe" --functions 12 --lines 8 --point do_sys_open --point put_pwq_unlocked
	matches "$output" 'resolved by xprobe +14 +8'
	matches "$output" 'resolved by perf +1[0-4] +[1-8]'
	matches "$output" '\.part fragment[a-z, ]+[1-9]'
}

@test "the comparison fails for a tracer that loses a site or a function" {
	cat >forgetful <<-EOF
		#!/bin/sh
		"$xprobe" "\$@" | grep -v -e __x64_sys_creat -e put_pwq_unlocked
	EOF
	chmod +x forgetful
	run -1 compare --xprobe ./forgetful --functions 0 --lines 0 --point do_sys_open --point put_pwq_unlocked
	contains "$output" $'UNEXPLAINED\t__x64_sys_creat+' $'put_pwq_unlocked\tonly perf resolves it'
}

#!/usr/bin/env bats
# Settings of the whole machine that keep probes from firing, or from being attached.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

setup_file() {
	require_guest
}

teardown() {
	[[ ! ${switch-} ]] || echo 1 >"$switch"
}

# Until the end of the test.
switch_off() {
	switch=$1
	echo 0 >"$switch"
}

@test "kprobes that are switched off are warned of, where one is used" {
	switch_off /sys/kernel/debug/kprobes/enabled
	trace --attach perf --kernel -p vfs_write -- "$fixtures/writers"
	contains "$(<stderr)" 'kprobes are switched off' "echo 1 >$switch"
	trace -p say -- "$fixtures/writers"
	[[ $(<stderr) != *'switched off'* ]]
}

@test "a kernel function is not probed while ftrace is switched off, unless its kprobe works" {
	switch_off /proc/sys/kernel/ftrace_enabled
	if [[ $arch == arm64 ]]; then
		trace --attach perf --kernel -p vfs_write -- "$fixtures/writers"
		contains "$events" vfs_write
	else
		refused_untouched 1 "$xprobe" --kernel -p vfs_write "${witnesses[@]}"
		contains "$stderr" 'ftrace is switched off' kernel.ftrace_enabled=1
	fi
	trace -p say -- "$fixtures/writers"
	contains "$events" say
}

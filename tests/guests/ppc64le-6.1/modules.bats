#!/usr/bin/env bats
# A module with DWARF, on a kernel that lists no variables in kallsyms. The calls are those in
# tests/fixtures/module-calls.c.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../../helpers

teardown_file() {
	unload loop
}

@test "a module's functions, inlined copies and statics are read by name, and the kernel's globals too" {
	require_guest
	modprobe -r loop
	modprobe loop max_part=7 max_loop=1
	trace -p 'loop_control_remove idx' -p 'loop_add i max_part pid_max' \
		-- "$fixtures/module-calls"
	expect "$events" <<-EOF
		loop_add  i=41 max_part=7 pid_max=$(</proc/sys/kernel/pid_max)
		loop_add  i=41 max_part=7 pid_max=$(</proc/sys/kernel/pid_max)
		loop_control_remove  idx=41
	EOF
}

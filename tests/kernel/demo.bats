#!/usr/bin/env bats
# tools/demo on a machine that has kprobes, which the guest is. It always uses build/xprobe.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

setup_file() {
	require_guest
}

@test "the demo traces its program, then the files that sort opens" {
	run -0 "$checkout/tools/demo"
	contains "$output" 'place_order  id=1002 name="Town Library" price=610 quantity=3'
	contains "$output" 'do_sys_open  filename="/etc/hostname"' 'do_sys_open  filename="/etc/debian_version"'
	[[ $output != *QEMU* ]]
}

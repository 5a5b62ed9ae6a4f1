#!/usr/bin/env bats
# Files that belong to the system: its libc, and its vmlinux in other places and forms.
# shellcheck disable=SC2016,SC2154 # $arg2 is xprobe's; the helpers set variables

load ../helpers
load ../files

setup_file() {
	require_guest
}

@test "the system's libc is found by its short name, and its IFUNCs fire" {
	measures_are_seen -x libc -- "$files/measures"
}

@test "the vmlinux is found under --debug-dir and --symfs, and not outside --symfs" {
	local name
	name=vmlinux-$(uname -r)
	mkdir -p debug root/boot
	ln -s "/usr/lib/debug/boot/$name" debug
	run -0 --separate-stderr "$xprobe" -n --debug-dir debug --symfs root -p do_sys_open
	contains "$output" do_sys_open+0
	run -0 --separate-stderr "$xprobe" -n --symfs root -p do_sys_open
	contains "$output" /proc/kallsyms
	contains "$stderr" 'has no DWARF'

	touch "root/boot/$name"
	run -0 --separate-stderr unshare -m sh -c \
		'mount --bind "/usr/lib/debug/boot/$1" "root/boot/$1" && "$0" -n --symfs root -p do_sys_open' \
		"$xprobe" "$name"
	contains "$output" "root/boot/$name"
}

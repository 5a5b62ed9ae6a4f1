#!/usr/bin/env bats
# Kernel parameters that DWARF gives only in terms of a function's entry.
# shellcheck disable=SC2016,SC2154 # $0 is the inner shell's; helpers.bash sets variables

load ../helpers

setup_file() {
	require_guest
}

@test "openat's dfd and mode come from the registers that they were loaded into" {
	trace -p 'do_sys_open filename dfd mode' -- bash -c ': >made; exec "$0"' "$fixtures/opener"
	contains "$events" "filename=\"made\" dfd=-100 mode=$((8#666))" 'filename="missing" dfd=99 mode=0'
}

@test "a dead parameter comes from the caller, through .debug_frame and KASLR" {
	local vmlinux offset probes=()
	vmlinux=/usr/lib/debug/boot/vmlinux-$(uname -r)
	# Each instruction that follows a call, so that the argument registers have been reused.
	for offset in $(gdb -nx -batch -readnever -ex 'disassemble do_filp_open' "$vmlinux" |
		sed -nE '/call.*path_openat/{n; s/.*<\+([0-9]+)>:.*/\1/p}'); do
		probes+=(-p "do_filp_open+$offset dfd pathname->name")
	done
	contains "$("$xprobe" -n "${probes[@]}")" 'by ('
	trace "${probes[@]}" -- "$fixtures/opener"
	expect "$(sed -E 's/^[^ ]+ +//' <<<"$events" | uniq)" <<-'EOF'
		dfd=-100 name="created"
		dfd=-100 name="./created"
		dfd=99 name="missing"
	EOF
}

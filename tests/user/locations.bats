#!/usr/bin/env bats
# Variables that the compiler moved, folded or dropped. The values are those in
# tests/fixtures/locations.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables
# bats file_tags=any-kernel

load ../helpers

programs=$fixtures/locations
gone='<optimized out>'

# in_builds NAMES ARGUMENT... <<EXPECTED_EVENTS
in_builds() {
	local build expected
	IFS= read -r -d '' expected || true
	for build in $1; do
		trace "${@:2}" -- "$programs/$build" || return
		same "$events" "${expected%$'\n'}" || fail "that was $build" || return
		# Emulation is slow, and the resolver does the same on any kernel.
		if in_guest; then break; fi
	done
}

# described_with BUILD FUNCTION OPERATION...: the fixture really has what is being tested.
# The host checks that, since LLVM takes many seconds to start in the guest.
described_with() {
	if in_guest; then return; fi
	contains "$(llvm-dwarfdump --name "$2" --show-children "$programs/$1")" "${@:3}"
}

@test "a dead parameter comes from the call that passed it, or is optimized out" {
	described_with gcc-O2 dead DW_OP_entry_value
	described_with gcc-O2-dwarf4 dead DW_OP_GNU_entry_value
	described_with clang-O2 dead DW_OP_entry_value
	in_builds 'gcc-O2 gcc-Os gcc-O2-dwarf4 gcc-O2-framed gcc-O2-split' \
		-p 'at=dead;*HERE* first second' <<-EOF
		at  first=1 second=-2
		at  first=11 second=12
		at  first=21 second=22
		at  first=31 second=32
		at  first=41 second=42
		at  first=$gone second=$gone
	EOF
	in_builds 'clang-O2 clang-O2-dwarf4 clang-O2-framed' -p 'at=dead;*HERE* first second' <<-EOF
		at  first=1 second=-2
		at  first=@(11|$gone) second=12
		at  first=21 second=22
		at  first=31 second=32
		at  first=@(41|$gone) second=42
		at  first=$gone second=$gone
	EOF
}

@test "a dead parameter comes from a copy that the machine code kept" {
	described_with gcc-O2 copied DW_OP_entry_value
	described_with gcc-O2 spilled DW_OP_entry_value
	in_builds 'gcc-O2 gcc-Os clang-O2' -p 'copied=copied;*HERE* wide narrow' \
		-p 'spilled=spilled;*HERE* wide narrow' <<-EOF
		copied  wide=-70 narrow=-71
		spilled  wide=-70 narrow=-71
	EOF
}

@test "a copy is not believed if a jump table or an exception may have spoilt it" {
	described_with gcc-O2 spoilt_by_a_table DW_OP_entry_value
	in_builds 'gcc-O2 gcc-Os clang-O2' -p 'at=spoilt_by_a_table;*HERE* wide' <<<"at  wide=$gone"
	described_with ../caught catches DW_OP_entry_value
	in_builds ../caught -p 'at=catches;*HERE* wide' <<<"at  wide=$gone"
}

@test "a caller is not believed when a tail call may have come between" {
	described_with gcc-O2 ping DW_OP_entry_value DW_AT_call_tail_call
	described_with gcc-O2 bounce DW_OP_entry_value DW_AT_call_tail_call
	in_builds 'gcc-O2 clang-O2' -p 'ping=ping;*HERE* mark' -p 'bounce=bounce;*HERE* mark' <<-EOF
		ping  mark=@(51|$gone)
		ping  mark=@(52|$gone)
		bounce  mark=@(61|$gone)
		bounce  mark=@(62|$gone)
	EOF
}

@test "a dead value is not read from memory that has changed since" {
	in_builds 'gcc-O2 gcc-Os gcc-Og clang-O2' -p 'passed=changes_the_source;*HERE* number' \
		-p 'loaded=outlives_its_source;*HERE* number' <<-EOF
		passed  number=@(71|$gone)
		loaded  number=@(81|$gone)
	EOF
}

@test "a parameter that a clone no longer takes comes from its callers" {
	contains "$(readelf --debug-dump=info,loc "$programs/gcc-O2")" DW_OP_GNU_parameter_ref
	in_builds 'gcc-O2 gcc-O2-dwarf4' -p 'at=loses_a_parameter;*HERE* used unused' <<-EOF
		at  used=90 unused=92
		at  used=91 unused=93
	EOF
}

@test "a local that the compiler computes has its value" {
	described_with gcc-O2 computed DW_OP_stack_value DW_OP_div DW_OP_bra DW_OP_abs DW_OP_convert \
		DW_OP_shra
	in_builds 'gcc-O0 gcc-O2 gcc-Os gcc-O2-dwarf4 clang-O0' -p 'at=computed;*HERE* sum quotient remainder
		unsigned_quotient larger magnitude widened shifted' <<-EOF
		at  sum=-32 quotient=-9 remainder=-2 unsigned_quotient=3689348814741910321 larger=5 magnitude=47 widened=-3 shifted=-2
		at  sum=53 quotient=23 remainder=1 unsigned_quotient=5 larger=47 magnitude=47 widened=3 shifted=11
	EOF
	described_with clang-O2 computed DW_OP_div DW_OP_mod DW_OP_convert
	in_builds 'clang-O2 clang-O2-dwarf4' -p 'at=computed;*HERE* sum quotient remainder widened shifted' <<-EOF
		at  sum=-32 quotient=-9 remainder=-2 widened=-3 shifted=-2
		at  sum=53 quotient=23 remainder=1 widened=3 shifted=11
	EOF
}

@test "the compilers' 64-bit arithmetic on an int is not believed where it goes wrong" {
	local marked='<unsupported location>'
	described_with clang-O2 computed_narrow 'DW_OP_and, DW_OP_lit2, DW_OP_shra' DW_OP_div
	described_with gcc-O2 computed_narrow 'RDI+0, DW_OP_lit2, DW_OP_shra' DW_OP_div
	in_builds 'gcc-O2 clang-O2' -p 'at=computed_narrow;*HERE* quotient quarter wrapped' <<-EOF
		at  quotient=@(-8|$marked) quarter=@(-10|$marked) wrapped=@(2147483643|$marked)
		at  quotient=8 quarter=10 wrapped=5
	EOF
}

@test "a local that the compiler made constant has its value" {
	described_with gcc-O2 constants DW_AT_const_value
	described_with clang-O2 constants DW_AT_const_value
	in_builds 'gcc-O0 gcc-O2 gcc-O2-dwarf4 clang-O2 clang-O2-dwarf4' -p 'at=constants;*HERE* $vars' <<-EOF
		at  negative=-7 byte=200 low=-32768 wide=18364758544493064720 huge=-3 ratio=2.5 text=@("literal"|$gone)
	EOF
	described_with gcc-O2 constant_arrays '(<0x08> 61 62 63' '(<0x06> 01 00' '("xyz")'
	in_builds 'gcc-O0 gcc-O2' -p 'at=constant_arrays;*HERE* word numbers text' <<-EOF
		at  word="abc" numbers={1, -2, 3} text="xyz"
	EOF
}

@test "a struct is put together from its pieces, and a hole is marked" {
	described_with gcc-O2 in_pieces DW_OP_piece
	described_with clang-O2 in_pieces DW_OP_piece
	in_builds 'gcc-O2 gcc-Os clang-O2 clang-O2-dwarf4' -p 'at=in_pieces;*HERE* whole holed' <<-EOF
		at  whole={first=7, second=-8, third=9} holed={first=8, second=$gone, third=-8}
	EOF
}

@test "a pointer that the compiler removed can still be followed" {
	contains "$(readelf --debug-dump=loc "$programs/gcc-O2")" DW_OP_implicit_pointer
	in_builds 'gcc-O2 gcc-O2-dwarf4' -p 'through_pointers number *number triple->second *triple' <<-EOF
		through_pointers  number=$gone *number=3 second=4 *triple={first=3, second=4, third=5}
	EOF
}

@test "an entry that libdw cannot parse does not cost the rest of its list" {
	local build
	for build in gcc-O2 gcc-O2-dwarf4; do
		readelf --debug-dump=loc "$programs/$build" | grep -q DW_OP_GNU_uninit
	done
	in_builds 'gcc-O2 gcc-O2-dwarf4 gcc-O2-split gcc-O2-dwarf4-split' \
		-p 'marked=seems_uninitialized;keep* word.pointer' \
		-p 'last=seems_uninitialized;*HERE* word.pointer' <<-EOF
		marked  pointer=@(0x99|<not stored yet>)
		last  pointer=0x1234
	EOF
}

@test "a location list that is missing is named as damage" {
	objcopy --remove-section .debug_loclists "$programs/gcc-O2" damaged
	trace -c 1 -p 'at=dead;*HERE* first' -- ./damaged
	same "$events" 'at  first=<damaged debug information>'
}

@test "a thread-local variable says why it cannot be read" {
	in_builds 'gcc-O2 gcc-O2-dwarf4 clang-O2' -p 'has_thread_local per_thread' <<-EOF
		has_thread_local  per_thread=<thread-local>
	EOF
}

@test "a later statement at a function's first address does not see the caller's value" {
	in_builds 'gcc-O0 gcc-O2' -p 'changed_without_code number' \
		-p 'later=changed_without_code;other*sink* number' <<-EOF
		changed_without_code  number=1
		later  number=100
	EOF
}

@test "a local has an address but no value until it is written" {
	in_builds 'gcc-O0 clang-O0' -p 'before=assigns_late;late*sink* late' \
		-p 'after=assigns_late;*HERE* late' <<-EOF
		before  late=<not stored yet>
		after  late=5
	EOF
	trace -p 'assigns_late;late*sink* &late' -- "$programs/gcc-O0"
	matches "$events" '=0x7f[0-9a-f]+$'
}

# Prints a probe for each instruction of the functions in frames.c that is safe to probe.
every_instruction() {
	objdump -d --no-show-raw-insn "$1" | awk '
		/^[0-9a-f]+ </ { name = substr($2, 2, length($2) - 3) }
		name ~ /^(leaf|saves_registers|in_memory|pushes_arguments|shrink_wrapped|realigned.*|switches|in_registers)$/ &&
			$1 ~ /:$/ && $0 !~ /nop|xchg +%ax,%ax|int3/ { sub(":", "", $1); print name "_" $1 "=0x" $1 " $params" }'
}

@test "at every instruction, a parameter is right or marked, and most are right" {
	local program wrong right marked all=()
	mapfile -t all < <(find "$programs" -type f -executable)
	((${#all[@]}))
	if in_guest; then all=("$programs/clang-O2"); fi
	for program in "${all[@]}"; do
		every_instruction "$program" >probes
		trace --probes probes -- "$program"
		wrong=$(sed -E 's/ (a=101|b=102|c=103|d=104|e=105|f=106|g=107)\b//g
			s/ [a-g]=<(optimized out|not stored yet)>//g' <<<"$events" | grep '=' || true)
		[[ ! $wrong ]] || fail "wrong in $program:" "$wrong"
		right=$(grep -o '=10' <<<"$events" | wc -l)
		marked=$(grep -o '=<' <<<"$events" | wc -l)
		((right > 2 * marked)) || fail "$program: $right right, $marked marked"
	done
}

#!/usr/bin/env bats
# Damaged ELF and DWARF: the file and the cause are named, and no site is lost in silence.
# shellcheck disable=SC2154 # the helpers set variables

load ../helpers
load ../files

# entry_offset FILE PATTERN: the offset of the last entry or attribute that readelf shows so.
entry_offset() {
	readelf -wi "$1" | grep -E "$2" | tail -1 | sed -E 's/^[^:]*<([0-9a-f]+)>[: ].*/0x\1/'
}

# damaged BUILD SECTION POSITION BYTES CAUSE
damaged() {
	cp "$fixtures/builds/$1/values" app
	overwrite app "$2" "$3" "$4"
	is_refused -x app -- 'the DWARF in app is damaged' "$5"
}

@test "a file that is cut short anywhere is refused" {
	local size length
	size=$(stat -c %s "$values")
	for length in 10 63 200 $((size / 2)) $((size - 1)); do
		head -c "$length" "$values" >app
		is_refused -x app -- 'app is damaged or cut short'
	done
}

@test "bad section headers and symbols are refused" {
	local table index
	table=$(readelf -h "$values" | awk '/Start of section headers/ { print $5 }')
	index=$(readelf -SW "$values" | sed -nE 's/^ *\[ *([0-9]+)\] \.debug_info .*/\1/p')
	cp "$values" app
	printf '\377\377\377' | dd of=app bs=1 seek=$((table + 64 * index + 33)) conv=notrunc status=none
	is_refused -x app -- 'app is damaged' 'a section lies past its end'
	cp "$values" app
	printf '\377\377\377' | dd of=app bs=1 seek=$((table + 64 * index)) conv=notrunc status=none
	is_refused -x app -- 'app is damaged' 'names of its sections'
	cp "$values" app
	overwrite app .symtab $((24 * 5)) '\377\377\377'
	is_refused -x app -- 'the symbol table of app is damaged'
}

@test "a bad unit header is refused" {
	damaged gcc-O2-pie .debug_info 0 '\377\377\377\177' 'runs past the end'
	damaged gcc-O2-pie .debug_info 0 '\0\0\0\0' version
	damaged gcc-O2-pie .debug_info 4 '\11' version
	damaged gcc-O2-pie .debug_info 7 '\3' header
	damaged gcc-O2-types4 .debug_types 0 '\377\377\377\177' .debug_types
}

@test "a bad entry is refused, wherever libdw would have ended its walk" {
	local build at
	for build in gcc-O2-pie clang-O2-pie; do
		at=$(entry_offset "$fixtures/builds/$build/values" DW_TAG_inlined_subroutine)
		damaged $build .debug_info "$at" '\377\177' "unknown abbreviation (offset $at in .debug_info)"
		damaged $build .debug_info "$at" '\0\0\0\0\0\0\0\0' .debug_info
		at=$(entry_offset "$fixtures/builds/$build/values" DW_AT_abstract_origin)
		damaged $build .debug_info "$at" '\377\377\377\0' 'outside its unit'
		damaged $build .debug_info "$at" '\15\0\0\0' 'middle of another'
	done
	damaged gcc-O2-pie .debug_info "$(entry_offset "$values" DW_AT_sibling)" '\14\0\0\0' sibling
	damaged gcc-O2-pie .debug_info "$(entry_offset "$values" 'DW_AT_name.*indirect string')" \
		'\377\377\377\0' 'outside the strings'
}

# without BUILD SECTION CAUSE: the section is cut in half, or removed.
without() {
	local original=$fixtures/builds/$1/values
	objcopy --remove-section "$2" "$original" app
	is_refused -p main -x app -- 'the DWARF in app is damaged' "$3" || return
	objcopy --dump-section "$2=half" "$original" app
	truncate -s $(($(stat -c %s half) / 2)) half
	objcopy --update-section "$2=half" "$original" app
	is_refused -p main -x app -- 'the DWARF in app is damaged' "$3"
}

@test "abbreviations, strings, ranges and line tables that are missing or cut short are refused" {
	without gcc-O2-pie .debug_abbrev abbreviations
	without gcc-O2-pie .debug_str strings
	without gcc-O2-pie .debug_rnglists addresses
	without gcc-O2-pie .debug_line 'line table'
	without gcc-O2-dwarf4 .debug_ranges addresses
	without clang-O2-pie .debug_str strings
	without clang-O2-pie .debug_str_offsets 'string offsets'
	without clang-O2-pie .debug_addr addresses
}

@test "compressed data that is damaged is refused" {
	local build
	for build in gcc-O2-gz gcc-Og-zstd; do
		damaged $build .debug_info 24 'no such data' '.debug_info cannot be decompressed'
		damaged $build .debug_line 8 '\1\0' '.debug_line cannot be decompressed'
		damaged $build .debug_str 8 '\377\377\377\377\377\377\377' '.debug_str cannot be'
	done
	damaged clang-Os-zdebug .zdebug_abbrev 30 'no such data' '.debug_abbrev cannot be'
	cp "$fixtures/builds/gcc-O2-gz/values" app
	overwrite app .debug_info 0 '\7'
	is_refused -x app -- '.debug_info in app is compressed in an unknown way'
}

@test "random damage never crashes xprobe or makes it hang" {
	local build
	for build in gcc-O2-pie clang-O2-pie gcc-O2-lto gcc-O2-types4; do
		"$checkout/tests/lib/mutate.py" --rounds 100 "$fixtures/builds/$build/values" \
			"$xprobe" -n "${sample_probes[@]}" -x
	done
}

# No file is known to crash libdw, so gdb spoils a register inside it.
@test "a crash inside libdw ends as a message, even without a stack" {
	local register
	for register in rdi rsp; do
		gdb -q -batch -nx -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on' \
			-ex 'handle SIGSEGV nostop pass' -ex 'tbreak dwarf_child' -ex run -ex "set \$$register = 8" -ex continue \
			--args "$xprobe" -n -x "$values" "${sample_probes[@]}" >stdout 2>stderr </dev/null
		contains "$(<stdout)" 'exited with code 01'
		contains "$(<stderr)" 'xprobe: crashed, perhaps on a damaged file (SIGSEGV)' "  $values"
	done
}

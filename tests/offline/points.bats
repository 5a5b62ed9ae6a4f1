#!/usr/bin/env bats
# Points that cannot be probed: each message says why, and what would work.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers

# bad_point PROBE PART...
bad_point() {
	refused 1 "$xprobe" -n -x "$values" -p "$1"
	contains "$stderr" "${@:2}"
}

# sites ARGUMENT...: prints SYMBOL+OFFSET for each site.
sites() {
	"$xprobe" -n --format json "$@" | jq -r '"\(.symbol)+\(.offset)"'
}

@test "a line without code names the nearest lines that have some" {
	local line
	line=$(line_of values/lines.c case-zero)
	bad_point "lines.c:$((line - 1))" "no code at tests/fixtures/values/lines.c:$((line - 1))" \
		'nearby lines with code: ' "$((line - 2)), $line, "
	bad_point 'line_switch:3' 'no code at' "line_switch:4 (line $line)"
	bad_point 'line_switch:400' 'line_switch ends at line'
	bad_point "line_switch:$line" "for a line of the file, write tests/fixtures/values/lines.c:$line"
	bad_point 'lines.c:2000000000' 'no code at' 'nearby lines'
	bad_point 'line_switch;case0:' 'but no line with code' "line_switch:4 (line $line)"
	bad_point 'line_switch;tally' "no line of line_switch matches 'tally'" 'whole line'
}

@test "every line that -L numbers can be probed, and no other" {
	choose_builds
	local build listed probed
	for build in "${builds[@]}"; do
		listed=$("$xprobe" -x "$build/values" -L lines.c | awk '$1 ~ /^[0-9]+$/ { print $1 }')
		((${#listed} > 100))
		# shellcheck disable=SC2086 # one word for each line
		printf 'e=lines.c:%s\n' $listed | "$xprobe" -n -x "$build/values" --probes - >/dev/null 2>stderr ||
			fail "$build: $(<stderr)"
		probed=$("$xprobe" -n -x "$build/values" --format json -p 'lines.c;*' 2>/dev/null | jq .line | sort -u)
		same "$(comm -13 <(sort <<<"$listed") - <<<"$probed")" ''
	done
}

@test "a file, a glob or one of several names that is not there" {
	bad_point 'linez.c:3' "no source file 'linez.c'"
	bad_point 'ines.c:3' "no source file 'ines.c'"
	bad_point 'other/lines.c:3' "no source file 'other/lines.c'" tests/fixtures/values/lines.c
	bad_point 'zebra*' "no function matches 'zebra*'" -F
	bad_point '{recurse,recurze}' "no function 'recurze'" "did you mean 'recurse'?"
	bad_point 'namesake@lines.c' "no function 'namesake' in a file 'lines.c'" sites.c other_unit.c
}

@test "an offset or address that is not an instruction's is refused" {
	local start offsets
	start=$(nm "$values" | awk '$3 == "line_loop" { print $1 }')
	mapfile -t offsets < <(objdump --disassemble=line_loop "$values" | awk '/\tcall/ { sub(":", "", $1); print $1 }')
	local call=$((0x${offsets[0]} - 0x$start))
	bad_point "line_loop+$((call + 1))" 'in the middle of an instruction' "at +$call, and the next at +$((call + 5))"
	bad_point "$(printf 0x%x $((0x$start + call + 2)))" 'in the middle of an instruction' "at 0x${offsets[0]}"
	bad_point 'line_loop+100000' 'outside line_loop' 'bytes long'
	bad_point 0x10 "no code at '0x10'" objdump
	bad_point 'inner+4' 'always inlined'
	same "$(sites -x "$values" -p "line_loop+0x$(printf %x $call)")" "line_loop+$call"
}

@test "f+0 stays at the entry where f moves past the prologue" {
	local program=$fixtures/builds/gcc-O0-pie/values
	matches "$(sites -x "$program" -p 'take_floats $params')" '^take_floats\+[1-9]'
	same "$(sites -x "$program" -p 'take_floats+0 $params')" take_floats+0
}

@test "a variable that is out of scope says where it is" {
	bad_point "lines.c:$(line_of values/lines.c scope-outer) later" "no variable 'later'" 'declared at line_scopes:' \
		'Readable here: level, calls, outer'
	bad_point 'line_loop private_count' "no variable 'private_count'" 'try @private_count:x32'
	bad_point 'line_loop @file_level' "2 statics" file_level
}

@test "--max-probes refuses the whole probe, and --no-inlines a function that has nothing else" {
	refused 1 "$xprobe" -n -x "$values" --max-probes 1 -p namesake
	contains "$stderr" 'more than 1 site' --max-probes
	same "$(sites -x "$values" --max-probes 2 -p namesake | wc -l)" 2
	refused 1 "$xprobe" -n -x "$values" --no-inlines -p inner
	contains "$stderr" 'only in inlined code' --no-inlines
}

@test "without DWARF there are no lines, but offsets work" {
	refused 1 "$xprobe" -n -x "$fixtures/no-dwarf" -p hit:1
	contains "$stderr" 'has no DWARF' 'lines'
	same "$(sites -x "$fixtures/no-dwarf" -p hit+0)" hit+0
}

@test "a glob finds in the kernel what the plain names find" {
	local kernel=(-k "$XPROBE_TEST_VMLINUX") by_glob
	by_glob=$(sites "${kernel[@]}" -p 'do_sys_op?n' -p 'kref_ge[t]' 2>/dev/null)
	(($(wc -l <<<"$by_glob") > 100))
	same "$by_glob" "$(sites "${kernel[@]}" -p do_sys_open -p kref_get 2>/dev/null)"
}

@test "a name that is taken gets the first free number" {
	local name probes=()
	for name in open read open open_2 open open_1 read; do probes+=(-p "$name=recurse"); done
	same "$("$xprobe" -n --format json -x "$values" "${probes[@]}" | jq -r .event | xargs)" \
		'open read open_1 open_2 open_3 open_1_1 read_1'
}

@test "data that a function jumps over does not shift its instructions" {
	same "$(sites -x "$fixtures/hazards" -p jumps_over_data+3 -p jumps_over_data+13 | xargs)" \
		'jumps_over_data+3 jumps_over_data+13'
	local offset
	for offset in 2 7 8; do
		refused 1 "$xprobe" -n -x "$fixtures/hazards" -p "jumps_over_data+$offset"
		contains "$stderr" 'in the middle of an instruction'
	done
}

@test "a name in braces whose line has no code is named, and a fragment is not its own twin" {
	run -0 --separate-stderr "$xprobe" -n -x "$values" -p '{line_switch,line_copies}:3'
	contains "$stderr" 'line_switch is not traced: no code at'
	run -0 --separate-stderr "$xprobe" -n -x "$fixtures/clones" -p 'guarded;*fprintf*'
	contains "$output" guarded.part.0
	[[ $stderr != *merged* ]]
}

@test "a missing debuglink file is named, for a COMMAND too" {
	cp "$fixtures/builds/gcc-O2-debuglink/values" .
	refused 1 "$xprobe" -n -x ./values -p recurse
	contains "$stderr" 'values.debug is missing'
	refused 1 "$xprobe" -n -k "$XPROBE_TEST_VMLINUX" -p starts_with_loop -- ./values
	contains "$stderr" 'values.debug is missing'
}

#!/usr/bin/env bats
# Text stays text. A program has hostile bytes in its symbols, DWARF, file names, source, comm and
# strings, and each action and format prints them for a reader that is not ours.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's; helpers.bash sets variables
# bats file_tags=any-kernel

load ../helpers

# Whether the bytes are UTF-8. That matters only to JSON, so the other traces take one kind.
kinds=(valid invalid)

setup_file() {
	PATH=$("$checkout/tools/readers"):$PATH
	cd "$BATS_FILE_TMPDIR" && hostile_text patch "$fixtures/hostile"
}

hostile_text() {
	python3 "$checkout/tests/lib/hostile_text.py" "$@"
}

# on_each NAME STATUS ARGUMENT...: runs xprobe on the program of each of $kinds, written PROGRAM.
# Leaves NAME.KIND.out and NAME.KIND.err.
on_each() {
	local kind status program argument arguments
	for kind in "${kinds[@]}"; do
		status=0 program=("$BATS_FILE_TMPDIR/$kind"/*.exe) arguments=()
		for argument in "${@:3}"; do
			[[ $argument != PROGRAM ]] || argument=${program[0]}
			arguments+=("$argument")
		done
		"$xprobe" -s "$BATS_FILE_TMPDIR/$kind" "${arguments[@]}" >"$1.$kind.out" 2>"$1.$kind.err" </dev/null || status=$?
		((status == $2)) || fail "${*:3} exited with $status:" "$(cat -v "$1.$kind.err")" || return
	done
}

events=(-p '*_callee $vars *record $comm $func $event $ustack %ip:symbol' -p '*_inlined $params'
	-p '*_caller%return' -p '%plain:marker $func')
aggregates=(-p '*_callee => count(), hist(choice) by $comm, $func, choice, *record, $arg2:string, $ustack'
	-p '*_callee => sum(record->choice*0+1) by $arg2:string' -p '*_caller => count()')

# traced FORMAT PROBE_OPTION...
traced() {
	[[ $1 == json || $1 == perfetto ]] || kinds=(invalid)
	on_each trace 0 -v --format "$@" -- PROGRAM &&
		hostile_text "$1" trace.*.out && hostile_text text trace.*.err
}

@test "a trace as text" {
	traced text "${events[@]}" "${aggregates[@]}"
}

@test "a trace as JSON, from which the bytes can be recovered" {
	traced json "${events[@]}" "${aggregates[@]}"
	python3 -c 'import glob, json, os, re, sys
for kind in "valid", "invalid":
    payload = os.fsencode(os.path.basename(glob.glob(f"{sys.argv[1]}/{kind}/*.c")[0]))[:-2]
    event = next(e for e in map(json.loads, open(f"trace.{kind}.out")) if e["type"] == "event")
    text = event["args"]["*record"]["text"].encode()
    if kind == "invalid":
        text = re.sub(rb"\\x(..)", lambda m: bytes([int(m[1], 16)]), text)
    assert text == payload, text' "$BATS_FILE_TMPDIR"
}

@test "a trace as CSV" {
	traced csv "${events[@]}" "${aggregates[@]}"
	contains "$(<trace.invalid.out)" ",'-1+1,"
}

@test "a trace as folded stacks" {
	traced folded "${events[@]}" "${aggregates[@]}"
	contains "$(<trace.invalid.out)" ';worker_12 1'
	traced folded -p '*_caller'
}

@test "a trace for Perfetto" {
	traced perfetto "${events[@]}" "${aggregates[@]}"
}

@test "a trace for Prometheus" {
	traced prometheus "${aggregates[@]}"
	promtool check metrics <trace.invalid.out
}

@test "-n, -L, -V and -F, as text and as JSON" {
	local format
	for format in text json; do
		on_each sites 0 --format "$format" -x PROGRAM -n "${events[@]}" "${aggregates[@]}"
		on_each lines 0 --format "$format" -x PROGRAM -L '*_callee'
		on_each variables 0 --format "$format" -x PROGRAM --externs --range -V '*_callee' -V '*_inlined' -V %plain:marker
		on_each functions 0 --format "$format" -x PROGRAM -F
		hostile_text "$format" ./*.out
	done
}

@test "errors, warnings and suggestions" {
	on_each variable 1 -n -x PROGRAM -p '*_callee nothing'
	on_each member 1 -n -x PROGRAM -p '*_callee record->nothing'
	on_each type 1 -n -x PROGRAM -p '*_callee *record+1'
	on_each function 1 -n -x PROGRAM -p nothing
	on_each line 1 -x PROGRAM -L '*_callee:900'
	on_each marker 0 -x PROGRAM -F '%*'
	on_each probe 2 -n -p PROGRAM
	on_each word 2 -p main PROGRAM
	hostile_text text ./*.err
	same "$(<marker.valid.out)" %plain:marker
}

@test "a tracepoint with such a name is left out, and one with such a type is refused" {
	local look=("$xprobe" --symfs "$BATS_FILE_TMPDIR/tracefs" --kallsyms /dev/null)
	same "$("${look[@]}" -F '%*')" %group:plain
	refused 1 "${look[@]}" -V '%group:*'
	same "$stderr" "xprobe: cannot understand line 5 of $BATS_FILE_TMPDIR/tracefs/sys/kernel/tracing/events/group/plain/format"
}

@test "no name becomes a command for tracefs" {
	local kind line word='[A-Za-z0-9_]+'
	on_each path 1 -x PROGRAM -D main
	hostile_text text path.*.err
	same "$(cat path.*.out)" ''
	for kind in valid invalid; do
		cp "$BATS_FILE_TMPDIR/$kind/program" .
		"$xprobe" -x program -D '*_callee $vars' -D '*_inlined $params' -D '*_caller%return' >lines
		same "$(wc -l <lines)" 3
		while IFS= read -r line; do
			matches "${line/"$PWD"/}" "^[pr]:$word/$word /program:0x[0-9a-f]+( $word=[-+%@()a-z0-9]+:$word)*\$"
		done <lines
	done
}

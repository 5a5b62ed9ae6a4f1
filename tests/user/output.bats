#!/usr/bin/env bats
# What is printed, and where.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables
# bats file_tags=any-kernel

load ../helpers

@test "text has a header, then the local time, command, pid, event and values" {
	local before=$EPOCHSECONDS second seconds=() pid
	export TZ=EAST-5:30
	"$xprobe" -p '  tick   number ' -x "$fixtures/ticker" -- \
		sh -c 'exec "$0" 1 0 >said' "$fixtures/ticker" >stdout 2>stderr
	for ((second = before; second <= EPOCHSECONDS; second++)); do
		printf -v 'seconds[second - before]' '%(%T)T' "$second"
	done

	matches "$(<said)" '^pid ([0-9]+)$'
	pid=${BASH_REMATCH[1]}
	matches "$(<stdout)" $'^TIME +COMM +PID +EVENT\n'"([0-9:]{8})\.[0-9]{6} +ticker +$pid +tick  number=1$"
	contains "${seconds[*]}" "${BASH_REMATCH[1]}"
	expect "$(without_progress "$(<stderr)")" <<-EOF
		xprobe: tracing 'tick number' at 1 site in $(realpath "$fixtures/ticker")
		xprobe: 1 event, 0 lost
	EOF
}

@test "JSON has ready, events and a summary, with each kind of value in its form" {
	trace --format json -p 'take_unsigned d' -p 'take_named $params' -p 'take_casts minus big:x letter:char' \
		-p 'visit node->at node->scores' -p 'take_broken node->next->at after' -- "$values"
	expect "$(python3 "$checkout/tests/lib/check_records.py" trace)" <<-'EOF'
		take_unsigned take_unsigned {"d": 18446744073709551615}
		take_unsigned take_unsigned {"d": 0}
		take_named take_named {"flag": true, "colour": "GREEN"}
		take_named take_named {"flag": false, "colour": "INVISIBLE"}
		take_named take_named {"flag": true, "colour": 3}
		take_casts take_casts {"minus": -2, "big": "0x1122334455667788", "letter": "q"}
		visit visit {"at": {"x": 10, "y": -20}, "scores": [7, -8, 9]}
		take_broken take_broken {"at": {"x": null, "y": null}, "after": 1} {"at.x": "null pointer", "at.y": "null pointer"}
		take_broken take_broken {"at": {"x": null, "y": null}, "after": 2} {"at.x": "null pointer", "at.y": "null pointer"}
		take_broken take_broken {"at": {"x": null, "y": null}, "after": 3} {"at.x": "bad address", "at.y": "bad address"}
		take_broken take_broken {"at": {"x": 30, "y": 40}, "after": 4}
	EOF
	contains "$(<trace)" '{"type":"ready","sites":5,' '"site":"visit+0"'
	# With -o, the command keeps its stdout.
	contains "$(<stdout)" node=0x
}

@test "with JSON on stdout, the command's stdout goes to stderr" {
	"$xprobe" -q --format json -p 'visit node' -- "$values" >stdout 2>stderr
	matches "$(<stderr)" '^node=(0x[0-9a-f]+) at=[0-9a-fx]+ score=[0-9a-fx]+$'
	same "$(python3 "$checkout/tests/lib/check_records.py" stdout)" "visit visit {\"node\": \"${BASH_REMATCH[1]}\"}"
}

@test "ready is written before the command starts" {
	trace --format json -x "$fixtures/flood" -p hit -- cat trace
	matches "$(<stdout)" '^\{"type":"ready","sites":1,"started":"[^"]+"\}$'
}

@test "-o replaces the file, and -q leaves stderr empty" {
	printf '%9999s\n' old >trace
	trace -q -p 'hit number' -- "$fixtures/flood" 1
	same "$events" 'hit  number=1'
	same "$(<stdout)$(<stderr)" ''
}

@test "a full disk is an error" {
	run -1 --separate-stderr "$xprobe" -q -o /dev/full -p hit -- "$fixtures/flood" 1
	contains "$stderr" 'cannot write to /dev/full' 'no space left' 'make room'
}

@test "a write that fails part-way is an error, and ends the command" {
	run -1 --separate-stderr timeout "$patience" prlimit --fsize=1000 \
		"$xprobe" -q -o trace -p tick -- "$fixtures/ticker" 100000 1
	contains "$stderr" 'cannot write to trace' 'the output is incomplete'
	is_gone "${output#pid }"
}

@test "the one file runs with no compiler, no environment and no other file of its own" {
	cp "$xprobe" alone
	env -i "$(command -v strace)" -o calls -e trace=%file,%process \
		./alone -o trace -p 'hit number' -- "$fixtures/flood" 1
	read_events trace
	same "$events" 'hit  number=1'
	# Its one child is the command.
	same "$(grep -v CLONE_THREAD calls | grep -Ec '^(clone3?|v?fork)\(')" 1
	run -1 grep -Ei '\.[ho]"|kheaders|/usr/(include|src)|clang|llvm' calls
}

@test "JSON sent to /dev/stdout is kept apart from the command's output" {
	"$xprobe" --format json -o /dev/stdout -p 'member role' -- "$fixtures/family" 2>stderr | cat >trace
	run -1 grep -v '^{"type":' trace
	contains "$(<trace)" '"role":"parent"'
	contains "$(<stderr)" 'parent family'
}

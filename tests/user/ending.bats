#!/usr/bin/env bats
# The ways in which a trace ends before its command does. Left alone, each command here would
# outlast the tests' patience.
# shellcheck disable=SC2016,SC2154 # sh expands its scripts; helpers.bash sets variables
# bats file_tags=any-kernel

load ../helpers

three_ticks=$'tick  number=1\ntick  number=2\ntick  number=3'

# The ticker whose words are in the given file has ended.
ticker_is_gone() {
	matches "$(<"$1")" 'pid ([0-9]+)'
	is_gone "${BASH_REMATCH[1]}"
}

# ends_on_signal NAME STATUS
ends_on_signal() {
	start "$xprobe" -o trace -p 'tick number' -- "$fixtures/ticker" 3 0 100 >stdout 2>stderr
	eventually file_has stdout idle
	kill "-$1" "$started"
	ends_with "$2" "$started"
	read_events trace
	same "$events" "$three_ticks"
	contains "$(<stderr)" '3 events, 0 lost'
	ticker_is_gone stdout
}

@test "-c prints exactly that many events, ends the command and succeeds" {
	timeout "$patience" "$xprobe" -o trace -c 3 -p 'tick number' -- "$fixtures/ticker" 1000 0 100 >stdout
	read_events trace
	same "$events" "$three_ticks"
	ticker_is_gone stdout
}

@test "--for waits that long, ends the command and succeeds" {
	local began=${EPOCHREALTIME/[.,]/}
	timeout "$patience" "$xprobe" -o trace --for 2s -p 'tick number' -- "$fixtures/ticker" 3 0 100 >stdout
	((${EPOCHREALTIME/[.,]/} - began >= 2000000))
	read_events trace
	same "$events" "$three_ticks"
	ticker_is_gone stdout
}

@test "a command that ends before -c or --for is reached keeps its status" {
	run -3 timeout "$patience" "$xprobe" -c 5 --for 10m -x "$fixtures/flood" -p hit -- sh -c 'exit 3'
}

@test "SIGINT is passed on, and the output is flushed" {
	ends_on_signal INT 130
}

@test "SIGTERM is passed on, and the output is flushed" {
	ends_on_signal TERM 143
}

@test "after a signal the JSON is whole, and a command that handles it has the last word" {
	mkfifo never
	start "$xprobe" --format json -o trace -x "$fixtures/flood" -p 'hit number' -- \
		bash -c 'trap "exit 9" TERM; "$0" 1; echo idle; read -rt 100 <>never' "$fixtures/flood" >stdout
	eventually file_has stdout idle
	kill -TERM "$started"
	ends_with 9 "$started"
	same "$(python3 "$checkout/tests/lib/check_records.py" trace)" 'hit hit {"number": 1}'
}

@test "Ctrl-C on a terminal ends both, and the output is flushed" {
	run -130 python3 "$checkout/tests/lib/press_ctrl_c.py" idle \
		"$xprobe" -p 'tick number' -- "$fixtures/ticker" 3 0 100
	contains "$output" number=1 number=2 number=3 '3 events, 0 lost'
}

@test "a closed pipe ends a busy trace" {
	timeout "$patience" "$xprobe" -p 'hit number' -- "$fixtures/flood" 2000000000 2>stderr | head -n 2 >trace
	same "${PIPESTATUS[0]}" 0
	read_events trace
	same "$events" 'hit  number=1'
	run -1 grep -i 'pipe' stderr
}

@test "a closed pipe ends an idle trace" {
	timeout "$patience" "$xprobe" -x "$fixtures/ticker" -p 'tick number' -- \
		sh -c 'exec "$0" 1 0 100 >said' "$fixtures/ticker" | {
		eventually file_has said idle
		head -n 2 >trace
	}
	same "${PIPESTATUS[0]}" 0
	read_events trace
	same "$events" 'tick  number=1'
	ticker_is_gone said
}

#!/usr/bin/env bats
# Events arrive in order and soon, and those that do not arrive are counted.
# shellcheck disable=SC2016,SC2154 # sh and awk expand their scripts; helpers.bash sets variables

load ../helpers

# Starts xprobe on 5000 hits, with its output in a pipe that nobody reads yet: descriptor $reader.
# The command then runs the given script.
start_stalled() {
	mkfifo pipe
	start "$xprobe" -o pipe "${@:2}" -x "$fixtures/flood" -p 'hit number' -- \
		sh -c '"$0" 5000; echo done >progress; '"$1" "$fixtures/flood" 2>stderr
	exec {reader}<pipe
	eventually file_has progress 'done'
}

# The summary in `stderr` accounts for all 5000 hits, of which $1 were printed and some were not.
summary_adds_up() {
	(($1 > 0 && $1 < 5000))
	contains "$(<stderr)" "xprobe: $1 events, $((5000 - $1)) lost" "warning: $((5000 - $1)) events were lost"
}

@test "a million hits with two integers and a string arrive in order, with none lost" {
	local hits=1000000
	# Checking a million lines under emulation is slow.
	if in_guest; then hits=30000; fi
	"$xprobe" -o trace -p 'hit $params' -- "$fixtures/flood" "$hits" 2>stderr
	contains "$(<stderr)" "xprobe: $hits events, 0 lost"
	run -0 awk 'BEGIN { split("a longer the-longest-of-three", words) }
		NR > 1 && $5 $6 $7 != "number=" ++n "negated=-" n "word=\"" words[n % 3 + 1] "\"" { print; exit 1 }
		END { print n }' trace
	same "$output" "$hits"
}

@test "a burst of events shares wake-ups and writes" {
	strace -o calls "$xprobe" -o trace -p hit -- "$fixtures/flood" 10000 2>stderr
	contains "$(<stderr)" '10000 events, 0 lost'
	local calls
	calls=$(grep -Ec '^(epoll_p?wait|write)' calls)
	((calls < 1000)) || fail "$calls waits and writes"
}

@test "a lone event shows within 100 ms" {
	local delays
	run -0 --separate-stderr python3 "$checkout/tests/lib/event_delays.py" \
		"$xprobe" -p 'tick now_ns' -- "$fixtures/ticker" 9 330
	read -ra delays <<<"$output"
	same "${#delays[@]}" 9
	# A busy machine may hold up a few of them.
	((delays[4] < 100)) || fail "delays in ms: $output"
}

@test "records of every length read whole where the buffer wraps around" {
	local script='for _ in $(seq 40); do "$0" 20; sleep 0.05; done'
	trace --buffer-size 4K -x "$fixtures/flood" -p 'hit number word' -- sh -c "$script" "$fixtures/flood"
	run -0 awk 'BEGIN { split("a longer the-longest-of-three", words) }
		{ split($2, pair, "=") } $3 != "word=\"" words[pair[2] % 3 + 1] "\"" { print; exit 1 }
		END { print NR }' <<<"$events"
	((output > 200))
	contains "$(<stderr)" "xprobe: $output events, $((800 - output)) lost"
}

# bats test_tags=any-kernel
@test "an idle trace seldom wakes" {
	strace -o calls "$xprobe" -o trace --for 3s -x "$fixtures/flood" -p hit -- sleep 100 2>stderr
	local waits
	waits=$(grep -Ec '^epoll_p?wait' calls)
	((waits < 20)) || fail "$waits waits"
}

@test "what does not fit in the buffer is counted exactly" {
	start_stalled true --buffer-size 4K --format json
	cat <&"$reader" >trace
	ends_with 0 "$started"
	local printed
	printed=$(grep -c '"type":"event"' trace)
	summary_adds_up "$printed"
	contains "$(tail -n 1 trace)" "{\"type\":\"summary\",\"events\":$printed,\"lost\":$((5000 - printed)),"
}

@test "a reader that is only slow gets everything" {
	start_stalled true
	sleep 2
	read_events - <&"$reader"
	ends_with 0 "$started"
	same "$events" "$(seq -f 'hit  number=%g' 5000)"
}

@test "a signal ends a trace whose reader has stalled, and what it missed is counted" {
	start_stalled 'exec sleep 100'
	kill -TERM "$started"
	ends_with 143 "$started"
	read_events - <&"$reader"
	summary_adds_up "${events##*=}"
	same "$events" "$(seq -f 'hit  number=%g' "${events##*=}")"
}

@test "a stalled reader that goes away ends the trace" {
	start_stalled 'exec sleep 100'
	exec {reader}<&-
	ends_with 0 "$started"
}

#!/usr/bin/env bats
# `-- COMMAND`: whose calls count, what it inherits, and what becomes of its status.
# shellcheck disable=SC2016,SC2154 # sh expands its scripts; helpers.bash sets variables

load ../helpers

# The events in the JSON file `trace` are what `family` said of itself in `stdout`.
events_match_family() {
	same "$(sed -nE 's/.*"pid":([0-9]+),"tid":([0-9]+),.*"comm":"([^"]*)","args":\{"role":"([^"]*)".*/\4 \3 \1 \2/p' trace)" \
		"$(<stdout)"
	same "$(cut -d' ' -f1 stdout | xargs)" 'parent thread child grandchild spawned orphan exec-in-thread'
}

@test "threads, forks, execs and orphans all count, each under its own name and ids" {
	trace --format json -p 'member role' -- "$fixtures/family"
	events_match_family
}

@test "inside a PID namespace, ids are the namespace's" {
	unshare --pid --fork --mount-proc "$xprobe" --format json -o trace -p 'member role' -- "$fixtures/family" >stdout
	events_match_family
	# xprobe's own threads take a few of the first ids.
	matches "$(<stdout)" '^parent family [2-9] '
}

@test "threads that run at once lose nothing, and each keeps its order" {
	trace -p 'work worker turn' -- "$fixtures/family" workers
	run -0 awk -F '[ =]+' '$5 != turns[$3]++ { print "out of order: " $0 }
		END { print NR, turns[0], turns[1], turns[2], turns[3] }' <<<"$events"
	same "$output" '2000 500 500 500 500'
}

@test "another process that runs the same file does not count" {
	cp "$fixtures/ticker" .
	start ./ticker 10000 10 >stranger
	eventually file_has stranger pid
	trace -p 'tick number' -- ./ticker 3 200
	same "$events" "$(printf 'tick  number=%d\n' 1 2 3)"
	kill -0 "$started"
}

@test "-x traces a program that a script starts, and both are found on PATH" {
	PATH=$fixtures:$PATH trace -x flood -p 'hit number' -- sh -c 'flood 1; flood 2'
	same "$events" "$(printf 'hit  number=%d\n' 1 1 2)"
}

@test "the exit status is the command's" {
	run -42 "$xprobe" -x "$fixtures/flood" -p 'hit number' -- sh -c '"$0" 1; exit 42' "$fixtures/flood"
	contains "$output" 'hit  number=1'
	run -138 "$xprobe" -x "$fixtures/flood" -p hit -- sh -c 'kill -USR1 $$'
	run -7 env --ignore-signal=CHLD "$xprobe" -x "$fixtures/flood" -p hit -- sh -c 'exit 7'
}

@test "the command inherits what it would without xprobe" {
	local launch=(prlimit --nofile=300: env --block-signal=USR2 --ignore-signal=HUP)
	local command=("$fixtures/inherited" '' 'a b' -p --)
	"${launch[@]}" "${command[@]}" <<<input >direct
	"${launch[@]}" "$xprobe" -o trace -p main -- "${command[@]}" <<<input >traced
	contains "$(<direct)" 'blocked 12' 'ignored 1' 'open files 300' input
	same "$(<traced)" "$(<direct)"
}

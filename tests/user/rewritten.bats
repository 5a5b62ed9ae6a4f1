#!/usr/bin/env bats
# A traced file changes. Its probes never land in other code, and what they miss is reported.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # sh expands $0; the helpers set and use variables

load ../helpers
load ../faults
load ../live

summing=(--format json -o trace -p 'hit => sum(number)')
# Only a file's owner may lease it without this capability.
without_lease=(setpriv --bounding-set -lease --inh-caps -lease)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$fixtures/storm" app
}

# cp writes into the inode that is there, and has to wait for whoever holds a lease on it.
overwrite_with_flood() {
	start sh -c 'cp "$0" app && ./app 1000' "$fixtures/flood"
	writer=$started
}

is_waiting_for_lease() {
	grep -q "LEASE *BREAKER .* $(pgrep -P "$writer") " /proc/locks
}

@test "a program that is replaced between resolving and attaching is reported" {
	pause_at bpf BPF_MAP_CREATE "$xprobe" "${summing[@]}" -- ./app 10
	install "$fixtures/flood" app
	kill -CONT "$paused"
	ends_with 0 "$started"
	contains "$(<stderr)" "warning: $PWD/app has been replaced"
}

@test "a replacement just before the trace ends is reported" {
	"$xprobe" -x ./app "${summing[@]}" -- sh -c './app threads 5; install "$0" app' "$fixtures/flood" 2>stderr
	same "$(count_and_sum trace)" '5 15'
	contains "$(<stderr)" "warning: $PWD/app has been replaced"
}

@test "a writer that comes while xprobe attaches waits, and nothing is traced" {
	pause_at bpf BPF_MAP_CREATE "$xprobe" -x ./app "${summing[@]}" -- touch started
	local tracer=$started
	overwrite_with_flood
	eventually is_waiting_for_lease
	kill -CONT "$paused"
	ends_with 1 "$tracer"
	contains "$(<stderr)" "$PWD/app is being opened for writing"
	ends_with 0 "$writer"
	[[ ! -e started && ! -e trace ]]
}

@test "a writer ends the trace, with its results, and the new code runs unharmed" {
	attach -x ./app -p 'hit => sum(number)' -p '* => count()'
	./app threads 5
	kill -STOP "$tracer"
	overwrite_with_flood
	eventually is_waiting_for_lease
	cmp app "$fixtures/storm"
	kill -CONT "$tracer"
	ends_with 1 "$tracer"
	ends_with 0 "$writer"
	same "$(count_and_sum trace)" '5 15'
	contains "$(<stderr)" "$PWD/app is being opened for writing, so the trace has ended"
}

@test "a stalled reader does not keep the writer waiting" {
	mkfifo pipe
	start "$xprobe" -o pipe -x ./app -p 'hit number' 2>stderr
	local tracer=$started reader
	exec {reader}<pipe
	eventually file_has stderr tracing
	./app threads 2000
	overwrite_with_flood
	ends_with 1 "$tracer"
	ends_with 0 "$writer"
	exec {reader}<&-
	contains "$(<stderr)" 'events were lost' 'opened for writing'
}

@test "without a lease, a write is still noticed, before the trace or during it" {
	chown 65534 app
	pause_at bpf BPF_MAP_CREATE "${without_lease[@]}" "$xprobe" -x ./app "${summing[@]}" -- touch started
	echo more >>app
	kill -CONT "$paused"
	ends_with 1 "$started"
	contains "$(<stderr)" "$PWD/app has been written to"
	[[ ! -e started ]]

	launcher=("${without_lease[@]}")
	attach -x ./app -p 'hit => sum(number)'
	echo more >>app
	ends_with 1 "$tracer"
	contains "$(<stderr)" "$PWD/app has been written to"
}

# bats test_tags=any-kernel
@test "a file that is cut short while it is read ends as an error" {
	pause_at mmap "$(stat -c %s app)," "$xprobe" -n -x ./app -p 'hit number'
	: >app
	kill -CONT "$paused"
	ends_with 1 "$started"
	contains "$(<stderr)" 'xprobe: a file was cut short' "$PWD/app"
}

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

@test "a COMMAND that writes into a traced file runs to its end" {
	run -1 "$xprobe" -x ./app "${summing[@]}" -- \
		sh -c './app threads 5 && cp "$0" app && ./app 1000 && sleep 2.5 && touch finished' "$fixtures/flood"
	contains "$output" "$PWD/app is being opened for writing"
	same "$(count_and_sum trace)" '5 15'
	[[ -e finished && $output != *warning:* ]]
}

@test "a signal still reaches a COMMAND that has outlived the trace" {
	start "$xprobe" -x ./app "${summing[@]}" -- \
		bash -c 'trap "touch ended; exit" TERM; : >>app; echo idle; while sleep 0.1; do :; done' >stdout 2>stderr
	eventually file_has stdout idle
	kill -TERM "$started"
	ends_with 1 "$started"
	[[ -e ended ]]
}

@test "a new date, or a stray SIGIO, does not end the trace" {
	[[ $(stat -fc %T .) == @(ext2/ext3|xfs|btrfs|tmpfs) ]] || { cd "$(mktemp -dp /dev/shm)" && cp "$fixtures/storm" app; }
	attach -x ./app -p 'hit => sum(number)'
	./app threads 2
	touch --no-create app
	kill -IO "$tracer"
	sleep 1
	./app threads 3
	detach
	same "$(count_and_sum trace)" '5 9'
	[[ $PWD != /dev/shm/* ]] || rm -r "$PWD"
}

@test "a stderr that nobody reads neither keeps the writer waiting nor hides the failure" {
	local reader
	mkfifo pipe
	exec {reader}<>pipe
	start "$xprobe" -x ./app -p 'hit number' >pipe 2>&1
	local shared=$started
	read -r _ <&"$reader"
	./app threads 2000
	overwrite_with_flood
	ends_with 1 "$shared"
	ends_with 0 "$writer"

	cp "$fixtures/storm" app
	dd if=/dev/zero of=pipe bs=1 oflag=nonblock 2>/dev/null || true
	start "$xprobe" -q -x ./app "${summing[@]}" 2>pipe
	eventually file_has trace ready
	overwrite_with_flood
	ends_with 0 "$writer"
	exec {reader}<&-
}

@test "without a lease, a stalled reader does not hide a write" {
	chown 65534 app
	mkfifo pipe
	start "${without_lease[@]}" "$xprobe" -o pipe -x ./app -p 'hit number' 2>stderr
	local unleased=$started reader
	exec {reader}<pipe
	eventually file_has stderr tracing
	./app threads 2000
	echo more >>app
	ends_with 1 "$unleased"
	exec {reader}<&-
	contains "$(<stderr)" "$PWD/app has been written to"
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
@test "without a lease, names are printed as they were before the write" {
	cp "$fixtures/numbers" app
	chown 65534 app
	sed 's/ODD/BAD/g; s/parity/polity/g' app >other
	run -1 "${without_lease[@]}" "$xprobe" -x ./app -p 'number => count() by parity, $func' -- \
		sh -c './app list 1 3 && cp other app'
	matches "$output" 'parity +\$func.* 2 +ODD +"?number'
}

# bats test_tags=any-kernel
@test "without a lease, a file that is emptied or put back still ends the trace in good order" {
	local change
	for change in ': >app' 'touch app; sleep 1; touch -r kept app'; do
		cp "$fixtures/storm" app
		chown 65534 app
		cp -p app kept
		run -1 "${without_lease[@]}" "$xprobe" -o trace -x ./app -p 'hit number' -- \
			sh -c "./app threads 3; $change; sleep 1; echo finished"
		contains "$output" '3 events, 0 lost' 'has been written to' finished
	done
}

# bats test_tags=any-kernel
@test "a COMMAND outlives a reader that has had all the results" {
	"$xprobe" --format json -x ./app -p 'hit => count()' -- sh -c ': >>app; sleep 1; touch finished' 2>stderr |
		sed '/summary/q' >trace
	[[ -e finished ]]
}

# bats test_tags=any-kernel
@test "a write while the first line waits for its reader ends the trace before the COMMAND starts" {
	local reader
	mkfifo pipe
	exec {reader}<>pipe
	dd if=/dev/zero of=pipe bs=1 oflag=nonblock 2>/dev/null || true
	start "$xprobe" --format json -x ./app -p 'hit => count()' -- touch started >pipe 2>stderr
	local stalled=$started
	eventually file_has stderr tracing
	overwrite_with_flood
	ends_with 1 "$stalled"
	ends_with 0 "$writer"
	exec {reader}<&-
	[[ ! -e started ]]
	contains "$(<stderr)" 'the last results are missing'
}

# bats test_tags=any-kernel
@test "a file that is cut short while it is read ends as an error" {
	pause_at mmap "$(stat -c %s app)," "$xprobe" -n -x ./app -p 'hit number'
	: >app
	kill -CONT "$paused"
	ends_with 1 "$started"
	contains "$(<stderr)" 'xprobe: a file was cut short' "$PWD/app"
}

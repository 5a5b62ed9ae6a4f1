#!/usr/bin/env bats
# --pid, --follow-forks and --comm, on processes that were running before xprobe.
# shellcheck disable=SC2016,SC2154 # the probes have $ words; helpers.bash sets variables

load ../helpers
load ../results
load ../live

count_requests='request => count() by tag'

@test "--pid counts all its threads, old and new, and neither a neighbour nor a child" {
	install_service bin
	serve other bin/service
	local other=$started
	serve chosen bin/service pool
	local chosen=$started
	attach --pid "$chosen" -p "$count_requests" -p 'back=request%return => count() by $retval, $pid == $target'
	order other call=7
	order chosen call=3 threads=50 pool threads=10 fork=5
	code_is_patched "$chosen" "$PWD/bin/service"
	run ! code_is_patched "$other" "$PWD/bin/service"
	echo exit >chosen.in
	ends_with 0 "$tracer"
	same "$(counts)" '1 1 963, chosen 963'
	contains "$(<stderr)" "counting only process $chosen (service)" "process $chosen (service) has exited"
	ends_with 0 "$chosen"
}

@test "several pids count once each, in either way of attaching, until the last has exited" {
	install_service bin
	local way
	for way in auto perf; do
		rm -f ./*.in
		serve a bin/service
		local a=$started
		serve b bin/service
		local b=$started
		serve c bin/service
		attach --attach "$way" --pid "$a"$'\n'"$b,$a" -p 'request%return => count() by tag'
		order a call=2
		order c call=100
		echo exit >a.in
		eventually file_has stderr "process $a (service) has exited"
		order b call=3
		echo exit >b.in
		ends_with 0 "$tracer"
		same "$(counts)" 'a 2, b 3'
	done
}

@test "--follow-forks adds new children, and lasts as long as they do" {
	install_service bin
	serve other bin/service
	serve chosen bin/service
	local chosen=$started
	attach --pid "$chosen" --follow-forks -p "$count_requests"
	order other fork=100
	order chosen call=1 fork=2 daemon
	eventually file_has stderr 'has exited'
	order chosen tag=orphan call=4
	echo exit >chosen.in
	ends_with 0 "$tracer"
	same "$(counts)" 'child 2, chosen 1, orphan 4'
}

@test "a process whose main thread has ended is traced" {
	install_service bin
	serve chosen bin/service
	local chosen=$started
	echo leave >chosen.in
	eventually file_has "/proc/$chosen/status" zombie
	attach --pid "$chosen" -p "$count_requests" -x libgreet -p 'greeted => count() by version'
	order chosen call=3
	detach
	same "$(counts)" '1 3, chosen 3'
}

# bats test_tags=any-kernel
@test "losing the main thread later, by an exit or an exec, is reported" {
	install_service bin
	local word
	for word in leave exec; do
		serve "$word" bin/service
		attach --pid "$started" -p "$count_requests"
		echo "$word" >"$word.in"
		eventually file_has stderr 'so calls may be missed from now on'
		detach
	done
}

@test "a binary and a library that were replaced are traced in the copies that run" {
	install_service bin
	serve old bin/service
	local old=$started
	install_service bin 2
	serve new bin/service
	local new=$started
	attach --pid "$old" -p 'request => count() by tag, version' -x libgreet -p 'greeted => count() by version'
	order old call=2
	order new call=100
	detach
	same "$(counts)" '1 2, old 1 2'
	contains "$(<stderr)" "$PWD/bin/service has been deleted or replaced"

	attach --pid "$old,$new" -x bin/service -p 'request => count() by tag, version'
	order old call=3
	order new call=4
	detach
	same "$(counts)" 'new 2 4, old 1 3'
}

# bats test_tags=any-kernel
@test "-x finds the running copy by path, by name and through a link that has moved on" {
	install_service bin
	mv bin/libgreet.so.1 bin/libgreet.so.1.0
	ln -s libgreet.so.1.0 bin/libgreet.so.1
	serve old bin/service
	local old=$started name
	cp "$live/2/libgreet.so.1" bin/libgreet.so.1.1
	ln -sf libgreet.so.1.1 bin/libgreet.so.1
	rm bin/libgreet.so.1.0
	for name in libgreet libgreet.so.1 bin/libgreet.so.1 "$PWD/bin/libgreet.so.1.0"; do
		attach --pid "$old" -x "$name" -p 'greeted => count() by version'
		order old call=2
		detach
		same "$(counts)" '1 2'
	done
	# tracefs would put the old file's offset into the new one.
	run -0 --separate-stderr "$xprobe" --pid "$old" -x libgreet -D greeted
	matches "$output" " (/proc/$old/map_files/[0-9a-f-]+):0x"
	cmp "${BASH_REMATCH[1]}" "$live/1/libgreet.so.1"
}

@test "a library that is loaded later fires" {
	install_service bin
	serve chosen bin/service
	local chosen=$started
	serve other bin/service
	attach --pid "$chosen" -x bin/libplug.so -p 'plug => count() by tag'
	contains "$(<stderr)" "has not loaded $PWD/bin/libplug.so"
	order other load=bin/libplug.so
	order chosen load=bin/libplug.so load=bin/libplug.so
	detach
	same "$(counts)" 'chosen 2'
}

# bats test_tags=any-kernel
@test "a library that is yet to be loaded is found as each process would find it" {
	install_service bin
	install_service there/bin
	mkdir there/own
	mv there/bin/libplug.so there/own
	serve loaded bin/service load=libplug.so
	local loaded=$started
	serve by_runpath bin/service
	local by_runpath=$started
	mkfifo by_variable.in
	start env -C there LD_LIBRARY_PATH=own bin/service tag=by_variable serve=../by_variable.in >by_variable.out
	eventually file_has by_variable.out 'did serve'
	attach --pid "$loaded,$started" -x libplug -p 'plug => count() by tag'
	order loaded load=libplug.so
	order by_variable load=libplug.so
	detach
	same "$(counts)" 'by_variable 1, loaded 1'
	run -0 "$xprobe" --pid "$by_runpath" -x libplug -n -p plug
	contains "$output" "$PWD/bin/libplug.so"
}

# bats test_tags=any-kernel
@test "what a process loaded before a chroot is found outside its root" {
	install_service bin
	mkdir jail
	serve chosen bin/service
	local chosen=$started name
	order chosen chroot=jail
	for name in libgreet bin/libgreet.so.1; do
		run -0 --separate-stderr "$xprobe" --pid "$chosen" -x "$name" -n -p greeted --format json
		same "$(jq -r .object <<<"$output")$stderr" "$PWD/bin/libgreet.so.1"
	done
}

@test "-P counts everyone beside a --pid" {
	install_service bin
	serve other bin/service
	serve chosen bin/service
	attach --pid "$started" -p 'one=request => count() by $event, tag' -P 'all=request => count() by $event, tag'
	order other call=5
	order chosen call=2
	detach
	same "$(counts)" 'all chosen 2, all other 5, one chosen 2'
}

# bats test_tags=any-kernel
@test "the stacks of a process that was running are named" {
	install_service bin 2
	serve chosen bin/service
	attach --pid "$started" -x libgreet -p 'greeted => count() by $ustack'
	order chosen call=3
	detach
	same "$(results '[.key["$ustack"][:6][].symbol, .count] | join(" ")')" 'greeted greet call obey serve main 3'
}

# bats test_tags=any-kernel
@test "code that the kernel will not probe in that process is reported" {
	install_service bin
	serve chosen bin/service unprotect
	local chosen=$started
	serve sound bin/service
	attach --pid "$started,$chosen" -p "$count_requests"
	detach
	contains "$(<stderr)" "the kernel has set no probe in the copy of $PWD/bin/service that process $chosen runs"
}

# bats test_tags=any-kernel
@test "a file that is replaced during the trace is reported" {
	install_service bin
	attach -x bin/service -p "$count_requests"
	install_service bin 2
	eventually file_has stderr "$PWD/bin/service has been replaced, and processes that start from the new file are not traced"
	detach
}

@test "--comm goes by the thread's name at each hit" {
	install_service bin
	serve a bin/service name=xp-worker-12345
	serve b bin/service name=xp-idler
	attach --comm 'xp-w*[0-9]' -x bin/service -p "$count_requests"
	order a call=2 name=xp-worker-x call=100
	order b call=100 name=xp-w7 call=3
	detach
	same "$(counts)" 'a 2, b 3'
	gather --comm second -p "$count_requests" -- bin/service call=100 name=second call=4
	same "$(counts)" 'untagged 4'
}

@test "in a PID namespace, pids are that namespace's, also for a process in one below it" {
	install_service bin
	mkfifo inner.in
	start unshare --pid --fork --kill-child --mount-proc sh -c 'unshare --pid --fork "$@"; sleep 600' - \
		bin/service tag=inner serve=inner.in >inner.out
	eventually file_has inner.out 'did serve'
	local outer inside
	outer=$(pgrep -P "$started")
	launcher=(nsenter --target "$outer" --pid --mount --wd="$PWD")
	inside=$("${launcher[@]}" pgrep -x service)
	serve outside bin/service
	attach --pid "$inside" -p 'request tag $pid $tid $target'
	order outside call=1
	order inner call=1
	echo exit >inner.in
	ends_with 0 "$tracer"
	same "$(events '[.pid, .tid, .args[]] | join(" ")')" "$inside $inside inner $inside $inside $inside"
}

# bats test_tags=any-kernel
@test "a pid that is gone, a zombie, a thread and a library that it lacks are explained" {
	install_service bin
	serve chosen bin/service pool
	local chosen=$started thread zombie
	refused 1 "$xprobe" --pid "$(($(</proc/sys/kernel/pid_max) + 1))" -p request
	contains "$stderr" 'there is no process'
	thread=$(find "/proc/$chosen/task" -mindepth 1 -maxdepth 1 ! -name "$chosen" -printf '%f' -quit)
	refused 1 "$xprobe" --pid "$thread" -p request
	contains "$stderr" "$thread is a thread of process $chosen (service)"
	start sh -c 'sleep 0.1 & echo $! >zombie; exec sleep 600'
	eventually test -s zombie
	zombie=$(<zombie)
	eventually file_has "/proc/$zombie/status" zombie
	refused 1 "$xprobe" --pid "$zombie" -p request
	contains "$stderr" "process $zombie (sleep) has exited"
	refused 1 "$xprobe" --pid "$chosen" -x libgreat -p greet
	contains "$stderr" "process $chosen (service) has no program or library 'libgreat'" libgreet.so.1
	refused 1 "$xprobe" --pid "$chosen" -n -p greet
	contains "$stderr" "add -x $PWD/bin/libgreet.so.1"
	order chosen call=1
}

# bats test_tags=any-kernel
@test "a process that exits during set-up is named, and the output is kept" {
	install_service bin
	serve chosen bin/service
	local chosen=$started
	echo precious >kept
	start strace -o stalled -P "$PWD/bin/service" -e trace=openat -e inject=openat:signal=STOP:when=1 \
		"$xprobe" --pid "$chosen" -o kept -p request 2>stderr
	local tracer=$started
	eventually file_has stalled 'stopped by SIGSTOP'
	echo exit >chosen.in
	ends_with 0 "$chosen"
	kill -CONT "$(pgrep -P "$tracer")"
	ends_with 1 "$tracer"
	contains "$(<stderr)" "process $chosen (service) exited while xprobe was starting"
	same "$(<kept)" precious
}

# bats test_tags=any-kernel
@test "an exec during set-up is reported" {
	install_service bin
	serve chosen bin/service
	start strace -o stalled -P "$PWD/bin/service" -e trace=openat -e inject=openat:signal=STOP:when=1 \
		"$xprobe" --pid "$started" -o trace -p request 2>stderr
	local tracer=$started
	eventually file_has stalled 'stopped by SIGSTOP'
	echo exec >chosen.in
	eventually file_has chosen.out $'did leave\ndid tag=chosen\ndid serve'
	kill -CONT "$(pgrep -P "$tracer")"
	eventually file_has stderr 'has started a program in its place'
	echo exit >chosen.in
	ends_with 0 "$tracer"
}

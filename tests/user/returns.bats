#!/usr/bin/env bats
# %return in programs: values, the pairing of returns with entries, and that nothing is harmed.
# shellcheck disable=SC2016,SC2154 # probes name $retval; the helpers set $events and $returns

load ../helpers
load ../returns

dynamic_builds=(gcc-O2 clang-O0)
in_guest || dynamic_builds+=(gcc-O0 gcc-O2-cet gcc-Os clang-O2 clang-Os)

# in_each CHECK [BUILD...]
in_each() {
	local build builds=("${@:2}")
	if ((${#builds[@]} == 0)); then
		builds=("${dynamic_builds[@]}")
		in_guest || builds+=(gcc-O2-static)
	fi
	for build in "${builds[@]}"; do
		"$1" "$returns/$build" || fail "that was $build" || return
	done
}

@test "results, entry values and durations are right in every build" {
	in_each check_results
}

@test "without DWARF the result is a word, and takes a type" {
	trace -p 'negate%return $retval:s32 $arg1:s32' -p 'name_of%return $retval:string' \
		-- "$returns/stripped"
	expect "$events" <<-'EOF'
		negate__return  $retval=-5 $arg1=5
		name_of__return  $retval="ten"
	EOF
}

@test "probes on one function's entry and return keep their order and their own values" {
	trace -p 'negate%return $retval' -p 'negate n' -p 'negate%return n' -p 'done=negate%return' \
		-- "$returns/gcc-O2/results"
	expect "$events" <<-'EOF'
		negate  n=5
		negate__return  $retval=-5
		negate__return_1  n=5
		done
	EOF
}

@test "text from the entry is cut like any other, and a length may come from the return" {
	trace --max-string 4 -p 'overwrite%return a=$entry(text) b=$entry(text:bytes(2))' \
		-p 'overwrite%return c=text:string($retval/4) d=$entry(*(char **)0)' \
		-- "$returns/gcc-O2/results"
	expect "$events" <<-'EOF'
		overwrite__return  a="befo"... b=x"6265"
		overwrite__return_1  c="aft" d=<null pointer>
	EOF
}

@test "in deep recursion each return is paired, or else counted as missed" {
	in_each check_depth
	trace --format json -p 'dive%return' -- "$returns/gcc-O2/pairs" recurse 99
	same "$(summary_field events) $(summary_field missed_returns)" '64 36'
	contains "$(<stderr)" '36 returns were missed'
}

@test "when too many calls are under way, the oldest lose their entries and none gets another's" {
	trace --format json --buffer-size 16M --max-string 8000 \
		-p 'recurse%return n $retval unread=$entry((char *)0)' -- "$returns/gcc-O2/pairs" recurse 2999
	same "$(jq -sc 'map(select(.type == "event")) | [length, .[0].args.n, .[-1].errors.n,
		all(.args.n == null or .args."$retval" == 10 * .args.n)]' trace)" \
		'[3000,0,"entry not seen",true]'
}

@test "assembly that jumps into a function's middle does not return from it" {
	trace -p 'spin_down%return $retval:s32 $arg1:s32' -- "$returns/gcc-O2/shared-tail"
	same "$events" 'spin_down__return  $retval=7 $arg1=3'
}

check_tail_calls() {
	trace -p '{ping,pong}%return n $retval' -- "$1/pairs" ping 4 || return
	expect "$events" <<-'EOF'
		ping__return  n=0 $retval=7
		pong__return  n=1 $retval=7
		ping__return  n=2 $retval=7
		pong__return  n=3 $retval=7
		ping__return  n=4 $retval=7
	EOF
}

@test "functions that tail-call each other return once for each call, innermost first" {
	in_each check_tail_calls "${dynamic_builds[@]}"
}

@test "a chain of tail calls beyond the kernel's limit does not shift the pairs" {
	trace --format json -p 'ping%return n' -- "$returns/gcc-O2/pairs" ping 198
	same "$(jq -sc 'map(.args.n // empty) == [range(72; 199; 2)]' trace)" true
	same "$(summary_field missed_returns)" 36
}

@test "a call that a longjmp leaves neither returns nor takes another's return" {
	in_each check_longjmp "${dynamic_builds[@]}"
}

check_threads() {
	trace --format json -p '{meet,tenfold}%return n $retval' -- "$1/pairs" threads || return
	same "$(jq -sc 'map(select(.type == "event")) | [length, (map(.args.n) | unique | length),
		all(.args."$retval" == 10 * .args.n)]' trace)" '[1600,800,true]'
}

@test "threads that are in one function at once keep their own entries" {
	in_each check_threads gcc-O2
}

@test "a child that returns from its parent's call says that it has no entry" {
	trace -p 'divide%return n $retval' -- "$returns/gcc-O2/pairs" fork 4
	expect "$events" <<-'EOF'
		divide__return  n=<entry not seen> $retval=1
		divide__return  n=4 $retval=2
	EOF
}

check_loop() {
	trace -p 'count_down%return n $retval' -- "$1/pairs" loop 100 || return
	same "$events" 'count_down__return  n=3 $retval=0'
}

@test "a function that loops back to its first instruction returns once" {
	in_each check_loop
}

check_copies() {
	trace -p '{sometimes_inlined,result_*,rarely_fails}%return $retval' -- "$1/copies" || return
	expect "$events" <<-'EOF' || return
		sometimes_inlined__return  $retval=22
		result_unused__return  $retval=@(3000|<optimized out>)
		result_constant__return  $retval=@(77|<optimized out>)
		result_used__return  $retval=45
		rarely_fails__return  $retval=8
		rarely_fails__return  $retval=9
	EOF
	contains "$(<stderr)" '1 inlined copy has no return' 'sometimes_inlined in main'
}

@test "inlined copies are named, cold parts return, and a dropped result is never shown" {
	in_each check_copies
}

@test "coroutines, a cancelled thread and a reader of its return address are unharmed" {
	in_each check_switching
}

check_exceptions() {
	"$1/throwing" >untraced
	trace -x "$1/throwing" -p '{guarded,catching,reference}%return $params $retval' \
		-x "$1/libcallbacks.so" -p '{apply_to_next,hand_over*,measure_after}%return n $retval' \
		-- "$1/throwing" || return
	same "$(<stdout)" "$(<untraced)" || return
	expect "$events" <<-'EOF' || return
		guarded__return  n=0 $retval=0
		guarded__return  n=2 $retval=20
		catching__return  n=0 $retval=0
		catching__return  n=1 $retval=-1
		catching__return  n=2 $retval=2
		apply_to_next__return  n=1 $retval=102
		hand_over_unless_zero__return  n=0 $retval=-1
		measure_after__return  n=0 $retval=5
		measure_after__return  n=2 $retval=3
		reference__return  $retval=12
	EOF
	contains "$(<stderr)" 'calls through hand_over+0 are not traced' '2 returns were missed'
}

@test "exceptions pass through traced frames, in the program and in a C library" {
	in_each check_exceptions gcc-O2 clang-O2
}

@test "dlsym still finds the next definition, and libc's wrappers return" {
	cp "$(realpath "$(gcc -print-file-name=libc.so.6)")" libc.so.6
	LD_LIBRARY_PATH=$PWD trace -x ./libc.so.6 -p 'dlsym%return found=$retval!=0 $arg2:string' \
		-p 'fopen%return opened=$retval!=0 $arg1:string' \
		-p 'qsort%return $arg2:u64' -p 'calloc%return got=$retval!=0 $arg2:u64' \
		-- "$returns/gcc-O2/libc-user"
	expect "$events" <<-'EOF'
		dlsym__return  found=1 $arg2="puts"
		fopen__return  opened=1 $arg1="/dev/null"
		fopen__return  opened=0 $arg1="/nowhere"
		qsort__return  $arg2=3
		calloc__return  got=1 $arg2=5000
	EOF
}

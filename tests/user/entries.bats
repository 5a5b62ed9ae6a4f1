#!/usr/bin/env bats
# Entries and memory that a probe must keep away from. See tests/fixtures/entries.c.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

@test "a copy that starts with a loop fires once, and only when it is entered" {
	local compiler
	for compiler in gcc clang; do
		trace -p 'calling what' -p spend -p in_callers_loop -- "$fixtures/entries-$compiler"
		expect "$events" <<-'EOF'
			calling  what="always"
			spend
			calling  what="-1 < 1"
			spend
			calling  what="1 < 1"
			calling  what="max > 1"
			spend
			calling  what="1 > 2"
			in_callers_loop
			in_callers_loop
			in_callers_loop
		EOF
	done
	# Otherwise the compilers have stopped making the case that this test is for.
	run -0 "$xprobe" -n -x "$fixtures/entries-gcc" -p spend -x "$fixtures/entries-clang" -p spend
	contains "$output" 'when this branch leads into it'
}

@test "a copy that starts with syscall or rep fires once, and the program is unharmed" {
	local compiler
	for compiler in gcc clang; do
		trace -p raw_system_call -p copy_bytes -- "$fixtures/entries-$compiler"
		same "$events" $'raw_system_call\ncopy_bytes'
	done
}

@test "a page that the program supplies itself is not waited for" {
	trace --for "${patience}s" -p 'supply page page[0]' -p 'show page' -- "$fixtures/own-pages"
	expect "$events" <<-'EOF'
		supply  page=<bad address> page[0]=<bad address>
		show  page="supplied"
	EOF
	same "$(<stdout)" supplied
}

@test "merged functions are pointed out, and keep their own parameter names" {
	trace -p 'second_twin pears' -- "$fixtures/twins"
	same "$events" $'second_twin  pears=1\nsecond_twin  pears=2'
	contains "$(<stderr)" 'merged with the identical function first_twin'
}

@test "an alias covers the calls that were inlined under the other name" {
	trace -q -p 'nickname number' -- "$fixtures/twins"
	same "$events" $'nickname  number=3\nnickname  number=4'
	same "$(<stderr)" ''
}

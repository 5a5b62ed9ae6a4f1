#!/usr/bin/env bats
# %return on functions that end in a jump to one that reads its return address.
# shellcheck disable=SC2154 # the helpers set $events and $stderr
# bats file_tags=any-kernel

load ../helpers

@test "a function that is tail-called still finds the real return address" {
	trace -p '{find_next,find_with,caller_or_text}%return' -- "$fixtures/tail-lookups"
	same "$(<stdout)" '1 1 1'
	same "$events" caller_or_text__return
	contains "$(<stderr)" '2 returns were missed'
}

@test "tracefs's return probe is refused there" {
	local file function
	for file in "$fixtures" "$checkout/build/arm64/fixtures"; do
		for function in find_next find_with caller_or_text; do
			refused 1 "$xprobe" -x "$file/tail-lookups" -D "$function%return"
			contains "$stderr" 'could harm the program' 'return address'
		done
	done
}

#!/usr/bin/env bats
# The `if` of a probe.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's or jq's; helpers.bash sets variables

load ../helpers
load ../results

# passing FILTER NUMBER...: prints those that pass, on one line.
passing() {
	trace -p "number n if $1" -- "$numbers" list "${@:2}" && echo "${events//number  n=/}" | paste -sd ' '
}

# texts_passing FILTER TEXT...
texts_passing() {
	gather -p "text note->body if $1" -- "$numbers" texts "${@:2}" && events .args.body | paste -sd ' '
}

@test "comparisons follow C's rules for signs" {
	same "$(passing 'n < 0' -1 0 1)" -1
	same "$(passing 'u > 0' -1 0 1)" '-1 1'
	same "$(passing 'narrow < 1u' -1 0 1)" 0
	same "$(passing 'narrow < 1L' -1 0 1 0x100000000)" '-1 0 4294967296'
	same "$(passing '$arg3:s32 < 0 || n >= 4K' -1 0 4095 4096)" '-1 4096'
}

@test "enumerators and the names of errors and signals are constants" {
	same "$(passing 'parity == ODD' 1 2 3)" '1 3'
	same "$(passing 'parity != "ODD"' 1 2 3)" 2
	same "$(passing 'n == -ENOENT || n == SIGKILL' -2 2 9)" '-2 9'
}

@test "a filter may use the name of a value" {
	trace -p 'number twice=2*n if twice > 4' -- "$numbers" list 2 3
	same "$events" 'number  twice=6'
}

@test "strings are compared whole, however long" {
	local long
	printf -v long 'x%.0s' {1..1000}
	same "$(texts_passing 's == "abcdefgh"' abcdefg abcdefgh abcdefghi)" abcdefgh
	same "$(texts_passing 's != "" && "b" != s' a '' b)" a
	same "$(texts_passing 'note->tag == "abcdefgh"' abcdefg abcdefgh abcdefghi)" 'abcdefgh abcdefghi'
	same "$(texts_passing 's:string(note->length) == "ab"' abc abcd abcdef)" abcd
	gather -p "text => count()" -p "a=text if s == \"${long}a\" => count()" -p 'b=text if s == previous => count()' \
		-p 'c=text if s ~ "*b" => count()' -- "$numbers" texts "$long"{a,b,b,b,ab}
	same "$(results .value | paste -sd ' ')" '5 1 2 4'
}

@test "two strings that are too long to compare make the filter unreadable" {
	local long
	printf -v long 'x%.0s' {1..5000}
	gather -p 'text if s == previous => count()' -p 'start=text if s ~ "xx*" => count()' -- "$numbers" texts "$long"
	same "$(results .value | paste -sd ' ') $(summary .unreadable_filters)" '0 1 1'
}

# bats test_tags=any-kernel
@test "globs match as the shell's do" {
	local pattern word expected words=(a ab abc a.conf .conf a.conf~ é aéb 'a*' /etc/x/y.conf b9)
	for pattern in '*.conf' 'a?b' '?' '[!a]*' '*[0-9]' '/etc/*/*' 'a[*]' '*a*b*'; do
		expected=()
		for word in "${words[@]}"; do
			# shellcheck disable=SC2053 # it is a pattern
			if (LC_ALL=C.UTF-8 && [[ $word == $pattern ]]); then expected+=("$word"); fi
		done
		same "$(texts_passing "s ~ \"$pattern\"" "${words[@]}")" "${expected[*]}"
	done
}

@test "a filter on what cannot be read is false, negated too, and is counted" {
	local filter
	for filter in 's != "a"' '!(s ~ "a*")' "*s != 'a'"; do
		same "$(texts_passing "$filter" a NULL b GONE)" b
		same "$(summary .unreadable_filters)" 2
		contains "$(<stderr)" 'warning: 2 hits were left out'
	done
	same "$(texts_passing '!s || s == "a"' a NULL b)" 'a NULL'
	same "$(summary .unreadable_filters)" 0
}

@test "a hit that is filtered out takes no room in the buffer" {
	gather --buffer-size 4K -p 'work i if i == 4999' -- "$numbers" threads 2 5000
	same "$(summary '[.events, .lost]')" '[2,0]'
}

@test "\$in holds for that thread and that call only" {
	gather -p 'leaf if $in(left) => count()' -p 'other=leaf if !$in(left) && $in(in_thread) => count()' \
		-- "$stacks" threads 400
	same "$(results .value)" $'1200\n400'
}

@test "\$in ends with a longjmp, and lasts through recursion" {
	gather -p 'leaf n if $in(leave)' -p 'descend%return depth if $in(descend) && depth < 5' -- "$stacks" escapes
	same "$(events '.args[]' | paste -sd ' ')" '0 1 1 2 3 4'
}

@test "\$in ends where an exception or a longjmp lands, and not in a handler on another stack" {
	local build
	for build in "$fixtures"/catches{,-static}; do
		gather -p 'leaf n $in(parse) if n' -p 'leaf if !n && $in(parse) < 2 => count()' -- "$build"
		same "$(events '[.args[]]' | paste -sd ' ') $(results .value)" '[1,1] [2,0] [1,1] [3,0] [1,1] [4,1] 1'
	done
}

#!/usr/bin/env bats
# The hits of line probes against gcov's counts.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

@test "every line of the fixtures gets the hits that gcov counts, where nothing is optimised" {
	# gcov miscounts what is always inlined, and both compilers must build the same source.
	local compiler
	for compiler in gcc clang; do
		run -0 "$checkout/tools/compare-lines" --xprobe "$xprobe" -v --compiler "$compiler -O0" --flags="-D_GNU_SOURCE -Dalways_inline=unused -U__clang__" \
			"$checkout"/tests/fixtures/values/*.c
		matches "$output" '^[a-z]+ -O0: [1-9][0-9]{2,} lines ran .* 0 differ'
	done
}

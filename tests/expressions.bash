# shellcheck shell=bash
# What the suites that trace tests/fixtures/expressions share. Load it after helpers.
# shellcheck disable=SC2034,SC2154 # the suites use these variables; helpers.bash sets others

expressions=$fixtures/expressions

# in_each_compiler ARGUMENT... <<EXPECTED_EVENTS
# $also names one more build. Emulation is slow, and only the BPF differs, so the guest takes one.
in_each_compiler() {
	local build expected names=(gcc-O2)
	IFS= read -r -d '' expected || true
	in_guest || names+=(gcc-O0 clang-O0 clang-O2 ${also:+"$also"})
	for build in "${names[@]}"; do
		{ trace "$@" -- "$expressions/$build" && same "$events" "${expected%$'\n'}"; } ||
			fail "that was $build" || return
	done
}

# with_and_without_dwarf ARGUMENT... <<EXPECTED_EVENTS
with_and_without_dwarf() {
	also=no-dwarf in_each_compiler "$@"
}

# repeated COUNT TEXT. bash's own substitution takes quadratic time.
repeated() {
	yes "$2" | head -n "$1" | tr -d '\n'
}

#!/usr/bin/env bats
# Where Go's calls are counted on the other architectures, by what binutils shows there.
# shellcheck disable=SC2154 # the helpers set $checkout

load ../helpers

# at_entry ARCH TRIPLE FUNCTION: prints the probed instruction, and the one before it.
at_entry() {
	local program=$checkout/build/$1/fixtures/go-calls/old address
	address=$("$xprobe" -x "$program" -n --format json -p "$3" | jq -r .address)
	"$2-objdump" -d --no-show-raw-insn --start-address=$((address - 4)) --stop-address=$((address + 4)) "$program" |
		awk '/^ +[0-9a-f]+:/ {print $2, $3}'
}

@test "arm64: an entry is not among the instructions that preemption repeats" {
	matches "$(at_entry arm64 aarch64-linux-gnu main.integers)" $'^(adrp|add) x27,\nldr '
}

@test "ppc64le: an entry is behind the check of the stack, and the write that a uprobe would lose" {
	matches "$(at_entry ppc64le powerpc64le-linux-gnu main.leave)" $'^mflr r31\nstdu r31,'
}

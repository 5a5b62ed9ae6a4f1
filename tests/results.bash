# shellcheck shell=bash
# What the suites of filters, aggregates and stacks share. Load it after helpers.
# shellcheck disable=SC2034,SC2154 # the suites use these variables; helpers.bash sets others

numbers=$fixtures/numbers
stacks=$fixtures/stacks

# gather ARGUMENT...: runs xprobe, which must succeed. Leaves its JSON in the file `trace`.
gather() {
	"$xprobe" --format json -o trace "$@" >stdout 2>stderr </dev/null ||
		fail "xprobe exited with $?:" "$(<stderr)"
}

# These three print what a jq filter makes of each such record.
results() {
	jq -cr "select(.type == \"aggregate\") | $1" trace
}

events() {
	jq -cr "select(.type == \"event\") | $1" trace
}

summary() {
	jq -cr "select(.type == \"summary\") | $1" trace
}

# folded ARGUMENT...: sets $paths to the folded stacks, from main or in_thread on.
folded() {
	"$xprobe" --format folded -o trace "$@" >stdout 2>stderr </dev/null ||
		fail "xprobe exited with $?:" "$(<stderr)" || return
	paths=$(sed -E 's/^[^<]*;(main|in_thread)([; ])/\1\2/' trace)
}

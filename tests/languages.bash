# shellcheck shell=bash
# What the suites of C++, Rust and Go share. Load it after helpers.
# shellcheck disable=SC2034,SC2154 # the suites use and set these variables; helpers.bash sets others

programs=$fixtures/languages

# in_each ARGUMENT... <<EXPECTED_EVENTS: traces each of the programs that $variants names.
in_each() {
	local variant expected
	IFS= read -r -d '' expected || true
	for variant in "${variants[@]}"; do
		trace "$@" -- "$programs/$variant" && same "$events" "${expected%$'\n'}" ||
			fail "that was $variant" || return
	done
}

# every_listed_name_resolves PROGRAM FILTER
every_listed_name_resolves() {
	"$xprobe" -q -x "$programs/$1" -F "$2" >listed
	(($(wc -l <listed) > 5)) || fail "too few are listed:" "$(<listed)" || return
	"$xprobe" -n -x "$programs/$1" --probes listed >sites 2>stderr || fail "$(<stderr)"
}

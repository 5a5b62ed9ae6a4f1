# shellcheck shell=bash
# Runs suites that print TAP and keeps the score. A suite has to prove that it
# ran to its end: anything else counts as a failure.

tap_passed=0
tap_failures=()
tap_skips=()

tap_fail() {
	echo "not ok - $1"
	tap_failures+=("$1")
}

# tap_count SUITE EXIT_STATUS <TAP
tap_count() {
	local suite=$1 status=$2 line planned=0 results=0 failures=${#tap_failures[@]}
	local bats_skip='^ok [0-9]+ (.*) # (skip|SKIP)( (.*))?$'
	# cmocka 1.1.5 reports a skip as "not ok", and has no way to give a reason.
	local cmocka_skip='^(not )?ok [0-9]+ # SKIP (.*)$'

	while IFS= read -r line; do
		if [[ $line =~ ^1\.\.([0-9]+) ]]; then
			# cmocka prints a plan for each group.
			planned=$((planned + 10#${BASH_REMATCH[1]}))
			continue
		elif [[ $line =~ $bats_skip ]]; then
			tap_skips+=("$suite: ${BASH_REMATCH[1]}: ${BASH_REMATCH[4]:-no reason given}")
		elif [[ $line =~ $cmocka_skip ]]; then
			tap_skips+=("$suite: ${BASH_REMATCH[2]}: no reason given")
		elif [[ $line =~ ^not\ ok\ [0-9]+(\ -\ |\ )?(.*) ]]; then
			tap_failures+=("$suite: ${BASH_REMATCH[2]}")
		elif [[ $line =~ ^ok\ [0-9]+ ]]; then
			tap_passed=$((tap_passed + 1))
		else
			continue
		fi
		results=$((results + 1))
	done

	if ((planned == 0)); then
		tap_fail "$suite: planned no tests (exit status $status)"
	elif ((results != planned)); then
		tap_fail "$suite: gave $results results for $planned tests (exit status $status)"
	elif ((status != 0 && failures == ${#tap_failures[@]})); then
		tap_fail "$suite: exit status $status"
	fi
}

# tap_run SUITE LOG COMMAND...: shows the output as it comes, keeps it in LOG, and counts it.
tap_run() {
	local suite=$1 log=$2 status=0
	shift 2

	echo "== $suite"
	(
		set -o pipefail
		"$@" </dev/null | tee "$log"
	) || status=$?
	tap_count "$suite" "$status" <"$log"
}

# tap_record NAME COMMAND...: keeps its output in NAME.tap, for tap_replay. It may run in the background.
tap_record() {
	local status=0

	"${@:2}" </dev/null >"$1.tap" 2>"$1.stderr" || status=$?
	echo "$status" >"$1.status"
}

# tap_replay SUITE NAME: shows and counts what tap_record kept.
tap_replay() {
	echo "== $1"
	cat "$2.tap" "$2.stderr"
	tap_count "$1" "$(<"$2.status")" <"$2.tap"
}

# Prints the score, and fails unless it is a clean one.
tap_summary() {
	local failed=${#tap_failures[@]} skipped=${#tap_skips[@]} score

	score="$tap_passed passed, $failed failed"
	echo
	((failed == 0)) || printf 'failed: %s\n' "${tap_failures[@]}"
	if ((skipped)); then
		printf 'skipped: %s\n' "${tap_skips[@]}"
		score+=", $skipped skipped"
		if [[ ${CI-} == true ]]; then
			echo "CI=true allows no skips"
			failed=1
		fi
	fi
	echo "$score"
	((failed == 0))
}

#!/usr/bin/env bats
# Under strain the counts stay exact, or the shortfall is reported.
# shellcheck disable=SC2016,SC2154 # $retval is xprobe's; the helpers set variables

load ../helpers
load ../faults
load ../live

# storm_is_counted KIND COUNT: as events and as an aggregate, at the entry and at the return.
storm_is_counted() {
	"$xprobe" --format json -o trace -p 'hit number' -p 'hit%return if $duration >= 0 => sum($retval)' \
		-- "$fixtures/storm" "$1" "$2" 2>stderr
	same "$(jq 'select(.type == "event").args.number' trace | sort -n)" "$(seq "$2")"
	same "$(count_and_sum trace)" "$(first_numbers "$2")"
	[[ $(<stderr) != *warning* ]] || fail "$(<stderr)"
}

@test "every process of a fork storm counts" {
	storm_is_counted forks "$(in_guest && echo 500 || echo 10000)"
}

# On the host there are more than xprobe can follow at one time.
@test "every one of thousands of short threads counts" {
	storm_is_counted threads "$(in_guest && echo 2000 || echo 40000)"
}

@test "a storm that a running process starts is followed" {
	cp "$fixtures/storm" .
	mkfifo go
	start sh -c 'read -r _ <go; ./storm forks 300; true'
	attach --pid "$started" --follow-forks -x ./storm -p 'hit => sum(number)'
	echo >go
	ends_with 0 "$tracer"
	same "$(count_and_sum trace)" "$(first_numbers 300)"
}

# beside FIRST_OPTION... -- SECOND_OPTION...: both sum the numbers 1 to 200, and the first goes on.
beside() {
	local first=()
	while [[ $1 != -- ]]; do
		first+=("$1")
		shift
	done
	attach -x ./storm "${first[@]}" || return
	"$xprobe" -q --format json -o second "${@:2}" -- ./storm threads 200 || return
	./storm threads 100
	detach || return
	same "$(count_and_sum second)" '200 20100' && same "$(count_and_sum trace)" '300 25150'
}

@test "two xprobes on one function both get every hit" {
	local entry=(-p 'hit => sum(number)') exit=(-p 'hit%return if number == $retval => sum($retval)')
	cp "$fixtures/storm" .
	beside "${entry[@]}" -- "${entry[@]}"
	beside "${exit[@]}" -- "${exit[@]}"
	beside "${exit[@]}" -- "${entry[@]}" --attach perf
	beside "${entry[@]}" --no-move -- "${exit[@]}"
}

@test "under any limit on open files, the count is exact or there is a word of why not" {
	local limit status outcomes='' step=1
	if in_guest; then step=12; fi
	for ((limit = 4; limit <= 140; limit += step)); do
		status=0
		prlimit --nofile="$limit" "$xprobe" --format json -o trace --attach perf \
			-p 'hit => sum(number)' -p 'main%return => count() by $ustack' -p 'run_thread => count()' \
			-- "$fixtures/storm" threads 20 2>stderr 3>&- 4>&- || status=$?
		outcomes+=$status
		if ((status != 0)); then
			same "$status" 1 && contains "$(<stderr)" 'ulimit -n' || fail "that was with $limit"
		elif ! grep -q 'warning: .*open files' stderr; then
			same "$(jq -r 'select(.function) | "\(.count) \(.key["$ustack"][0].symbol)"' trace)" \
				$'20 null\n1 main\n20 null' || fail "that was with $limit"
		fi
	done
	matches "$outcomes" '^1+0+$'
	[[ $(<stderr) != *warning* ]]
}

@test "a low soft limit on open files is raised" {
	prlimit --nofile=20:4096 "$xprobe" -n -x "$fixtures/storm" -p hit >sites
	contains "$(<sites)" '1 uprobe site'
	prlimit --nofile=8:1024 "$xprobe" --format json -o trace -p 'hit => sum(number)' -- \
		"$fixtures/storm" threads 20 3>&- 4>&-
	same "$(count_and_sum trace)" "$(first_numbers 20)"
}

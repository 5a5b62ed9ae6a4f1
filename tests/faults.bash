# shellcheck shell=bash
# What the tests of faults share. Load it after helpers.
# shellcheck disable=SC2034,SC2154 # the suites use these variables; helpers.bash sets others

# Prints "COUNT SUM" of the sum() in a JSON trace.
count_and_sum() {
	jq -r 'select(.function == "sum") | "\(.count) \(.value)"' "$1"
}

# first_numbers N: what count_and_sum gives for 1 to N.
first_numbers() {
	echo "$1 $(($1 * ($1 + 1) / 2))"
}

# nth_call LOG NAME TEXT: which call of NAME in strace's LOG is the first with TEXT.
nth_call() {
	grep "^$2(" "$1" | grep -n -m 1 -F -- "$3" | cut -d: -f1 | grep . || fail "no $2 has $3"
}

# pause_at NAME TEXT COMMAND...: starts COMMAND, and stops it behind its first system call of that
# NAME whose arguments have TEXT. It finds that call in a rehearsal. Sets $paused and $started.
pause_at() {
	local number
	strace -o calls -e trace="$1" "${@:3}" >/dev/null 2>&1 || true
	number=$(nth_call calls "$1" "$2") || return
	rm -f calls trace started
	start strace -o calls -e trace="$1" -e inject="$1:signal=STOP:when=$number" "${@:3}" >stdout 2>stderr
	eventually file_has calls 'stopped by SIGSTOP' || return
	paused=$(pgrep -P "$started")
	background+=("$paused")
}

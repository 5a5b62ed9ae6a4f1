#!/usr/bin/env bats
# Help, version and command lines that make no sense.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

# misused PART ARGUMENT...: a usage error that mentions PART, and starts nothing.
misused() {
	refused_untouched 2 "$xprobe" "${@:2}" "${witnesses[@]}"
	contains "$stderr" "$1"
}

@test "-h and --help describe every option on stdout" {
	run -0 --separate-stderr "$xprobe" -h
	same "$stderr" ''
	contains "$output" 'Usage: xprobe' '-p, --probe' '-x, --exec' '-k, --vmlinux' '-n, --dry-run' '-- COMMAND' \
		'-o, --output' '-c, --count' --for --format '-h, --help' --version --check --max-string --buffer-size
	same "$("$xprobe" --help)" "$output"
	local option
	while read -r option; do
		matches "$output" "--${option}[ ,]"
	done < <(sed -nE 's/^ +\{"([a-z-]+)", [a-z]+_argument.*/\1/p' "$checkout/src/cli/option_words.c")
}

@test "--version gives the Makefile's version" {
	run -0 "$xprobe" --version
	same "$output" "xprobe $(sed -n 's/^VERSION := //p' "$checkout/Makefile")"
}

@test "help that cannot be written is an error" {
	run -1 sh -c 'exec "$@" >/dev/full' - "$xprobe" -h
	contains "$output" 'cannot write to the standard output'
}

@test "no arguments get an example" {
	refused 2 "$xprobe"
	contains "$stderr" 'no probe given' "-p 'do_sys_open filename:string'" 'xprobe -h'
}

@test "an unknown option gets a suggestion" {
	misused "did you mean '--format'?" -p f --fromat json
	misused "did you mean '--dry-run'?" -p f --dry
	misused 'no option -Z' -p f -Z
	misused "did you mean 'json'?" -p f --format jsno
}

@test "a missing value or command is named" {
	refused 2 "$xprobe" -p
	contains "$stderr" '-p needs a value'
	refused 2 "$xprobe" -n -p f --
	contains "$stderr" 'no command after --'
}

@test "a bad number, size or duration says what would do" {
	local value
	for value in 0 -1 1.5 '' 18446744073709551616; do
		misused "-c takes a number of events, 1 or more, not '$value'" -p f -c "$value"
	done
	for value in soon -1s 0s 1parsec 99999999999999999999s; do
		misused "--for takes a duration such as 10s" -p f --for "$value"
	done
	misused '--max-string takes' -p f --max-string 0
	misused '--max-string takes' -p f --max-string 33K
	misused '--buffer-size takes' -p f --buffer-size 2G
}

@test "bpftrace's habits and a missing quote get a hint" {
	misused 'not a process id' -p 1234
	misused 'runs no scripts' -e 'BEGIN {}'
	misused '--format json' -p f -f json
	misused '-- ./server' -p f -c ./server
	misused "bpftrace's syntax" -p kprobe:vfs_read
	misused "quote the whole probe: -p 'vfs_read count'" -p vfs_read count
}

@test "two actions at once are an error" {
	misused '-L cannot be used with -p' -p f -L f
	misused '-D cannot be used with -F' -F -D f
	misused '--range is only for -V' -L f --range
}

@test "a target that applies to no probe is an error" {
	misused '-x second applies to no probe' -x first -p f -x second
}

@test "a scope that makes no sense says what would do" {
	refused 2 "$xprobe" --pid nginx -p f
	contains "$stderr" "--pid takes the id of a process, not 'nginx'" 'pidof nginx'
	refused 2 "$xprobe" --pid '' -p f
	contains "$stderr" 'that found nothing'
	refused 2 "$xprobe" --pid 12 13 -p f
	contains "$stderr" 'join them with commas'
	refused 2 "$xprobe" --pid "$(seq 1025)" -p f
	contains "$stderr" 'up to 1024 processes'
	refused 2 "$xprobe" --comm systemd-journald -p f
	contains "$stderr" "--comm 'systemd-journal'"
	refused 2 "$xprobe" --container '' -p f
	contains "$stderr" 'an empty name'
	refused 2 "$xprobe" --follow-forks -p f
	contains "$stderr" 'add --pid PID'
	refused 2 "$xprobe" --container web --pid 7 -p f
	contains "$stderr" '--container cannot be used with --pid'
	refused 2 "$xprobe" --comm cat -D f
	contains "$stderr" '--comm cannot be used with -D'
	misused 'use --for 10s' --pid 1 -p f
}

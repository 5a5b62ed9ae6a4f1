# shellcheck shell=bash
# What the suites of running processes and containers share. Load it after helpers and results.
# shellcheck disable=SC2034,SC2154 # the suites use these variables; helpers.bash sets others

live=$fixtures/live

# install_service FOLDER [BUILD]: a copy of its own, so that no other test's process runs it.
install_service() {
	mkdir -p "$1"
	cp --remove-destination "$live/${2:-1}"/* "$1"
}

# serve NAME COMMAND...: starts a service that takes orders through NAME.in, and sets $started.
serve() {
	mkfifo "$1.in"
	start "${@:2}" "tag=$1" "serve=$1.in" >"$1.out"
	eventually file_has "$1.out" 'did serve'
}

# order NAME WORD...: returns once the service has done it all.
order() {
	local receipt=receipt$((++receipts))
	echo "${*:2} $receipt" >"$1.in"
	eventually file_has "$1.out" "did $receipt"
}

is_ready() {
	file_has trace '"ready"' || is_gone "$tracer"
}

# attach ARGUMENT...: starts xprobe, with its JSON in the file `trace`, and sets $tracer.
attach() {
	rm -f trace
	start "${launcher[@]}" "$xprobe" --format json -o trace "$@" 2>stderr
	tracer=$started
	eventually is_ready
	file_has trace '"ready"' || fail "xprobe did not start:" "$(<stderr)"
}

detach() {
	kill -INT "$tracer"
	ends_with 0 "$tracer"
}

# Prints "KEY... COUNT" for each result, sorted, on one line.
counts() {
	jq -rs '[.[] | select(.type == "aggregate") | [.key[], .count] | join(" ")] | sort | join(", ")' trace
}

# code_is_patched PID FILE: whether it has a page of that file's code to itself, as a uprobe needs.
code_is_patched() {
	awk -v file="$2" '/^[0-9a-f]+-/ { wanted = $2 ~ /x/ && $6 == file }
		wanted && $1 == "Anonymous:" && $2 > 0 { found = 1 } END { exit !found }' "/proc/$1/smaps"
}

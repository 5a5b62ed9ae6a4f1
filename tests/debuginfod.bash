# shellcheck shell=bash
# What the tests of debuginfod on the host share: a real server and a faulty one, in a network
# namespace that has only loopback.
# shellcheck disable=SC2034,SC2154 # the suites use these variables; helpers.bash sets others

# shellcheck source=tools/lib/debuginfod.sh
. "$checkout/tools/lib/debuginfod.sh"

PATH=$PATH:/usr/sbin:/sbin
served=$BATS_FILE_TMPDIR/served
faulty_url=http://127.0.0.1:8003
dead_url=http://127.0.0.1:8004

# build_served NAME FIXTURE [FLAG]...: builds $served/NAME, and a stripped copy in $BATS_FILE_TMPDIR.
# The source's path leads to the file only for a process that works in $served, as the server does.
build_served() {
	mkdir -p "$served"
	cp -n "$checkout/tests/fixtures/$2" "$served"
	(cd "$served" && PWD=/proc/self/cwd gcc -g -O1 -o "$1" "$2" "${@:3}") &&
		objcopy --strip-all "$served/$1" "$BATS_FILE_TMPDIR/$1"
}

# start_servers FILE: the faulty server sends FILE. Sets $inside, a program that runs a command
# in their namespace.
start_servers() {
	local user=
	cd "$BATS_FILE_TMPDIR" || return
	"${unshare_network[@]}" sh -c 'ip link set lo up && exec "$@"' - \
		python3 "$checkout/tests/lib/faulty_server.py" "${faulty_url##*:}" "$1" >faulty.log 3>&- &
	servers=("$!")
	eventually file_has faulty.log listening || return
	export inside=$PWD/inside
	((EUID == 0)) || user='--user --preserve-credentials'
	printf '#!/bin/sh\nexec nsenter -t %d --net %s "$@"\n' "$!" "$user" >"$inside"
	chmod +x "$inside"
	"$inside" env -C "$served" "${debuginfod_command[@]}" -d :memory: -F . >real.log 2>&1 3>&- &
	servers+=("$!")
	eventually debuginfod_has_scanned "$inside"
}

teardown_file() {
	kill -KILL "${servers[@]}"
	wait "${servers[@]}" 2>/dev/null || true
}

# Each test starts with the stripped programs, an empty cache, and the real server.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	unset "${!DEBUGINFOD_@}" {http,all}_proxy ALL_PROXY
	export DEBUGINFOD_URLS=$debuginfod_url DEBUGINFOD_CACHE_PATH=$PWD/cache
	stripped=$BATS_FILE_TMPDIR
	asking=("$inside" "$xprobe")
}

# Prints what the cache holds, apart from libdebuginfod's settings.
cached() {
	find cache -mindepth 1 \( -name 'xprobe.*' -o -path 'cache/*/*' \) -printf '%P\n' | sort
}

# requests FAULT: prints how many the faulty server has had there.
requests() {
	grep -c "^/$1/" "$BATS_FILE_TMPDIR/faulty.log" || true
}

#!/usr/bin/env bats
# tools/lab itself. A boot takes seconds, so each test checks all that it can in one.
# shellcheck disable=SC2016,SC2154 # the guest expands the scripts; run sets $stderr

bats_require_minimum_version 1.5.0

setup() {
	lab=$BATS_TEST_DIRNAME/../../tools/lab
	cd "$BATS_TEST_TMPDIR" || return
	# Every process of a lab has its folder on its command line, which lets us find strays.
	export TMPDIR=$BATS_TEST_TMPDIR/labs
	mkdir "$TMPDIR"
}

nothing_is_left() {
	[ -z "$(ls -A "$TMPDIR")" ]
	[ -z "$(pgrep -af "$TMPDIR/")" ]
}

# wait_for TEXT FILE
wait_for() {
	timeout 120 sh -c 'until grep -qs "$1" "$2"; do sleep 0.1; done' - "$@"
}

@test "the exit status and the two streams are the command's" {
	run -42 --separate-stderr "$lab" sh -c 'echo out; echo err >/dev/stderr; sleep 999 & exit 42'
	[ "$output" = out ]
	[ "$stderr" = err ]
	nothing_is_left
}

@test "binary output arrives whole, even at a slow reader" {
	head -c 8M /dev/urandom >data
	"$lab" sh -c 'cat data; cat data >&2' 2>err | { dd bs=1 count=1 status=none && sleep 3 && cat; } >out
	cmp data out
	cmp data err
}

@test "arguments and the working directory arrive exactly" {
	local command=(sh -c 'pwd -P; printf "<%s>" "$@"' - '' 'a b' "it's" '"$HOME"' $'1\n2\n' '*' "\\" $'\xff' --shell)
	mkdir 'odd $dir, "this"'
	cd 'odd $dir, "this"'
	[ "$("$lab" -- "${command[@]}")" = "$("${command[@]}")" ]
}

@test "a command that does not exist gives 127" {
	run -127 "$lab" no-such-command
	[[ $output == *"no-such-command: not found"* ]]
}

@test "the guest cannot change the host's files, even below its overlay" {
	echo host >file
	run -0 --separate-stderr "$lab" sh -ec '
		echo guest >file; touch new; cat file
		mkdir /run/raw; mount -t virtiofs share /run/raw; mount -o remount,rw /run/raw
		cd "/run/raw/host$PWD"
		cat file
		echo guest | tee file new || true'
	[ "${lines[0]}" = guest ]
	[ "${lines[1]}" = host ]
	[[ $stderr == *"file: Read-only file system"*"new: Read-only file system"* ]]
	[ "$(<file)" = host ]
	[ ! -e new ]
}

@test "the guest looks like a Debian machine with the kernel's -dbg package" {
	run -0 --separate-stderr "$lab" bash -exc '
		[ "$XPROBE_LAB $UID" = "1 0" ]
		grep -q ^CONFIG_KPROBES=y "/boot/config-$(uname -r)"
		[ -e /sys/kernel/tracing/kprobe_events ]
		[ -c /dev/pts/ptmx ]
		[ -w /dev/shm ]
		cat <(true)
		[ "$(ls /sys/class/net)" = lo ]
		(($(</sys/class/net/lo/flags) & 1))
		od -An -v -tx1 /sys/kernel/notes | tr -d " \n"; echo
		eu-readelf -n "/usr/lib/debug/boot/vmlinux-$(uname -r)" | sed -n "s/.*Build ID: //p"'
	local running_notes=${lines[0]} build_id=${lines[1]}
	[[ $build_id && $running_notes == *"$build_id"* ]]
	eu-readelf -n -S "$("$lab" --vmlinux)" >elf
	grep -q "$build_id" elf
	grep -q '\.debug_info' elf
}

@test "a timeout gives 124 and a message" {
	run -124 --separate-stderr "$lab" --timeout 2 sleep 999
	[ -z "$output" ]
	[[ $stderr == *"timed out after 2 s"*console* ]]
	nothing_is_left
}

@test "a panic gives 123 and the end of the console" {
	run -123 --separate-stderr "$lab" sh -c 'echo c >/proc/sysrq-trigger'
	[ -z "$output" ]
	[[ $stderr == *"kernel panicked"*"sysrq triggered crash"* ]]
	nothing_is_left
}

@test "two labs run at once, stream their output, and leave nothing after a signal" {
	local signal status
	local -A pid
	for signal in INT TERM; do
		env --default-signal=INT "$lab" sh -c 'echo ready; sleep 999' >"$signal" 3>&- &
		pid[$signal]=$!
	done
	wait_for ready INT
	wait_for ready TERM
	for signal in INT TERM; do
		kill -"$signal" "${pid[$signal]}"
		status=0
		wait "${pid[$signal]}" || status=$?
		[ "$(kill -l "$status")" = "$signal" ]
	done
	nothing_is_left
}

@test "a closed pipe ends the guest" {
	run -141 bash -o pipefail -c '"$0" --timeout 120 yes | head -n 1' "$lab"
	[ "$output" = y ]
	nothing_is_left
}

@test "--shell has a terminal, and Ctrl-C stops the guest's program" {
	type_keys() {
		wait_for 'lab:.*# ' screen
		echo 'sh -c "echo running-\$XPROBE_LAB; exec sleep 999"'
		wait_for running-1 screen
		printf '\003'
		wait_for '\^C' screen
		echo 'exit $(($? - 100))'
	}
	local status=0
	type_keys | script -qec "${lab@Q} --timeout 120 --shell" /dev/null >screen || status=$?
	[ "$status" = 30 ]
	nothing_is_left
}

@test "a warm cache needs no network" {
	"$lab" --vmlinux >expected
	run -0 unshare --net "$lab" --vmlinux
	[ "$output" = "$(<expected)" ]
}

@test "a failed fetch leaves nothing in the cache" {
	echo "Dir::Etc::sourcelist \"$PWD/none\"; Dir::Etc::sourceparts \"$TMPDIR\";" >apt.conf
	run -125 env APT_CONFIG="$PWD/apt.conf" XPROBE_CACHE=cache "$lab" --vmlinux
	[[ $output == *"no Debian mirror"* ]]
	[ "$(ls cache/*)" = lock ]
}

@test "bad usage gives 125 and says what is wrong" {
	run -125 "$lab"
	[[ $output == *"no command"* ]]
	run -125 "$lab" --guest vax true
	[[ $output == *"no guest is called 'vax'"* ]]
	run -125 "$lab" --timeout soon true
	[[ $output == *"number of seconds"* ]]
	run -125 "$lab" --vmlinux true
	[[ $output == *"takes no command"* ]]
	run -125 "$lab" --shell
	[[ $output == *"needs a terminal"* ]]
}

@test "--list shows the default guest" {
	run -0 "$lab" --list
	[[ ${lines[1]} == "x86_64-6.1 "* ]]
}

@test "a guest of another architecture runs its own programs on the checkout and on --copy" {
	echo copied >note
	run -7 "$lab" --guest arm64-6.1 --copy note sh -c \
		'uname -m; echo "$XPROBE_GUEST"; cat note; cat "$0"; echo changed >note; exit 7' "${lab%/*}/sysroot"
	[ "$output" = "$(printf 'aarch64\narm64-6.1\ncopied\n' && cat "${lab%/*}/sysroot")" ]
	[ "$(<note)" = copied ]
	nothing_is_left
}

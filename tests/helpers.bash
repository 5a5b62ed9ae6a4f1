# shellcheck shell=bash
# What the end-to-end suites share. Starting a process is slow in the guest, so these helpers
# keep to bash's built-ins where they can.
#
# XPROBE names the program under test, and XPROBE_FIXTURES what `make fixtures` built.
# XPROBE_TEST_BUILDS picks folders of fixtures/builds by name.
# shellcheck disable=SC2034,SC2154 # the suites use these variables; run sets $stderr

bats_require_minimum_version 1.5.0

# The suites that want a server start their own.
unset DEBUGINFOD_URLS

checkout=${BATS_TEST_DIRNAME%/tests/*}
guest=${XPROBE_GUEST-}
arch=${guest%-*}
arch=${arch:-x86_64}
if [[ $arch == x86_64 ]]; then
	xprobe=${XPROBE:-$checkout/build/xprobe}
else
	xprobe=${XPROBE:-$checkout/build/$arch/xprobe}
fi
[[ $xprobe == /* ]] || xprobe=$PWD/$xprobe
fixtures=${XPROBE_FIXTURES:-${xprobe%/*}/fixtures}
values=$fixtures/builds/gcc-O2-pie/values

# Seconds after which something that should be prompt counts as stuck.
patience=30

# The processes that `start` began and that may still be running.
background=()

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	end_background
}

end_background() {
	((${#background[@]})) || return 0
	{
		kill -KILL "${background[@]}"
		wait "${background[@]}"
	} 2>/dev/null || true
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

in_guest() {
	[[ ${XPROBE_LAB-} == 1 ]]
}

require_guest() {
	in_guest || fail "these tests probe the whole machine; run them with: sudo tools/lab bats ..."
}

# unload MODULE...: for teardown_file, which runs even if setup_file has refused the host.
unload() {
	! in_guest || modprobe -r "$@"
}

# guest_has dwarf|btf
guest_has() {
	case $1 in
	dwarf) compgen -G '/usr/lib/debug/boot/vmlinux-*' >/dev/null ;;
	btf) [[ -e /sys/kernel/btf/vmlinux ]] ;;
	esac
}

# guest_root GUEST: prints the host's folder with that guest's boot/, usr/lib/modules and usr/lib/debug.
guest_root() {
	"$checkout/tools/lab" --guest "$1" --root
}

# Sets $builds to the folders that hold a build of `values`. Emulation is slow, and the resolver
# does the same on any kernel, so the guest takes a few.
choose_builds() {
	local names=${XPROBE_TEST_BUILDS-}
	if [[ ! $names ]] && in_guest; then names='gcc-O2-pie clang-O0-nopie'; fi
	if [[ $names ]]; then
		read -ra builds <<<"$names"
		builds=("${builds[@]/#/$fixtures/builds/}")
	else
		builds=("$fixtures"/builds/*)
	fi
}

# same ACTUAL EXPECTED: the two are equal, except that EXPECTED may offer a choice as @(A|B).
same() {
	local pattern=${2//\\/\\\\}
	pattern=${pattern//\[/\\[} pattern=${pattern//\*/\\*} pattern=${pattern//\?/\\?}
	# shellcheck disable=SC2053 # it is a pattern
	[[ $1 != $pattern ]] || return 0
	diff -u --label expected --label actual <(echo "$2") <(echo "$1") >&2
	return 1
}

# expect ACTUAL <<EXPECTED
expect() {
	local expected
	IFS= read -r -d '' expected || true
	same "$1" "${expected%$'\n'}"
}

# contains TEXT PART...
contains() {
	local part
	for part in "${@:2}"; do
		[[ $1 == *"$part"* ]] || fail "'$part' is missing from:" "$1" || return
	done
}

# matches TEXT REGEX
matches() {
	[[ $1 =~ $2 ]] || fail "'$2' does not match:" "$1"
}

# Sets $events to the lines of a text trace, without the header and the first three columns.
read_events() {
	events=$(sed -E '1{/^TIME /d}; s/^[^ ]+ +[^ ]+ +[0-9]+ +//' "$1")
}

# trace ARGUMENT...: runs xprobe, which must succeed, and sets $events. Leaves the files `trace`,
# `stdout` and `stderr`.
trace() {
	"$xprobe" -o trace "$@" >stdout 2>stderr </dev/null ||
		fail "xprobe exited with $?:" "$(<stderr)" || return
	read_events trace
}

# in_every_build ARGUMENT... <<EXPECTED_EVENTS
in_every_build() {
	local build expected failed=()
	IFS= read -r -d '' expected || true
	choose_builds
	for build in "${builds[@]}"; do
		if ! { trace "$@" -- "$build/values" && same "$events" "${expected%$'\n'}"; }; then
			echo "that was ${build##*/}" >&2
			failed+=("${build##*/}")
		fi
	done
	((${#failed[@]} == 0)) || fail "wrong in: ${failed[*]}"
}

# line_of FILE TAG: prints the number of the line in a fixture's source that ends in /* TAG */.
line_of() {
	local text number=0
	while IFS= read -r text; do
		((++number))
		[[ $text != *"/* $2 */" ]] || { echo "$number" && return; }
	done <"$checkout/tests/fixtures/$1"
	fail "no line of $1 has the tag $2"
}

# without_progress TEXT: prints it without the lines that only a slow machine adds.
without_progress() {
	local line
	while IFS= read -r line; do
		[[ $line == 'xprobe: still '* ]] || printf '%s\n' "$line"
	done <<<"$1"
}

# refused STATUS COMMAND...: it exits with STATUS, and prints nothing but one message, which is
# left in $stderr.
refused() {
	local status=0
	"${@:2}" >stdout 2>stderr </dev/null || status=$?
	stderr=$(without_progress "$(<stderr)")
	((status == $1)) || fail "${*:2}" "exited with $status, not $1:" "$stderr" || return
	[[ ! -s stdout ]] || fail "${*:2}" "printed: $(<stdout)" || return
	[[ $stderr != 'xprobe: crashed'* ]] || fail "${*:2}" "$stderr" || return
	matches "$stderr" $'^xprobe: [^\n]+(\n  [^\n]*)*$'
}

# refused_untouched STATUS COMMAND...: also, the file `kept` is intact and `started` is not made.
# COMMAND should end in "${witnesses[@]}".
witnesses=(-o kept -- /bin/sh -c ': >started')
refused_untouched() {
	echo precious >kept
	refused "$@" || return
	[[ ! -e started ]] || fail "${*:2}" "started the command" || return
	same "$(<kept)" precious
}

# Runs a command without privileges. It can reach the working directory by relative paths.
unprivileged() {
	if ((EUID == 0)); then
		setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
	else
		"$@"
	fi
}

# start COMMAND...: runs it in the background, with SIGINT not ignored, and sets $started.
start() {
	env --default-signal "$@" 3>&- &
	started=$!
	background+=("$started")
}

# eventually COMMAND...
eventually() {
	local deadline=$((SECONDS + patience))
	until "$@"; do
		((SECONDS < deadline)) || fail "still false after $patience s: $*" || return
		sleep 0.1
	done
}

# file_has FILE TEXT
file_has() {
	[[ -e $1 && $(<"$1") == *"$2"* ]]
}

is_gone() {
	! kill -0 "$1" 2>/dev/null
}

# ends_with STATUS PID: a process from `start` ends soon, with STATUS.
ends_with() {
	local i status=0
	eventually is_gone "$2" || return
	wait "$2" || status=$?
	for i in "${!background[@]}"; do
		[[ ${background[i]} != "$2" ]] || unset 'background[i]'
	done
	((status == $1)) || fail "it exited with $status, not $1"
}

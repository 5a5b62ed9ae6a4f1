#!/usr/bin/env bats
# Kernel lockdown. It can only be raised, so these run last and in this order.
# shellcheck disable=SC2016,SC2154 # probes hold $; helpers.bash sets variables

load ../../../helpers

setup_file() {
	require_guest
	[[ -e /sys/kernel/security/lockdown ]] || mount -t securityfs none /sys/kernel/security
}

lock_down() {
	file_has /sys/kernel/security/lockdown "[$1]" || echo "$1" >/sys/kernel/security/lockdown
}

@test "integrity mode allows tracing" {
	lock_down integrity
	trace --kernel -p 'vfs_write count' -p 'ksys_write %di:s32 %bx' -- "$fixtures/writers"
	same "$(grep '^vfs_write' <<<"$events")" "$(printf 'vfs_write  count=%d\n' 4 6 5 10)"
}

@test "confidentiality mode is named for kernel functions and tracepoints" {
	local probe
	lock_down confidentiality
	for probe in 'vfs_write count' '%sched:sched_switch'; do
		refused_untouched 1 "$xprobe" --kernel -p "$probe" "${witnesses[@]}"
		contains "$stderr" lockdown
	done
	run -0 "$xprobe" --check
	matches "$output" $'\nkprobes +no +kernel lockdown[^\n]*\n +it lasts until a reboot: boot with lockdown=integrity'
	matches "$output" $'\nfentry +no +lockdown'
	matches "$output" $'\ntracepoints +no +kernel lockdown'
}

@test "confidentiality mode still allows tracing a program" {
	lock_down confidentiality
	trace -p 'say text level' -- "$fixtures/writers"
	same "${events##*$'\n'}" 'say  text="grandchild" level=-3'
}

@test "confidentiality mode is found without securityfs" {
	lock_down confidentiality
	refused 1 unshare --mount sh -ec 'mount -t tmpfs none /sys/kernel/security; exec "$@"' - \
		"$xprobe" --kernel -p vfs_write
	contains "$stderr" 'kernel lockdown (confidentiality)' lockdown=integrity
}

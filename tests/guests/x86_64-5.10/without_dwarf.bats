#!/usr/bin/env bats
# A kernel whose BTF leaves out its modules, and does not record which enums are signed.
# shellcheck disable=SC2016,SC2154 # probes have dollars; helpers.bash sets variables

load ../../helpers

setup_file() {
	require_guest
}

@test "a module's names are refused, and the kernel's types serve its casts" {
	modprobe tun
	refused_untouched 1 "$xprobe" -m tun -p 'tun_chr_open file' "${witnesses[@]}"
	contains "$stderr" 'the module has no BTF either' '((struct file *)$arg1)'
	trace -m tun -p 'tun_chr_open ((struct file *)$arg2)->f_path.dentry->d_name.name:string' \
		-- sh -c ': </dev/net/tun'
	same "$events" 'tun_chr_open  name="tun"'
}

@test "negative enumerators keep their sign" {
	trace --kernel -p 'sys_getppid PERF_EVENT_STATE_OFF state=(enum perf_event_state)-2' \
		-- "$fixtures/known-calls"
	same "$events" 'sys_getppid  PERF_EVENT_STATE_OFF=-1 state=PERF_EVENT_STATE_ERROR'
}

#!/usr/bin/env bats
# Debian's loop and brd modules, with or without their DWARF. The calls are those in
# tests/fixtures/module-calls.c: LOOP_CTL_ADD is 0x4c80, LOOP_CTL_REMOVE 0x4c81, and EEXIST 17.
# shellcheck disable=SC2016,SC2154 # $arg2 is xprobe's; helpers.bash sets variables

load ../helpers

calls=$fixtures/module-calls

setup_file() {
	require_guest
	modprobe -r loop brd
	modprobe loop max_part=7 max_loop=1
	modprobe brd max_part=4 rd_nr=0
}

teardown_file() {
	unload loop brd
}

@test "a module's function is found with and without -m, and reads its own global and the kernel's" {
	local cpus kernels=@nr_cpu_ids:u32 globals=@max_part=7
	cpus=$(</sys/devices/system/cpu/possible)
	if [[ $arch == arm64 ]]; then
		# This kernel has neither DWARF nor variables in kallsyms.
		refused 1 "$xprobe" -m loop -p "loop_control_ioctl $kernels"
		contains "$stderr" "'nr_cpu_ids' is not in module loop"
		kernels=
	else
		globals+=" @nr_cpu_ids=$((${cpus#*-} + 1))"
	fi
	trace -m loop -p 'in=loop_control_ioctl cmd=$arg2:x32 n=$arg3:s64 @max_part:s32 '"$kernels" \
		--kernel -p 'out=loop_control_ioctl%return $retval:s64' -- "$calls"
	expect "$events" <<-EOF
		in  cmd=0x4c80 n=41 $globals
		out  \$retval=41
		in  cmd=0x4c80 n=41 $globals
		out  \$retval=-17
		in  cmd=0x4c81 n=41 $globals
		out  \$retval=@(0|41)
	EOF
}

@test "-m takes the file, compressed or not, and one probe has sites in the kernel and in a module" {
	trace -p '{security_file_ioctl,loop_control_ioctl} $arg2:x32' \
		-m "$(modinfo -n loop)" -p 'by_path=loop_control_ioctl' -- "$calls"
	same "$events" "$(printf 'security_file_ioctl  $arg2=%s\nloop_control_ioctl  $arg2=%s\nby_path\n' \
		0x4c80{,,,} 0x4c81{,})"
}

@test "a module that is unloaded and loaded again during a trace is reported, and then named as missing" {
	start "$xprobe" -m loop -p 'loop_control_ioctl $arg2:x32' -o trace 2>stderr
	patience=120 eventually file_has stderr tracing
	"$calls"
	rmmod loop
	eventually file_has stderr 'module loop was unloaded'
	modprobe loop max_loop=1
	eventually file_has stderr 'module loop was loaded again, but its calls are no longer seen'
	"$calls"
	kill -INT "$started"
	ends_with 0 "$started"
	contains "$(<stderr)" '3 events, 0 lost'

	rmmod loop
	refused 1 "$xprobe" -m loop -p loop_control_ioctl
	contains "$stderr" 'module loop is not loaded' 'modprobe loop'
	refused 1 "$xprobe" -p loop_add -- "$calls"
	contains "$stderr" "no function 'loop_add'"
	[[ $stderr == *'load that with modprobe'* || $stderr == *'the module to be loaded'* ]]
}

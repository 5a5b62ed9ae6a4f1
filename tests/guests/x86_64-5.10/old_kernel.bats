#!/usr/bin/env bats
# What Linux 5.10 does differently: it counts maps as locked memory, and lets fentry recurse.
# shellcheck disable=SC2016,SC2154 # probes hold $; helpers.bash sets variables

load ../../helpers

setup_file() {
	require_guest
}

@test "the limit on locked memory is raised for xprobe, and not for the command" {
	ulimit -l 64
	trace -x "$fixtures/writers" -p say -- bash -c 'ulimit -Sl; ulimit -Hl; "$0"' "$fixtures/writers"
	same "$events" $'say\nsay\nsay\nsay'
	same "$(<stdout)" $'64\n64'
}

@test "a limit on locked memory that cannot be raised is named" {
	ulimit -l 1024
	refused_untouched 1 setpriv --bounding-set -sys_resource,-ipc_lock \
		"$xprobe" -x "$fixtures/writers" -p say "${witnesses[@]}"
	contains "$stderr" 'locked memory' 'ulimit -l' --buffer-size
}

@test "fentry on a function that the probe's own program calls does not recurse" {
	trace --attach fentry --kernel -p 'read=copy_from_kernel_nofault @jiffies:u8' -p 'vfs_write file->f_mode:x8' \
		-- "$fixtures/writers"
	same "$(grep -c '^vfs_write  f_mode=0x' <<<"$events")" 4
	matches "$(<stderr)" 'skipped [1-9][0-9]* hits'
}

@test "a way that the kernel lacks is refused" {
	refused_untouched 1 "$xprobe" --attach multi --kernel -p vfs_write "${witnesses[@]}"
	contains "$stderr" 'this kernel has no kprobe_multi' --attach
	refused_untouched 1 "$xprobe" --attach multi -x "$fixtures/writers" -p say "${witnesses[@]}"
	contains "$stderr" 'this kernel has no uprobe_multi' --attach
}

@test "a socket's name is measured in a way that this verifier accepts" {
	trace -p 'connect_to address:sockaddr' -p '__sys_connect uservaddr:sockaddr' -- "$fixtures/addresses"
	contains "$events" 'address=192.0.2.7:8080' 'address=/run/app.sock' 'address=@hidden'
}

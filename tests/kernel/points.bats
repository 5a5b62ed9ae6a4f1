#!/usr/bin/env bats
# Lines, offsets, globs, duplicated names and globals in the running kernel.
# shellcheck disable=SC2016,SC2154 # jq has variables too; helpers.bash sets others

load ../helpers

setup_file() {
	require_guest
}

@test "each line of a kernel function fires once a call, and its locals are right" {
	# In Linux 6.1, the statements on the way of a call that succeeds.
	printf 'do_sys_openat2:%d $vars\n' 4 7 10 11 14 15 16 17 22 25 >probes
	trace --format json -p 'about_to call' -p 'read=ksys_read fd' --probes probes -- "$fixtures/opener"
	# The second call opens ./created, and reads from it.
	jq -s 'map(select(.type == "event")) | (map(.args.call) | index("open"), index("openat")) as $i | $i' trace >bounds
	local bounds
	mapfile -t bounds <bounds
	jq -s --argjson from "${bounds[0]}" --argjson to "${bounds[1]}" \
		'map(select(.type == "event"))[$from + 1:$to]' trace >call
	same "$(jq -r 'map(.event | ltrimstr("do_sys_openat2_L")) | join(" ")' call)" '4 7 10 11 14 15 16 17 22 25 read read'
	same "$(jq -c 'map(.args.filename // empty) | unique' call)" '["./created"]'
	same "$(jq -c 'map(.args.dfd // empty) | unique' call)" '[-100]'
	same "$(jq '.[] | select(.event == "do_sys_openat2_L22").args.fd' call)" "$(jq -e 'last.args.fd' call)"
}

@test "the kernel's globals and enumerators are read" {
	trace -p 'do_rmdir pid_max init_uts_ns.name.release system_state running=system_state==SYSTEM_RUNNING' \
		-- "$fixtures/opener" rmdir
	same "$events" "do_rmdir  pid_max=$(</proc/sys/kernel/pid_max) release=\"$(uname -r)\" system_state=SYSTEM_RUNNING running=@(1|true)"
}

@test "a name that the kernel has many times fires in each, and @FILE picks one" {
	local copies
	copies=$(grep -c ' type_show$' /proc/kallsyms)
	((copies >= 5))
	same "$("$xprobe" -n --no-inlines --format json -p type_show | wc -l)" "$copies"
	trace -p 'any=type_show' -p 'net=type_show@net/core/net-sysfs.c' -p 'pmu=type_show@events/core.c' \
		-- cat /sys/class/net/lo/type /sys/bus/event_source/devices/software/type
	same "$events" $'any\nnet\nany\npmu'
}

@test "a glob, an offset and an address agree with the plain name" {
	local address
	address=$(nm "/usr/lib/debug/boot/vmlinux-$(uname -r)" | awk '$3 == "do_rmdir" { print $1 }')
	trace -p 'do_rmdir name->name' -p 'do_rmdi[r] name->name' -p 'do_rmdir+5 name->name' -p "0x$address name->name" \
		-- "$fixtures/opener" rmdir
	expect "$events" <<-'EOF'
		do_rmdir  name="folder"
		do_rmdir_1  name="folder"
		do_rmdir_3  name="folder"
		do_rmdir_2  name="folder"
	EOF
}

#!/usr/bin/env bats
# What one kernel is enough to show about tracepoints.
# shellcheck disable=SC2016,SC2154 # $vars is xprobe's; helpers.bash sets variables

load ../../helpers

setup_file() {
	require_guest
}

@test "the list has what perf lists, and every format in it resolves" {
	"$xprobe" -F '%* & !%syscalls:*' >listed
	same "$(<listed)" "$(perf list --raw-dump tracepoint | tr ' ' '\n' | grep : |
		grep -vE '^(syscalls|ftrace):' | LC_ALL=C sort | sed 's/^/%/')"
	"$xprobe" -n --max-probes 5000 -p '%*:* $vars' >sites
	contains "$(<sites)" sched:sched_switch syscalls:sys_enter_openat
	run -1 grep '<' sites
}

@test "BTF serves enumerators, casts and pointers" {
	trace -p '%timer:hrtimer_init is_relative=(mode==HRTIMER_MODE_REL)' \
		-p '%timer:hrtimer_start agrees=(((struct hrtimer *)hrtimer)->node.expires==expires)' \
		-p '%syscalls:nanosleep *rqtp' -- "$fixtures/traced-calls" events
	expect "$(sort -u <<<"$events")" <<-EOF
		hrtimer_init  is_relative=1
		hrtimer_start  agrees=1
		nanosleep  *rqtp={tv_sec=0, tv_nsec=20000123}
	EOF
}

@test "a 32-bit call is not seen, and not taken for the 64-bit call of its number" {
	trace --format json -p '%syscalls:{getpid,writev,getpgid} $params' -p '%raw_syscalls:sys_enter id' \
		-- "$fixtures/traced-calls" 32-bit
	same "$(jq -c 'select(.event and .event != "sys_enter") | [.event, .args.pid == .pid]' trace)" '["getpgid",true]'
	same "$(jq -c 'select(.args.id == 20) | .event' trace)" '"sys_enter"'
}

@test "the return in a new child has no entry" {
	trace -p '%syscalls:clone%return child=($retval==0) parent_tidptr' -- "$fixtures/traced-calls" child
	expect "$(sort <<<"$events")" <<-EOF
		clone__return  child=0 parent_tidptr=0x0
		clone__return  child=1 parent_tidptr=<entry not seen>
	EOF
}

@test "on x86-64, the return of execveat comes with a warning" {
	run -0 "$xprobe" -n -p '%syscalls:execveat%return'
	contains "$output" 'an execveat that succeeds returns as execve'
}

@test "tracefs is found wherever it is mounted, and is never mounted" {
	mkdir 'some where'
	local hide='umount -R /sys/kernel/debug /sys/kernel/tracing'
	run -0 unshare -m sh -ec "$hide"'; mount -t tracefs nodev some*; "$0" -n -p %sched:sched_switch' "$xprobe"
	contains "$output" "$PWD/some where"
	run -0 unshare -m sh -ec 'umount /sys/kernel/tracing; "$0" -n -p %sched:sched_switch' "$xprobe"
	contains "$output" /sys/kernel/debug/tracing
	refused 1 unshare -m sh -ec "$hide"'; "$0" -p %sched:sched_switch' "$xprobe"
	contains "$stderr" 'tracefs is not mounted' 'mount -t tracefs nodev /sys/kernel/tracing'
	refused 1 unprivileged "$xprobe" -V %sched:sched_switch
	contains "$stderr" 'cannot read /sys/kernel/tracing' sudo
}

@test "a probe event is not taken for a tracepoint, nor made from one" {
	refused 1 "$xprobe" -a %sched:sched_switch
	contains "$stderr" 'needs no definition'
	echo 'p:sched/sched_made_up vfs_read' >>/sys/kernel/tracing/kprobe_events
	run -0 "$xprobe" -F '%sched:sched_m*'
	echo '-:sched/sched_made_up' >>/sys/kernel/tracing/kprobe_events
	contains "$output" %sched:sched_migrate_task
	[[ $output != *made_up* ]]
}

#!/usr/bin/env bats
# -a, -d, -l and -f. perf and ftrace must record the values that the fixtures' sources give.
# shellcheck disable=SC2016,SC2154 # $retval is xprobe's; the loaded files set variables

load ../helpers
load ../tracefs

shop=$fixtures/shop

@test "perf records what -a made, and -l names it" {
	local file=''
	if guest_has dwarf; then file=@fs/read_write.c; fi
	"$xprobe" -a 'vfs_read count' -a 'vfs_read%return got=$retval' >added
	expect "$("$xprobe" -l)" <<-EOF
		  probe:vfs_read       (on vfs_read$file with count)
		  probe:vfs_read__return (on vfs_read%return$file with got)
	EOF
	same "$(<added)" "$("$xprobe" -l)"
	if [[ $arch == ppc64le ]]; then contains "$(<"$tracefs/kprobe_events")" 'vfs_read__return vfs_read got='; fi

	perf record -q -B -N --no-bpf-event --synth=no -e probe:vfs_read -e probe:vfs_read__return "$fixtures/reads"
	expect "$(perf script -F trace | sed -E 's/.*\) //')" <<-EOF
		count=0x4
		got=4
		count=0x7b
		got=123
		count=0x11d7
		got=4567
	EOF
}

@test "two system calls are added by one command, each with its own arguments" {
	"$xprobe" -a 'sys_read size=$arg3:u64' -a 'sys_exit_group status=$arg1:s32' >/dev/null
	ftrace_hits probe "$fixtures/reads"
	expect "$(sed -n '/^sys_read size=4$/,$p' <<<"$events")" <<-EOF
		sys_read size=4
		sys_read size=123
		sys_read size=4567
		sys_exit_group status=0
	EOF
}

@test "a program's entries, lines, inlined copies and returns are recorded and listed" {
	"$xprobe" -x "$shop" -a 'sell count buyer' -a 'sell:5 total' -a ring_up -a 'again=sell:7' \
		-a 'sell%return got=$retval sales' >/dev/null
	ftrace_hits probe_shop "$shop"
	# sell prints lines of 19, 11 and 6 bytes.
	expect "$(LC_ALL=C sort <<<"$events")" <<-EOF
		again
		ring_up
		ring_up
		sell count=1 buyer="Ada"
		sell_L5 total=19
		sell__return got=25 sales=41
	EOF
	local source=tests/fixtures/shop.c
	expect "$("$xprobe" -l '!again')" <<-EOF
		  probe_shop:sell      (on sell@$source in $shop with count buyer)
		  probe_shop:sell_L5   (on sell:5@$source in $shop with total)
		  probe_shop:ring_up   (on ring_up@$source in $shop)  2 sites
		  probe_shop:sell__return (on sell%return@$source in $shop with got sales)
	EOF
}

@test "a module's event is recorded and listed" {
	local file=''
	if guest_has dwarf; then file=@drivers/block/loop.c; fi
	modprobe loop
	"$xprobe" -m loop -a 'lo_ioctl request=$arg3:x32' >/dev/null
	contains "$(<"$tracefs/kprobe_events")" ' loop:'
	expect "$("$xprobe" -l)" <<<"  probe:lo_ioctl       (on lo_ioctl$file in loop with request)"
	echo 1 >"$tracefs/events/probe/enable"
	run ! losetup -d /dev/loop0
	# LOOP_CLR_FD, from linux/loop.h.
	contains "$(<"$tracefs/trace")" 'request=0x4c01'
	"$xprobe" -d lo_ioctl 2>/dev/null && fail "an enabled event was deleted"
	same "$(defined)" probe/lo_ioctl
}

@test "a taken name is refused, and -f numbers the new event" {
	echo "p:probe_shop/sell $shop:0x100" >>"$tracefs/uprobe_events"
	local theirs
	theirs=$(<"$tracefs/uprobe_events")
	refused 1 "$xprobe" -x "$shop" -a _restock -a sell
	contains "$stderr" 'probe_shop:sell exists already' -f
	refused 1 "$xprobe" -x "$shop" -a sched:sched_switch=sell
	contains "$stderr" 'sched:sched_switch exists already'
	same "$(<"$tracefs/uprobe_events")" "$theirs"

	run -0 --separate-stderr "$xprobe" -n -f -x "$shop" -a sell
	contains "$output" probe_shop:sell_1
	same "$(<"$tracefs/uprobe_events")" "$theirs"
	"$xprobe" -f -x "$shop" -a sell -a sell >/dev/null
	expect "$(defined)" <<-EOF
		probe_shop/sell
		probe_shop/sell_1
		probe_shop/sell_1_1
	EOF
	contains "$(<"$tracefs/uprobe_events")" "$theirs"
}

@test "a failed -a takes back its own events and no others" {
	local blacklisted
	echo 'p:probe/theirs vfs_write' >>"$tracefs/kprobe_events"
	blacklisted=$(grep -m 1 -ow 'notify_die\|notifier_call_chain' /sys/kernel/debug/kprobes/blacklist)
	refused 1 "$xprobe" -x "$shop" -a sell --kernel -a vfs_read -a "$blacklisted+0"
	contains "$stderr" "$blacklisted" 'no event was added'
	same "$(defined)" probe/theirs
	run -1 "$xprobe" -x "$shop" -a sell -o /dev/full
	same "$(defined)" probe/theirs
}

@test "-d deletes what matches, whoever made it, and nothing after a misspelt name" {
	printf 'p:%s vfs_write\n' one/a_1 one/a_2 two/a_1 two/b >>"$tracefs/kprobe_events"
	echo "p:one/c $shop:0x100" >>"$tracefs/uprobe_events"
	refused 1 "$xprobe" -d b -d missing
	contains "$stderr" "no probe event matches 'missing'" -l
	run -0 "$xprobe" -n -d '*'
	contains "$output" 'would delete two:b'
	"$xprobe" -d 'one:* & !a_2'
	expect "$(defined)" <<-EOF
		one/a_2
		two/a_1
		two/b
	EOF

	echo 1 >"$tracefs/events/one/a_2/enable"
	run -1 "$xprobe" -d 'a_*'
	contains "$output" 'one:a_2: it is in use' 'deleted two:a_1'
	same "$(defined)" $'one/a_2\ntwo/b'
}

@test "-d leaves every site of an event that ftrace or perf is using" {
	local before instance=$tracefs/instances/xprobe-test
	"$xprobe" -x "$shop" -a in_shop:both=ring_up >/dev/null
	printf 'p:in_kernel/both %s\n' vfs_read vfs_write vfs_open >>"$tracefs/kprobe_events"
	before=$(sort "$tracefs"/[ku]probe_events)
	same "$(defined | uniq -c | tr -s ' ')" $' 3 in_kernel/both\n 2 in_shop/both'

	mkdir "$instance"
	echo 1 | tee "$instance"/events/in_{shop,kernel}/enable
	run "$xprobe" -d both
	rmdir "$instance"
	same "$status $(grep -c 'it is in use' <<<"$output")" '1 2'
	same "$(sort "$tracefs"/[ku]probe_events)" "$before"

	# perf still sees both copies afterwards.
	run perf stat -x, -o counts -e in_shop:both -e in_kernel:both \
		sh -c '"$0" -d both; exec "$1"' "$xprobe" "$shop"
	same "$(grep -c 'it is in use' <<<"$output")" 2
	[[ $output != *dropped* ]]
	same "$(sort "$tracefs"/[ku]probe_events)" "$before"
	contains "$(<counts)" $'\n2,,in_shop:both'

	"$xprobe" -d both
	same "$(defined)" ''
}

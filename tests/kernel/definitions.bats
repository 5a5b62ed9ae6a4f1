#!/usr/bin/env bats
# The lines from -D, written to tracefs. ftrace must print the values that the fixtures' sources give.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers

tracefs=/sys/kernel/tracing

setup_file() {
	require_guest
}

teardown() {
	in_guest || return 0
	echo 0 >"$tracefs/events/enable"
	: >"$tracefs/kprobe_events"
	: >"$tracefs/uprobe_events"
}

# ftrace KIND PROGRAM ARGUMENT...: defines the probes, runs PROGRAM, and sets $events to its hits.
ftrace() {
	"$xprobe" "${@:3}" >lines
	cat lines >>"$tracefs/$1_events"
	: >"$tracefs/trace"
	echo 1 >"$tracefs/events/$(sed -E 's|p:([^/]*)/.*|\1|; q' lines)/enable"
	{ (exec -a Ada "$2"); } >/dev/null
	events=$(sed -nE "s/^ *${2##*/}-[0-9]+ [^:]*: ([^:]*): \([^)]*\)/\1/p" "$tracefs/trace")
	teardown
}

@test "uprobes print members, strings, bitfields, arrays, globals and locals" {
	local program
	for program in "$fixtures"/shop-{gcc,clang}; do
		ftrace uprobe "$program" -x "$program" \
			-D 'sell count buyer item->id item->name item->code item->shelf item->aisle item->sizes item->tags' \
			-D 'more=sell item->next->id sales @sales:u8 $arg2:s32 +0(%di):s16 \-3:s8 wide=item->sizes[1]:s64' \
			-D 'sell:9 total' -D 'sell:6 price'
		# Probes on one instruction print in no set order. sell prints lines of 19, 11 and 6 bytes.
		expect "$(LC_ALL=C sort <<<"$events")" <<-'EOF'
			more id=8 sales=40 arg3=40 arg4=1 arg5=-7 arg6=-3 wide=-2
			sell count=1 buyer="Ada" id=-7 name="bolt" code="M8x20" shelf=5 aisle=300 sizes={1,-2,3} tags={"steel","zinc"}
			sell_L6 price=11
			sell_L9 total=25
		EOF
	done
}

@test "kprobes print each inlined copy's values, from _text or from a symbol" {
	local vmlinux place
	vmlinux=/usr/lib/debug/boot/vmlinux-$(uname -r)
	for place in ' _text+' ' __x64_sys_creat+'; do
		local named=(-k "$vmlinux")
		[[ $place != *_text* ]] || named=()
		ftrace kprobe "$fixtures/opener" "${named[@]}" \
			-D 'open=do_sys_open dfd filename:ustring filename[1]@user init_uts_ns.name.sysname'
		contains "$(<lines)" "$place" '@init_uts_ns'
		expect "$events" <<-'EOF'
			open dfd=-100 filename_ustring="created" filename_1=114 sysname="Linux"
			open dfd=-100 filename_ustring="./created" filename_1=47 sysname="Linux"
			open dfd=99 filename_ustring="missing" filename_1=105 sysname="Linux"
		EOF
	done
}

@test "the kernel takes every line for \$vars, although the sites' fields differ" {
	"$xprobe" -D 'do_sys_open $vars' -D 'vfs_read:11 $vars' -D 'tcp_v4_rcv skb->pkt_type skb->cb' >lines 2>/dev/null
	cat lines >>"$tracefs/kprobe_events"
	same "$(cut -d ' ' -f 1,2 "$tracefs/kprobe_events" | sort)" "$(cut -d ' ' -f 1,2 lines | sort)"
	contains "$(<lines)" do_sys_open_1
}

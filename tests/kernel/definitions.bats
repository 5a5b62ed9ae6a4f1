#!/usr/bin/env bats
# The lines from -D, written to tracefs. ftrace must print the values that the fixtures' sources give.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers
load ../tracefs

# ftrace KIND PROGRAM ARGUMENT...: defines the probes, runs PROGRAM, and sets $events to its hits.
ftrace() {
	"$xprobe" "${@:3}" >lines
	cat lines >>"$tracefs/$1_events"
	ftrace_hits "$(sed -E 's|p:([^/]*)/.*|\1|; q' lines)" "$2"
	clear_tracefs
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

@test "kprobes print each inlined copy's values" {
	ftrace kprobe "$fixtures/opener" \
		-D 'open=do_sys_open dfd filename:ustring filename[1]@user init_uts_ns.name.sysname'
	contains "$(<lines)" ' _text+' '@init_uts_ns'
	expect "$events" <<-'EOF'
		open dfd=-100 filename_ustring="created" filename_1=114 sysname="Linux"
		open dfd=-100 filename_ustring="./created" filename_1=47 sysname="Linux"
		open dfd=99 filename_ustring="missing" filename_1=105 sysname="Linux"
	EOF
}

@test "the kernel takes every line for \$vars, although the sites' fields differ" {
	"$xprobe" -D 'do_sys_open $vars' -D 'vfs_read:11 $vars' -D 'tcp_v4_rcv skb->pkt_type skb->cb' >lines 2>/dev/null
	cat lines >>"$tracefs/kprobe_events"
	same "$(cut -d ' ' -f 1,2 "$tracefs/kprobe_events" | sort)" "$(cut -d ' ' -f 1,2 lines | sort)"
	contains "$(<lines)" do_sys_open_1
}

@test "-l shows other tools' events, and offsets and missing files as they are" {
	cp "$fixtures/shop-gcc" gone
	echo 'p:probe/vfs_read vfs_read count=%dx' >>"$tracefs/kprobe_events"
	"$xprobe" -D other=vfs_write:11 >>"$tracefs/kprobe_events"
	echo "p:probe_gone/sell $PWD/gone:0x100" >>"$tracefs/uprobe_events"
	rm gone
	echo 'p:probe/vfs_write vfs_read+5' >>"$tracefs/kprobe_events"
	run -0 --separate-stderr "$xprobe" -l
	contains "$output" 'probe:vfs_read       (on vfs_read@fs/read_write.c with count)' \
		'probe:other          (on vfs_write:11@fs/read_write.c)' \
		"probe_gone:sell      (on $PWD/gone:0x"
	matches "$output" 'probe:vfs_write +\(on vfs_read[+:][0-9]+@fs/read_write.c\)'
	contains "$stderr" "$PWD/gone"
	same "$("$xprobe" -l vfs_read --format json | jq -c '[.kind, .point, .file, .args]')" \
		'["kprobe","vfs_read","fs/read_write.c",["count"]]'
}

@test "-a names a value that this kernel's tracefs refuses" {
	refused 1 "$xprobe" -a vfs_write -a 'vfs_read count:char'
	contains "$stderr" 'does not take a value of vfs_read' 'no event was added'
	same "$(defined)" ''
}

@test "-a leaves out a site that the kernel refuses, and adds the rest" {
	run -0 --separate-stderr "$xprobe" -a '{vfs_read,notify_die}'
	contains "$stderr" notify_die blacklist
	same "$(defined)" probe/vfs_read
}

@test "-a that is interrupted adds nothing" {
	run -143 strace -o /dev/null -P "$tracefs/kprobe_events" -e inject=write:signal=TERM:when=2 \
		"$xprobe" -a do_sys_open
	same "$(defined)" ''
}

@test "-a, -d and -l say that tracefs needs root" {
	refused 1 unprivileged "$xprobe" -a vfs_read
	contains "$stderr" sudo
	refused 1 unprivileged "$xprobe" -l
	contains "$stderr" sudo
}

@test "a module's event reads its own globals and the kernel's, but not one whose name is shared" {
	modprobe -r brd
	modprobe brd rd_size=4096
	modprobe loop
	"$xprobe" -m brd -a 'brd_submit_bio rd_size init_uts_ns.name.sysname' >/dev/null
	echo 1 >"$tracefs/events/probe/enable"
	dd if=/dev/ram0 of=/dev/null count=1 iflag=direct status=none
	contains "$(<"$tracefs/trace")" 'rd_size=0x1000 sysname="Linux"'
	refused 1 "$xprobe" -m brd -a 'other=brd_submit_bio max_part'
	contains "$stderr" "'max_part'" 'lists once'
}

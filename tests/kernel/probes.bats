#!/usr/bin/env bats
# Values in the kernel, and probes that see every process.
# shellcheck disable=SC2016,SC2154 # awk expands its scripts; helpers.bash sets variables

load ../helpers

setup_file() {
	require_guest
}

@test "kernel members and strings, user strings and a program's probes arrive in one order" {
	trace -p 'about_to call' -p 'do_filp_open dfd pathname->name pathname->uptr' \
		-p 'vfs_write buf count file->f_inode->i_mode:x' \
		-p 'vfs_read file->f_path.dentry->d_name.name:string file->f_path.dentry->d_iname[1]:char count *pos file->f_inode->i_ino' \
		-- "$fixtures/opener"
	local inode
	inode=$(stat -c %i created)
	expect "$events" <<-EOF
		about_to  call="creat"
		do_filp_open  dfd=-100 name="created" uptr="created"
		vfs_write  buf="some text" count=10 i_mode=0x$(stat -c %f created)
		about_to  call="open"
		do_filp_open  dfd=-100 name="./created" uptr="./created"
		vfs_read  name="created" d_iname='r' count=4 *pos=0 i_ino=$inode
		vfs_read  name="created" d_iname='r' count=123 *pos=4 i_ino=$inode
		about_to  call="openat"
		do_filp_open  dfd=99 name="missing" uptr="missing"
	EOF
}

@test "an address that is a constant in the DWARF moves with KASLR" {
	local running
	# Removing a folder walks its entries under read_seqbegin_or_lock(&rename_lock).
	running=$(grep -m 1 ' rename_lock$' /proc/kallsyms)
	contains "$("$xprobe" -n -p 'read_seqbegin_or_lock lock')" load_bias
	trace -p 'read_seqbegin_or_lock lock' -- "$fixtures/opener" rmdir
	contains "$events" "lock=0x${running%% *}"
}

@test "without a command every process counts, but not xprobe's own writes" {
	start "$xprobe" -o trace -p 'vfs_write count' 2>stderr
	eventually file_has trace EVENT
	printf '%777s' '' >written
	eventually file_has trace count=777
	# Were its writes traced, printing that event would by now have caused more.
	sleep 0.5
	kill -INT "$started"
	ends_with 0 "$started"
	same "$(awk '$5 == "count=777" { print $3 }' trace)" "$BASHPID"
	same "$(awk -v pid="$started" '$3 == pid' trace)" ''
	contains "$(<stderr)" ' 0 lost'
}

@test "without a command, a program that is already running is seen until -c is reached" {
	start "$fixtures/ticker" 10000 20 >said
	eventually file_has said pid
	timeout "$patience" "$xprobe" -o trace -c 3 -x "$fixtures/ticker" -p 'tick number'
	run -0 awk 'NR > 1 { sub(/.*=/, "", $5); if (NR == 2) first = $5; print $2, $3, $5 - first }' trace
	same "$output" "$(printf "ticker $started %d\n" 0 1 2)"
	kill -0 "$started"
}

@test "without a command, --for and SIGTERM end the trace with a summary and status 0" {
	timeout "$patience" "$xprobe" --for 200ms --format json -x "$fixtures/flood" -p hit >trace
	contains "$(<trace)" '{"type":"summary","events":0,"lost":0,'

	start "$xprobe" --format json -x "$fixtures/flood" -p 'hit number' >signalled
	eventually file_has signalled ready
	"$fixtures/flood" 2
	kill -TERM "$started"
	ends_with 0 "$started"
	contains "$(<signalled)" '{"number":1}' '{"number":2}' '{"type":"summary","events":2,"lost":0,'
}

links_are_gone() {
	[[ ! $(bpftool link) ]]
}

@test "nothing stays attached, even after SIGKILL" {
	local list=/sys/kernel/debug/kprobes/list hooks=/sys/kernel/tracing/enabled_functions
	start "$xprobe" -o trace -p 'do_mkdirat %bx' -p do_rmdir
	patience=120 eventually file_has trace EVENT
	contains "$(<"$list")" do_mkdirat
	contains "$(<"$hooks")" do_rmdir
	kill -KILL "$started"
	ends_with 137 "$started"
	same "$(<"$list")$(<"$hooks")$(</sys/kernel/tracing/kprobe_events)" ''
}

@test "a function with dozens of sites ends promptly, and its probes then go" {
	start "$xprobe" -p kmem_cache_zalloc -o trace 2>stderr
	patience=120 eventually file_has stderr tracing
	kill -TERM "$started"
	ends_with 0 "$started"
	contains "$(<stderr)" ' 0 lost' 'removed in the background'
	patience=120 eventually links_are_gone
}

@test "a kernel that does not count skipped hits is not said to have skipped none" {
	trace --format json -p do_sys_open -- "$fixtures/opener"
	contains "$(<trace)" '"skipped_hits":null'
	contains "$(<stderr)" 'keeps no count of those'
}

#!/usr/bin/env bats
# The running kernel and its modules, described only by a debuginfod server. The tests share one
# cache, since the vmlinux takes long to download.
# shellcheck disable=SC2016,SC2154 # helpers.bash sets variables

load ../helpers
load ../tracefs
# shellcheck source=tools/lib/debuginfod.sh
. "$checkout/tools/lib/debuginfod.sh"

export DEBUGINFOD_URLS=$debuginfod_url

setup_file() {
	require_guest
	modprobe -a loop brd overlay fuse
	served=$("$checkout/tools/served-kernel")
	cd "$BATS_FILE_TMPDIR" || return
	export served log=$PWD/log DEBUGINFOD_CACHE_PATH=$PWD/cache
	"${debuginfod_command[@]}" --passive -d "$served/index" >"$log" 2>&1 3>&- &
	server=$!
	printf '#!/bin/sh\nexec unshare -m sh -c %s - %s "$@"\n' \
		\''for folder in /usr/lib/debug $HIDDEN; do mount -t tmpfs none $folder; done; exec "$@"'\' \
		"$xprobe" >bare-xprobe
	chmod +x bare-xprobe
	export XPROBE=$PWD/bare-xprobe XPROBE_FIXTURES=$fixtures
	eventually file_has "$log" 'started http server'
}

teardown_file() {
	kill -KILL "$server"
	wait "$server" 2>/dev/null || true
	rm -rf "$DEBUGINFOD_CACHE_PATH"
	unload loop brd
}

# requests: prints how many the server has had.
requests() {
	grep -c 'GET /buildid/' "$log" || true
}

# downloads FILE...: prints the names of those that are in the cache.
downloads() {
	local file
	for file; do
		[[ ! -e $DEBUGINFOD_CACHE_PATH/$(build_id "$file")/debuginfo ]] || echo "${file##*/}"
	done
}

@test "--check and a tracepoint download nothing" {
	run -0 "$xprobe" --check
	matches "$output" 'kernel DWARF +no'
	"$xprobe" -n -p '%sched:sched_switch $params' -p '%syscalls:openat filename'
	same "$(requests)" 0
}

@test "the running kernel is traced with a downloaded vmlinux" {
	trace -p 'vfs_read count if count == 4321' -p 'vfs_read:11 file->f_inode->i_rdev if count == 4321' -- \
		dd if=/dev/zero of=/dev/null bs=4321 count=1
	# /dev/zero is device 1:5.
	same "$events" $'vfs_read  count=4321\nvfs_read_L11  i_rdev='$((1 << 20 | 5))
	contains "$(<stderr)" 'downloaded the debuginfo of the kernel'
}

@test "-L and a lazy pattern get the kernel's source" {
	local line
	run -0 --separate-stderr "$xprobe" -L vfs_read
	contains "$output" '0  ssize_t vfs_read(struct file *file' 'rw_verify_area(READ, file, pos, count);'
	line=$(awk '/^ssize_t vfs_read\(/ { found = 1 } found && /rw_verify_area/ { print NR; exit }' \
		"$served/fs/read_write.c")
	run -0 --separate-stderr "$xprobe" -n --format json -p 'vfs_read;*rw_verify_area*'
	same "$(jq .line <<<"$output" | uniq)" "$line"
}

@test "-a works, and -l names its event from the cache" {
	local before
	"$xprobe" -a 'vfs_read:11 count'
	before=$(requests)
	contains "$("$xprobe" -l)" '(on vfs_read:11@fs/read_write.c with count)'
	same "$(requests)" "$before"
}

@test "a search through many modules downloads none, and a point in one downloads that one" {
	run -0 --separate-stderr "$xprobe" -F lo_ioctl
	same "$output" lo_ioctl
	run -0 --separate-stderr "$xprobe" -n --no-inlines -p '{lo_ioctl,brd_submit_bio,ovl_open,fuse_open}'
	contains "$stderr" 'name one with -m'
	same "$(downloads "$served"/files/*.ko)" ''
	trace -p 'loop_add i' -p 'loop_control_remove idx' -- "$fixtures/module-calls"
	same "$events" $'loop_add  i=41\nloop_add  i=41\nloop_control_remove  idx=41'
	same "$(downloads "$served"/files/*.ko)" loop.ko
}

@test "a module that has no file here is downloaded whole" {
	HIDDEN=/usr/lib/modules trace -m brd -p 'brd_submit_bio:2 bio->bi_iter.bi_size' -- \
		dd if=/dev/zero of=/dev/ram0 bs=8k count=1 oflag=direct
	same "$events" 'brd_submit_bio_L2  bi_size=8192'
	contains "$(<stderr)" 'downloaded the debuginfo of module brd'
}

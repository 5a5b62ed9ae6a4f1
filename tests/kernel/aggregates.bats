#!/usr/bin/env bats
# Aggregates and stacks in a kernel with DWARF.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's or jq's; helpers.bash sets variables

load ../helpers
load ../results

setup_file() {
	require_guest
	modprobe loop
	modprobe brd rd_nr=1 rd_size=64
}

teardown_file() {
	unload loop brd
}

@test "read sizes, by name of the process" {
	gather -p 'vfs_read%return if $retval > 0 && file:path == "/dev/zero" => hist($retval) by $comm' \
		-- sh -c 'dd if=/dev/zero of=/dev/null bs=600 count=3; head -c 5 /dev/zero'
	expect "$(results '[.key[], .buckets[]]')" <<-'EOF'
		["dd",{"low":512,"high":1024,"count":3}]
		["head",{"low":4,"high":8,"count":1}]
	EOF
}

@test "a mark pairs a request with its completion in another task" {
	local device
	truncate -s 1M disk
	device=$(losetup --find --show disk)
	gather -p 'io=blk_mq_start_request who=$comm if rq->q->disk->major == 7 => mark(rq)' \
		-P 'blk_mq_end_request => hist($since(io, rq)) by io.who' \
		-- dd if="$device" of=/dev/null bs=4k count=7 iflag=direct
	losetup --detach "$device"
	same "$(results '[.key[], .count, .buckets[0].low > 0]')" '["dd",7,true]'
}

@test "kernel frames have the lines and inlined calls that addr2line gives, and modules are named" {
	local vmlinux offset start
	vmlinux=/usr/lib/debug/boot/vmlinux-$(uname -r)
	gather -m brd -p 'brd_submit_bio $kstack' -- dd if=/dev/zero of=/dev/ram0 bs=8k count=1 oflag=direct
	matches "$(events '.args."$kstack"[0] | "\(.symbol) \(.object) \(.file)"')" '^brd_submit_bio [^ ]*brd[^ ]* [^ ]*brd\.c$'
	contains "$(events '[.args."$kstack"[].symbol] | join(" ")')" 'brd_submit_bio __submit_bio ' ' vfs_write ksys_write '

	offset=$(events '.args."$kstack"[] | select(.symbol == "vfs_write").offset')
	start=$(nm --no-sort "$vmlinux" | awk '$3 == "vfs_write" { print $1 }')
	same "$(events '.args."$kstack" | (map(.symbol) | index("vfs_write")) as $at | .[:$at + 1] | reverse
		| .[:1 + (.[1:] | map(.inlined) | index(null))] | reverse[] | "\(.symbol) \(.line)"')" \
		"$(llvm-addr2line -f -i -e "$vmlinux" "$(printf '0x%x' $((0x$start + offset - 1)))" |
			sed -E 's/.*:([0-9]+).*/\1/' | paste -d ' ' - -)"
}

@test "a probe too large for the kernel is explained, and nothing starts" {
	local i filter='s == previous' probes=()
	for ((i = 0; i < 30; i++)); do filter+=" || s == previous"; done
	for ((i = 0; i < 60; i++)); do probes+=(-p "text s if $filter"); done
	refused_untouched 1 "$xprobe" -x "$numbers" "${probes[@]}" "${witnesses[@]}"
	contains "$stderr" 'the probe on text is too large for the kernel' 'shorter filter'
}

@test "a module that is loaded during the trace has its names" {
	modprobe -r brd
	gather -p 'ksys_sync $kstack' -p 'alloc_pages $kstack if $comm == "dd"' \
		-- sh -c 'sync; until grep -q ksys_sync trace; do sleep 1; done
			modprobe brd rd_nr=1 rd_size=64; dd if=/dev/zero of=/dev/ram0 bs=4k count=1 oflag=direct'
	contains "$(events '.args[][].symbol')" brd_submit_bio
}

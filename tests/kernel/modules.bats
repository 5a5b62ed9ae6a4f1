#!/usr/bin/env bats
# Modules with DWARF. The calls are those in tests/fixtures/module-calls.c.
# shellcheck disable=SC2016,SC2154 # $retval is xprobe's; helpers.bash sets variables

load ../helpers

calls=$fixtures/module-calls

setup_file() {
	require_guest
	modprobe -r loop brd
	modprobe loop max_part=7 max_loop=1
	modprobe brd max_part=4 rd_nr=1 rd_size=64
}

teardown_file() {
	unload loop brd
}

@test "inlined copies, lines, statics and the kernel's globals are read in modules" {
	# The fifth line of loop_control_ioctl is its call of loop_add.
	trace --kernel -p 'loop_control_remove idx' \
		-m loop -p 'loop_add i max_part pid_max' -p 'loop_add%return $retval' -p 'loop_control_ioctl:5 parm' \
		-m brd -p 'brd_submit_bio max_part rd_size bio->bi_iter.bi_size' \
		-- sh -c "$calls && dd if=/dev/zero of=/dev/ram0 bs=8k count=1 oflag=direct"
	expect "$events" <<-EOF
		loop_control_ioctl_L5  parm=41
		loop_add  i=41 max_part=7 pid_max=$(</proc/sys/kernel/pid_max)
		loop_add__return  \$retval=41
		loop_control_ioctl_L5  parm=41
		loop_add  i=41 max_part=7 pid_max=$(</proc/sys/kernel/pid_max)
		loop_add__return  \$retval=-17
		loop_control_remove  idx=41
		brd_submit_bio  max_part=4 rd_size=64 bi_size=8192
	EOF
}

@test "a header's function has sites in the kernel and in modules, and a module without DWARF is named" {
	run --separate-stderr -0 "$xprobe" --format json -n -p blk_rq_pos
	same "$(jq -r '.module // "kernel"' <<<"$output" | grep -E '^(kernel|loop)$' | uniq | xargs)" 'kernel loop'
	[[ $stderr != *'no DWARF'* ]]

	local folder
	folder=/usr/lib/debug/lib/modules/$(uname -r)/kernel/drivers/block
	run --separate-stderr -0 unshare -m sh -c "mount -t tmpfs none $folder &&
		$xprobe --format json -n --kernel -p blk_rq_pos -m loop -p lo_ioctl"
	same "$(jq -r 'select(.module == "loop") | .event' <<<"$output")" lo_ioctl
	contains "$stderr" 'no DWARF was found for 2 loaded modules (brd, loop)'
}

@test "a module's site outside .text is at the address that kallsyms has, and init code is refused" {
	local cold
	cold=$(awk '$4 == "[loop]" && $3 ~ /\.cold$/ { print $1, $3; exit }' /proc/kallsyms)
	run -0 "$xprobe" -m loop --for 10ms -p "0x${cold% *}" --format json
	run -0 "$xprobe" -m loop -D "${cold#* }+0"
	contains "$output" " loop:${cold#* }+0"
	refused 1 "$xprobe" -m loop -p loop_init
	contains "$stderr" 'init code, which the kernel frees once the module has loaded'
}

@test "a file from another build is refused by path, and passed over for kallsyms by name" {
	local folder
	folder=$(dirname "$(modinfo -n loop)")
	objcopy --dump-section .note.gnu.build-id=note "$folder/brd.ko" /dev/null
	objcopy --update-section .note.gnu.build-id=note "$folder/loop.ko" other.ko
	refused 1 "$xprobe" -m other.ko -p lo_ioctl
	contains "$stderr" 'is not the module loop that is loaded' \
		"$(readelf -n "$folder/loop.ko" | awk '/Build ID/ { print $3 }')"

	unshare -m sh -c "mount --bind other.ko $folder/loop.ko && mount -t tmpfs none /usr/lib/debug/lib &&
		$xprobe -m loop -p 'loop_control_ioctl parm' -o trace -- $calls" 2>stderr
	contains "$(<stderr)" 'loop.ko was not used: it is from another build'
	read_events trace
	same "$events" "$(printf 'loop_control_ioctl  parm=%s\n' 41 41 41)"
}

@test "hidden section addresses are named, with the cure" {
	local earlier
	earlier=$(sysctl -n kernel.kptr_restrict)
	sysctl -q kernel.kptr_restrict=2
	run -1 "$xprobe" -m loop -p lo_ioctl
	sysctl -q kernel.kptr_restrict="$earlier"
	contains "$output" 'hides the addresses of module loop' 'kernel.kptr_restrict=1'
}

@test "a site whose symbol was stripped from the loaded module has a note, and still fires" {
	objcopy --strip-symbol=loop_control_ioctl "$(modinfo -n loop)" stripped.ko
	rmmod loop
	insmod stripped.ko
	run -1 grep -w loop_control_ioctl /proc/kallsyms
	trace -m stripped.ko -p 'loop_control_remove idx' -- "$calls"
	contains "$(<stderr)" 'NOTE: loop_control_ioctl+' 'not in its symbol map'
	same "$events" 'loop_control_remove  idx=41'
}

@test "the kernel puts the definitions of a name that a module has twice on both functions" {
	local tracefs=/sys/kernel/tracing placed expected
	modprobe nfsd
	expected=$(awk '$3 == "nfsd_open" && $4 == "[nfsd]" { print $1 }' /proc/kallsyms | sort)
	(($(wc -l <<<"$expected") >= 2))
	"$xprobe" -m nfsd --no-inlines -D twins:twin=nfsd_open >>$tracefs/kprobe_events
	placed=$(cut -d' ' -f1 /sys/kernel/debug/kprobes/list | sort)
	sed -n 's|^p:\(twins/[^ ]*\) .*|-:\1|p' $tracefs/kprobe_events | sort -u >removals
	cat removals >>$tracefs/kprobe_events
	modprobe -r nfsd
	same "$(comm -12 <(echo "$placed") <(echo "$expected"))" "$expected"
}

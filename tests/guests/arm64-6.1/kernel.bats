#!/usr/bin/env bats
# What is peculiar to arm64's kernel: no _text, patchable entries and signed return addresses.
# shellcheck disable=SC2016,SC2154 # $retval is xprobe's; helpers.bash sets variables

load ../../helpers

@test "definitions count from _stext, and tracefs takes their registers" {
	local base address name list=/sys/kernel/tracing/kprobe_events
	while read -r address _ name; do
		[[ $name != _text ]] || fail 'kallsyms lists _text'
		[[ $name != _stext ]] || base=$address
	done < <(grep -E ' (_s?text|vfs_read)$' /proc/kallsyms)
	read -r address _ < <(grep -m1 ' vfs_read$' /proc/kallsyms)
	"$xprobe" -D 'vfs_read count:u64 a=%lr b=%sp c=%pstate' >defined
	same "$(<defined)" "p:probe/vfs_read _stext+$((0x$address - 0x$base)) count_u64=%x2:u64 a=%x30:x64 b=%sp:x64 c=%pstate:x64"
	cat defined >>$list
	echo '-:probe/vfs_read' >>$list
}

# The entry is two nops, of which the kernel patches the first and keeps the second for ftrace.
@test "probes before and after the patchable entry agree, and a signed return is seen" {
	trace --kernel -p 'first=vfs_write+0 size=$arg3:u64' -p 'third=vfs_write+8 size=%x2:u64' \
		-p 'vfs_write%return $retval' -- dd if=/dev/zero of=/dev/null bs=4321 count=1 status=none
	expect "$events" <<-'EOF'
		first  size=4321
		third  size=4321
		vfs_write__return  $retval=4321
	EOF
}

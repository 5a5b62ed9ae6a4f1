#!/usr/bin/env bats
# -D, with perf as the witness. tests/kernel/definitions.bats gives the lines to a kernel.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers

shop=$fixtures/shop-gcc

# Copies definitions, with each SYMBOL+OFFSET counted from _text instead.
from_text() {
	local head place values
	while read -r head place values; do
		if [[ $place == *+* ]]; then
			place=_text+$((16#$(address_of "${place%+*}") - 16#$(address_of _text) + ${place#*+}))
		fi
		echo "$head $place${values:+ $values}"
	done
}

address_of() {
	[[ -e symbols ]] || nm "$XPROBE_TEST_VMLINUX" >symbols
	awk -v name="$1" '$3 == name { print $1 }' symbols
}

# like_perf OPTION FILE PROBE...
like_perf() {
	local probe
	for probe in "${@:3}"; do
		run -0 "$xprobe" "$1" "$2" -D "$probe"
		same "$(sort <<<"$output")" "$(perf probe "$1" "$2" -D "$probe" | from_text | sort)"
	done
}

@test "a program's lines are perf's, to the letter" {
	like_perf -x "$shop" sell 'sell:9 total' ring_up group:event=sell '_restock amount' \
		'sell item count buyer:string n=count:u8 count:x32' \
		'sell item->next->id item->name:string item->code:string item->sizes[1]'
}

@test "the kernel's lines are perf's, but count from _text" {
	like_perf -k "$XPROBE_TEST_VMLINUX" 'do_sys_open' 'vfs_read:11 count' \
		'vfs_read file->f_inode->i_ino buf:ustring pos[1] generic_ro_fops.read' 'vfs_read buf[1]@user'
}

@test "each kernel function of a repeated name has its own line" {
	local text expected
	text=$(address_of _text)
	expected=$(address_of type_show | while read -r address; do
		echo "p:probe/type_show _text+$((16#$address - 16#$text))"
	done)
	contains "$expected" $'\n'
	same "$("$xprobe" -k "$XPROBE_TEST_VMLINUX" -D type_show | sort)" "$(sort <<<"$expected")"
}

@test "a second probe of one name gets _1, and JSON gives the parts" {
	run -0 "$xprobe" -x "$shop" -D sell -D 'sell count' --format json
	expect "$(jq -r '"\(.type) \(.kind) \(.group) \(.event) \(.site)"' <<<"$output")" <<-EOF
		definition uprobe probe_shop sell sell+0
		definition uprobe probe_shop sell_1 sell+0
	EOF
	same "$(jq -r .definition <<<"$output")" "$("$xprobe" -x "$shop" -D sell -D 'sell count')"
}

@test "what tracefs cannot express is refused by name, and nothing is printed" {
	local row
	for row in 'item->discount|extend its sign' 'item->weight|floating-point' '*item|no structs' \
		'count+1|no arithmetic' '&item->name|no arithmetic' 'item->sizes[count]|no arithmetic' \
		'item->name:string(2)|no length' 'buyer|optimized out'; do
		refused 1 "$xprobe" -x "$shop" -D sell -D "sell:6 v=${row%|*}"
		contains "$stderr" "tracefs cannot read 'v' at sell+" "${row#*|}" '-p'
	done
	for row in count '$duration' '$entry(buyer)'; do
		refused 1 "$xprobe" -x "$shop" -D "sell%return $row"
		contains "$stderr" "keeps nothing from a call's entry"
	done
	refused 1 "$xprobe" -x "$fixtures/entries-gcc" -D spend
	contains "$stderr" 'tracefs has no conditions'
	refused 1 "$xprobe" -x "$shop" -D "sell $(printf 'v%d=count ' {1..129})"
	contains "$stderr" '128 values'
}

@test "\$params leaves out what tracefs cannot read, and says so" {
	run -0 --separate-stderr "$xprobe" -x "$shop" -D 'sell:6 $params'
	matches "$output" ' item=%[a-z0-9]+:x64 count=%[a-z0-9]+:s32$'
	contains "$stderr" "'buyer' is left out" 'optimized out'
}

@test "no path or name can add a word or a line" {
	local name
	for name in 'a b' $'a\n-:probe' 'a#b' $'a\tb' $'voil\xc3\xa0'; do
		cp "$shop" "$name"
		refused 1 "$xprobe" -x "./$name" -D sell
		contains "$stderr" 'tracefs cannot name'
	done
	objcopy --strip-debug --redefine-sym $'sell=sell x=%di\n-:probe/a' "$shop" 9-odd
	run -0 --separate-stderr "$xprobe" -x ./9-odd -D 'sell*'
	matches "$output" '^p:probe_9/sell[a-z_]* /[^ ]*/9-odd:0x[0-9a-f]+$'
}

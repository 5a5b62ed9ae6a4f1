#!/usr/bin/env bats
# bats file_tags=any-kernel
# Tracing a stripped program whose DWARF is on a debuginfod server.
# shellcheck disable=SC2016,SC2154 # $ustack is xprobe's; helpers.bash sets variables

load ../helpers
load ../debuginfod

setup_file() {
	build_served shop shop.c
	build_served libshop.so shop.c -shared -fPIC -Dmain=shop_main
	build_served caller shop-caller.c "$served/libshop.so"
	start_servers "$served/shop"
}

@test "values are read with downloaded DWARF, and the command inherits nothing from the download" {
	"${asking[@]}" -o trace -x "$stripped/shop" -p 'sell count buyer item->id' -- \
		sh -c '"$1" Ada >/dev/null; exec env ls /proc/self/fd' - "$stripped/shop" >descriptors
	read_events trace
	same "$events" 'sell  count=2 buyer="Ada" id=-7'
	same "$(<descriptors)" "$(ls /proc/self/fd)"
}

@test "a running trace asks no server, and names frames with what is in the cache" {
	local trace=(-o stacks --format folded -x "$served/libshop.so" -p 'sell => count() by $ustack'
		-- "$stripped/caller")
	DEBUGINFOD_URLS=$faulty_url/silent "${asking[@]}" "${trace[@]}"
	same "$(requests silent)" 0
	[[ $(<stacks) == *';sell 1' && $(<stacks) != *';visit_shop;'* ]]
	"${asking[@]}" -x "$stripped/caller" -F
	"${asking[@]}" "${trace[@]}"
	contains "$(<stacks)" ';main;visit_shop;shop_main;sell 1'
}

@test "a file in another mount namespace gets downloads, and its DWARF leads to no source of the host" {
	mkdir tree box
	cp "$served/shop.c" tree
	gcc -g -o local "$PWD/tree/shop.c"
	start unshare -m sh -c 'mount -t tmpfs none tree && mount -t tmpfs none box &&
		cp local "$1" box && : >ready && exec sleep 60' - "$stripped/shop"
	eventually test -e ready
	run -0 "${asking[@]}" --target-ns "$started" -x "$PWD/box/shop" -L sell
	contains "$output" 'sales += count;'
	refused 1 "${asking[@]}" --target-ns "$started" -x "$PWD/box/local" -L sell
	contains "$stderr" "cannot find the source file $PWD/tree/shop.c"
	cp tree/shop.c "/proc/$started/root/$PWD/tree"
	rm tree/shop.c
	run -0 "${asking[@]}" --target-ns "$started" -x "$PWD/box/local" -L sell
	contains "$output" 'sales += count;'
}

#!/usr/bin/env bats
# A seeded slice of the comparison that docs/against-gdb.md describes.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

subjects=$checkout/build/subjects
lua=("$subjects/lua-gcc" "$checkout/tools/workloads/tour.lua")

setup_file() {
	"$checkout/tools/build-subjects" lua-gcc zlib-clang
}

# agrees POINTS PROGRAM [ARG]...: at that many functions, lines and addresses.
agrees() {
	local points=$1
	# gdb is slow under emulation.
	if in_guest; then points=$((points / 5)); fi
	run -0 "$checkout/tools/compare-gdb" --xprobe "$xprobe" --seed 1 --functions "$points" \
		--lines $((2 * points)) --addresses "$points" "${@:2}"
	matches "${lines[-1]}" '^([0-9]+) values agree, 0 differ, 0 sites are miscounted, ([0-9]+)\.'
	((BASH_REMATCH[1] >= 10 * points)) || fail "too few values were compared"
	((BASH_REMATCH[2] >= 95)) || fail "too few values were read"
}

# compare_with_fault SED_SCRIPT: compares an xprobe whose trace is edited by the script.
compare_with_fault() {
	cat >faulty <<-EOF
		#!/bin/bash
		${xprobe@Q} "\$@" || exit
		while ((\$#)) && [[ \$1 != -o ]]; do shift; done
		if ((\$#)); then edited=\$(sed -E ${1@Q} "\$2") && echo "\$edited" >"\$2"; fi
	EOF
	chmod +x faulty
	run -1 "$checkout/tools/compare-gdb" --xprobe "$PWD/faulty" --functions 20 --lines 20 \
		--addresses 0 "${lua[@]}"
}

@test "Lua, built by gcc, has the values that gdb sees" {
	agrees 250 "${lua[@]}"
}

@test "zlib, built by clang, has the values that gdb sees" {
	agrees 100 "$subjects/zlib-clang" "$BATS_TEST_TMPDIR/example.gz"
}

@test "the comparison notices a wrong value" {
	compare_with_fault 's/"L":"0x5/"L":"0x4/'
	matches "$output" 'DIFFERS: [^'$'\n'']*: L is [0-9]+ in gdb, [0-9]+ in xprobe'
}

@test "the comparison notices a missed hit" {
	compare_with_fault '/"event":"p[0-9]*[05]"/d'
	contains "$output" MISCOUNTED:
}

#!/usr/bin/env bats
# The searches that skip units lose none, compared with a walk through all the DWARF.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

@test "every name, file and function address in every build of the fixture" {
	local build
	choose_builds
	for build in "${builds[@]}"; do
		run -0 "$fixtures/check_units" "$build/values" 100000
		matches "$output" '^functions=[1-9].* files=[1-9].* addresses=[1-9]'
		if [[ $build == *-lto ]]; then matches "$output" 'elsewhere=[1-9]'; fi
	done
}

@test "a seeded sample of the kernel's, with short, tail-merged and inlined names" {
	run -0 "$fixtures/check_units" "$XPROBE_TEST_VMLINUX" 30
	matches "$output" '^functions=30 inlined=30 short=30 tails=30 text=30 .* others=30 files=30 addresses=[0-9]{5}'
}

@test "a seeded sample of xprobe's own, rebuilt with LTO, dwz and 64-bit offsets" {
	local build sources=("$checkout"/src/spec/*.c)
	for build in 'gcc -flto' 'gcc -gdwarf64' 'gcc -gdwarf-3' 'clang -flto -fuse-ld=lld' gcc; do
		$build -O2 -g -D_GNU_SOURCE -iquote "$checkout/src" -shared -fPIC -o library "${sources[@]}"
		run -0 "$fixtures/check_units" library 100
		matches "$output" '^functions=[1-9][0-9]+ inlined=[1-9]'
	done
	cp library twin
	dwz -m shared.debug library twin
	run -0 "$fixtures/check_units" library 1000
	matches "$output" 'elsewhere=[1-9]'
}

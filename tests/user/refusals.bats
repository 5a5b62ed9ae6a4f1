#!/usr/bin/env bats
# A trace that is refused starts no command and spoils no file. tests/offline checks the wording.
# shellcheck disable=SC2154 # helpers.bash sets variables
# bats file_tags=any-kernel

load ../helpers

@test "a bad probe starts nothing, even after a good one" {
	refused_untouched 2 "$xprobe" -x "$values" -p visit -p 'visit node->' "${witnesses[@]}"
	contains "$stderr" 'syntax error'
	refused_untouched 1 "$xprobe" -x "$values" -p visit -p vist "${witnesses[@]}"
	contains "$stderr" "did you mean 'visit'?"
	refused_untouched 1 "$xprobe" -x "$values" -p visit -p 'visit nod' "${witnesses[@]}"
	contains "$stderr" "did you mean 'node'?"
	refused_untouched 1 "$xprobe" -x "$values" -p visit -p 'visit node->nmae' "${witnesses[@]}"
	contains "$stderr" "did you mean 'name'?"
}

@test "a bad file starts nothing" {
	echo 'plain text' >text
	refused_untouched 1 "$xprobe" -x ./missing -p hit "${witnesses[@]}"
	contains "$stderr" ./missing
	refused_untouched 1 "$xprobe" -x ./text -p hit "${witnesses[@]}"
	contains "$stderr" 'not an ELF file'
	refused_untouched 1 "$xprobe" -x "$fixtures/no-dwarf" -p 'hit number' "${witnesses[@]}"
	contains "$stderr" 'has no DWARF'
}

@test "a buffer too small for one event starts nothing" {
	refused_untouched 1 "$xprobe" --buffer-size 4K --max-string 32K -x "$fixtures/flood" -p 'hit word' "${witnesses[@]}"
	contains "$stderr" --buffer-size
}

@test "an output file that cannot be made starts nothing" {
	refused 1 "$xprobe" -o missing/trace -x "$fixtures/flood" -p hit -- touch started
	contains "$stderr" 'cannot write to missing/trace' 'a folder that exists'
	[ ! -e started ]
}

@test "a command that cannot be run is explained" {
	: >data
	refused_untouched 1 "$xprobe" -o kept -x "$fixtures/flood" -p hit -- no-such-command
	contains "$stderr" "command 'no-such-command' not found"
	refused_untouched 1 "$xprobe" -o kept -x "$fixtures/flood" -p hit -- ./data
	contains "$stderr" 'cannot run ./data' 'chmod +x'
}

@test "root without capabilities is told what it lacks" {
	refused_untouched 1 setpriv --bounding-set -all --inh-caps -all \
		"$xprobe" -x "$fixtures/flood" -p hit "${witnesses[@]}"
	contains "$stderr" 'lacks the privileges' CAP_SYS_ADMIN
}

# bats test_tags=any-kernel
@test "a source line in a COMMAND without DWARF is blamed on that, and not on the kernel" {
	refused 1 "$xprobe" -p 'parse.c:24' -- "$fixtures/no-dwarf"
	matches "$stderr" "^xprobe: no source file 'parse.c' in $fixtures/no-dwarf"
	contains "$stderr" 'compile it with -g'
}

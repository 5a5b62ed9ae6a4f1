#!/usr/bin/env bats
# What an ordinary user can do, and is told.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

# The checkout may be closed to other users.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	chmod 777 .
	cp "$xprobe" "$fixtures/flood" .
	chmod 755 xprobe flood
}

@test "-n needs no privileges" {
	run -0 unprivileged ./xprobe -n -x ./flood -p 'hit number'
	matches "$output" 'number +int +%di'
}

@test "-L, -V, -F and -D need no privileges, nor leave to run the file" {
	cp "$checkout/tests/fixtures/flood.c" .
	chmod 444 flood flood.c
	run -0 unprivileged ./xprobe -x ./flood -L hit -s .
	matches "$output" ' 0  .*hit\(int number'
	run -0 unprivileged ./xprobe -x ./flood -V hit
	contains "$output" $'\tint\tnumber'
	run -0 unprivileged ./xprobe -x ./flood -F 'h*'
	same "$output" hit
	run -0 unprivileged ./xprobe -x ./flood -D 'hit number'
	contains "$output" 'p:probe_flood/hit ' ' number=%di:s32'
}

@test "tracing asks for sudo, and starts nothing" {
	refused_untouched 1 unprivileged ./xprobe -x ./flood -p 'hit number' "${witnesses[@]}"
	contains "$stderr" 'tracing needs root privileges' sudo
}

@test "--check fails, and says what to mend" {
	run -1 unprivileged ./xprobe --check
	matches "$output" '^privileges +no +tracing needs root'
	contains "$output" sudo uprobes kprobes 'kernel DWARF'
}

@test "a file that the user may not read is explained" {
	chmod 0 flood
	refused 1 unprivileged ./xprobe -n -x ./flood -p hit
	contains "$stderr" 'cannot open ./flood: permission denied' 'a user who may read it'
}

#!/usr/bin/env bats
# Files that are made to hang xprobe, to lead it to other files, or to fill its memory.
# shellcheck disable=SC2016,SC2154 # the helpers set variables

load ../helpers
load ../files

@test "DWARF that is compressed beyond belief is refused before it is unpacked" {
	truncate -s 80M zeros
	objcopy --add-section .debug_padding=zeros "$values" large
	objcopy --compress-debug-sections=zstd large app
	is_refused -x app -- 'would grow to 80 MB' --decompress-debug-sections
}

@test "a side file may not link to a further one" {
	mkfifo pipe
	printf '%s\0%s' "$PWD/pipe" 01234567890123456789 >altlink
	cp "$values" app
	cp "$values" twin
	dwz -m common.debug -M common.debug app twin
	objcopy --add-section .gnu_debugaltlink=altlink common.debug
	is_refused -x app -- 'common.debug was not used: it links to yet another file'
	build_values app obj gcc -O2 -gsplit-dwarf
	objcopy --add-section .gnu_debugaltlink=altlink obj/main.dwo
	is_refused -x app -- 'main.dwo was not used: it links to yet another file'
}

@test "a pipe in the place of a .dwp package is not opened" {
	build_values app obj gcc -O2 -gsplit-dwarf
	mkfifo app.dwp
	timeout "$patience" "$xprobe" -n -x app -p recurse
}

@test "a pipe is not opened for a .dwo file whose name is not among the strings" {
	echo 'int main(int count, char **words) { return count; }' >main.c
	gcc -g -gsplit-dwarf -S -dA main.c
	# DW_AT_dwo_name becomes a DW_FORM_string of the same size.
	sed -i -E -e '/\(DW_AT_dwo_name\)/{n;s/0xe\b/0x8/}' \
		-e 's/\.long.*# DW_AT_dwo_name: .*/.string "dwo"/' main.s
	gcc -c main.s
	objcopy --extract-dwo main.o dwo
	objcopy --strip-dwo main.o
	gcc -o app main.o
	"$xprobe" -n -x app -p 'main count'
	mkdir elsewhere
	mv dwo elsewhere
	mkfifo dwo
	refused 1 timeout "$patience" "$xprobe" -n -x app -p 'main count' --debug-dir elsewhere
	contains "$stderr" 'cannot join'
}

@test "a source in /proc is not read" {
	printf '#line 1 "/proc/self/status"\nint main(void) { return 0; }\n' >main.c
	gcc -g -o app main.c
	refused 1 "$xprobe" -x ./app -L main
	contains "$stderr" '/proc/self/status has changed'
}

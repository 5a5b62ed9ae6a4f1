#!/usr/bin/env bats
# Bad probes and bad files: one message, with the cure and the right status.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers

# bad_probe STATUS PROBE CARET PART...: CARET is the line that belongs under PROBE.
bad_probe() {
	refused "$1" "$xprobe" -n -x "$values" -p "$2"
	contains "$stderr"$'\n' $'\n'"  $2"$'\n'"  $3"$'\n' "${@:4}"
}

# bad_file FILE PART...
bad_file() {
	refused 1 timeout "$patience" "$xprobe" -n -x "$1" -p 'visit node'
	contains "$stderr" "${@:2}"
}

@test "a syntax error has a caret and status 2" {
	bad_probe 2 'visit node->' \
		'            ^' 'syntax error' member
	bad_probe 2 'visit node->scores[1' \
		'                    ^' 'syntax error' "']'"
	bad_probe 2 'visit(node)' \
		'     ^' 'syntax error' 'a space'
	bad_probe 2 'visit node,index' \
		'          ^' 'syntax error'
	bad_probe 2 'visit index:' \
		'            ^' 'syntax error' 'a type'
	bad_probe 2 '' '^' 'syntax error' 'the name of a function'
}

@test "a syntax error is reported before any file is opened or privilege needed" {
	refused_untouched 2 "$xprobe" -x ./missing -p 'visit node->' "${witnesses[@]}"
	contains "$stderr" 'syntax error'
}

@test "an unknown type or built-in gets a suggestion" {
	bad_probe 2 'visit node:strnig' \
		'           ^~~~~~' "did you mean 'string'?"
	bad_probe 2 'visit $parms' \
		'      ^~~~~~' "did you mean '\$params'?"
}

@test "two values cannot be given one name" {
	bad_probe 2 'visit a=node a=index' \
		'             ^' "two values are named 'a'"
}

@test "an unknown function gets a suggestion, even one that is only inlined" {
	bad_probe 1 'take_singed a' \
		'^~~~~~~~~~~' "no function 'take_singed' in $values" "did you mean 'take_signed'?"
	bad_probe 1 'name=outter' \
		'     ^~~~~~' "did you mean 'outer'?"
	bad_probe 1 'zzzzzzzz' \
		'^~~~~~~~' 'check the spelling'
	[[ $stderr != *'did you mean'* ]]
}

@test "an unknown variable gets a suggestion and the readable ones" {
	local line
	line=$(grep -n 'void visit(' "$checkout/tests/fixtures/values/members.c")
	refused 1 "$xprobe" -n -x "$values" -p 'visit node indx'
	expect "$stderr" <<-EOF
		xprobe: no variable 'indx' at visit (tests/fixtures/values/members.c:${line%%:*})
		  visit node indx
		             ^~~~
		  did you mean 'index'? Readable here: node, index
	EOF
}

@test "an unknown member gets a suggestion and the members, anonymous ones' included" {
	bad_probe 1 'visit node->next->nmae' \
		'                  ^~~~' "no member 'nmae' in struct node" "did you mean 'name'?"
	bad_probe 1 'take_layouts variant->hihg' \
		'                      ^~~~' "did you mean 'high'? Members: kind, word, low, high"
}

@test "an operator that does not fit its operand is explained" {
	bad_probe 1 'visit node.id' \
		'      ^~~~' "did you mean 'node->id'?"
	bad_probe 1 'visit node->at->x' \
		'      ^~~~~~~~' "did you mean 'node->at.x'?"
	bad_probe 1 'visit *index' \
		'       ^~~~~' "type 'int'" 'a pointer or an array'
	bad_probe 1 'visit node->scores[3]' \
		'                   ^' '0 to 2'
	bad_probe 1 'take_bits &flags->delta' \
		'           ^~~~~~~~~~~~' bitfield
	bad_probe 1 'visit index:string' \
		'            ^~~~~~' 'a pointer or an array'
}

@test "the caret counts characters, not bytes" {
	bad_probe 1 'visit żółć=indx' \
		'           ^~~~' "did you mean 'index'?"
}

@test "a function that only a library has gets the -x to add" {
	refused 1 "$xprobe" -n -p shared_entry -- "$fixtures/loader"
	matches "$stderr" 'add -x /[^ ]*/libshared.so'
}

@test "a missing file" {
	bad_file ./missing 'cannot open ./missing: no such file' 'check the path'
	bad_file no-such-program "no such file 'no-such-program', here or on PATH"
	refused 1 "$xprobe" -n -k ./missing -p vfs_read
	contains "$stderr" 'cannot open ./missing' 'check the path'
}

@test "a file that is not ELF" {
	echo 'plain text' >text
	: >empty
	printf '#!/bin/sh\n' >script
	mkdir folder
	mkfifo pipe
	bad_file ./text './text is not an ELF file' 'name a compiled program'
	bad_file ./empty './empty is not an ELF file'
	bad_file ./script './script is not an ELF file' 'it is a script'
	bad_file ./folder 'not a regular file'
	bad_file ./pipe 'not a regular file'
}

@test "an ELF file that cannot be traced" {
	head -c 3000 "$values" >short
	bad_file ./short 'damaged or cut short'
	bad_file "${values%/*}/members.o" 'an unlinked object file'
	bad_file "$fixtures/builds/gcc-O2-debuglink/values.debug" 'holds no code'

	# e_machine becomes EM_RISCV.
	cp "$values" foreign
	printf '\363' | dd of=foreign bs=1 seek=18 conv=notrunc status=none
	bad_file ./foreign 'another architecture'
}

@test "a kernel and a program given to each other's option" {
	bad_file "$XPROBE_TEST_VMLINUX" 'is a kernel' -k
	refused 1 "$xprobe" -n -k "$values" -p visit
	contains "$stderr" 'is not a Linux kernel' -x
}

@test "a file without DWARF says how to get some" {
	objcopy --strip-debug "$values" symbols-only
	objcopy --strip-all "$values" stripped
	bad_file ./symbols-only 'has no DWARF' 'compile it with -g' dbgsym
	bad_file ./stripped 'has no DWARF' 'compile it with -g'
	refused 1 "$xprobe" -n -x ./symbols-only -p 'visit $params'
	contains "$stderr" 'has no DWARF'
}

@test "a debug file from another build is not used" {
	cp "$fixtures/builds/gcc-O2-debuglink/values" .
	objcopy --only-keep-debug "$fixtures/builds/gcc-O0-pie/values" values.debug
	bad_file ./values 'values.debug was not used: it is from another build'
}

@test "a missing .dwo file is named" {
	gcc -g -gsplit-dwarf -c "$checkout/tests/fixtures/flood.c"
	gcc -o flood flood.o
	rm flood.dwo
	refused 1 "$xprobe" -n -x ./flood -p 'hit number'
	contains "$stderr" 'flood.dwo, which is missing'
}

@test "an AVX instruction that the kernel would take for a branch is stepped over or refused" {
	matches "$(objdump --disassemble=starts_with_avx "$fixtures/hazards")" $'>:\n[^\n]*c5 f9 7e c0'
	run -0 "$xprobe" -n -x "$fixtures/hazards" -p 'starts_with_avx %ax %di'
	matches "$output" $'starts_with_avx\\+4[^\n]*\n +%ax[^\n]*<optimized out>\n +%di[^\n]* %di$'
	refused 1 "$xprobe" -n -x "$fixtures/hazards" -p starts_with_avx+0
	contains "$stderr" "cannot probe 'starts_with_avx+0'" AVX 'an instruction before or after it'
}

@test "a refused dry run leaves its output file alone" {
	refused_untouched 1 "$xprobe" -n -x "$values" -p visit -p 'visit nod' "${witnesses[@]}"
}

@test "-o does not overwrite the debug file" {
	cp "$fixtures"/builds/gcc-O2-debuglink/values{,.debug} .
	refused 1 "$xprobe" -n -x ./values -p visit -o values.debug
	contains "$stderr" 'would overwrite'
	cmp "$fixtures/builds/gcc-O2-debuglink/values.debug" values.debug
}

@test "DWARF without parameters is not taken for a function that has none" {
	# shellcheck disable=SC2016 # $params is xprobe's
	refused 1 "$xprobe" -n -x "$fixtures/lines-only" -p 'hit $params'
	contains "$stderr" "no DWARF for 'hit'" -g1
}

@test "-o does not overwrite the traced file" {
	cp "$values" program
	ln -s program alias
	refused 1 "$xprobe" -n -x ./program -p visit -o alias
	contains "$stderr" 'would overwrite'
	cmp "$values" program
}

#!/usr/bin/env bats
# :TYPE, and how declared types are shown. The values are those in tests/fixtures/expressions/types.c.
# shellcheck disable=SC2016,SC2154 # $vars is xprobe's; helpers.bash sets variables

load ../helpers
load ../expressions

@test "string(LEN) ends at a NUL or at LEN, and bytes(LEN) only at LEN" {
	with_and_without_dwarf --max-string 8 -p 'sent s=$arg1:string($arg2:s32) b=$arg1:bytes($arg2:s32)' <<-'EOF'
		sent  s="hello" b=x"68656c6c6f"
		sent  s="ab" b=x"6162006364ff"
		sent  s="" b=x""
		sent  s=<negative length> b=<negative length>
		sent  s="" b=x""
		sent  s=<null pointer> b=<null pointer>
		sent  s="exactly8" b=x"65786163746c7938"
		sent  s="one past"... b=x"6f6e652070617374"...
		sent  s="far past"... b=x"6661722070617374"...
		sent  s="zzz" b=x"7a7a7a"
		sent  s=<bad address> b=<bad address>
		sent  s="untouch" b=x"756e746f756368"
	EOF
}

@test "JSON gives bytes as a hex string, and a set of flags as a number" {
	trace --format json --max-string 4 -c 4 -p 'sent buffer:bytes(length-1)' -- "$expressions/gcc-O2"
	expect "$(python3 "$checkout/tests/lib/check_records.py" trace)" <<-'EOF'
		sent sent {"buffer": "68656c6c"}
		sent sent {"buffer": "61620063"} {"buffer": "truncated"}
		sent sent {"buffer": null} {"buffer": "negative length"}
		sent sent {"buffer": null} {"buffer": "negative length"}
	EOF
	trace --format json -c 2 -p 'opened access' -- "$expressions/gcc-O2"
	expect "$(python3 "$checkout/tests/lib/check_records.py" trace)" <<-'EOF'
		opened opened {"access": "WRITE"}
		opened opened {"access": 3}
	EOF
}

@test "TYPE[N] reads N elements from a pointer, an array or a struct" {
	in_each_compiler \
		-p 'arrays a=numbers:s32[3] b=numbers:x[2] c=numbers+3:char[4] d=words:string[3] e=words:string(2)[2] f=rows:string[2]' \
		-p 'members=arrays a=all->either:u16[2] b=all->either:bytes c=all->label:string(3) d=all->label:bytes e=numbers:b4@4/8[1]' <<-'EOF'
		arrays  a={1, -2, 3} b={0x1, 0xfffffffe} c={'D', 'C', 'B', 'A'} d={"one", "two", <null pointer>} e={"on", "tw"} f={"full", "cd"}
		members  a={1, 2} b=x"01000200" c="lab" d=x"6c6162656c00" e={0}
	EOF
}

@test "a whole struct has the members and values that gdb prints" {
	local printed
	printed=$(gdb -nx -batch -ex 'print call_types::all' "$expressions/gcc-O0")
	printed=${printed#'$1 = '}
	in_each_compiler -p 'arrays *all' <<<"arrays  *all=${printed// = /=}"
}

@test "flags are named, and a long double keeps all its digits" {
	in_each_compiler -p 'opened access' -p 'extended *number' <<-'EOF'
		opened  access=WRITE
		opened  access=(READ | WRITE)
		opened  access=(APPEND | unknown: 0x10)
		opened  access=0
		opened  access=32
		extended  *number=0.1
		extended  *number=-1.0000000000000000001
		extended  *number=1e+4000
		extended  *number=0
		extended  *number=-Infinity
		extended  *number=NaN
	EOF
}

@test "a character array is text in a register too" {
	in_each_compiler --max-string 7 -p 'by_value name two=name.text:string(2) raw=name:bytes(4)' <<-'EOF'
		by_value  name={text="abc"} two="ab" raw=x"61626300"
		by_value  name={text="all ful"...} two="al" raw=x"616c6c20"
	EOF
}

@test "several strings of 32K fit in one event" {
	local a b c
	a=$(repeated 32767 a) b=$(repeated 32768 b) c=$(repeated 32768 c)
	trace --max-string 32K -p 'long_texts a b c part=c:string(length) raw=b:bytes(length+1)' -- "$expressions/gcc-O2"
	[[ $events == "long_texts  a=\"$a\" b=\"$b\" c=\"$c\"... part=\"$c\" raw=x\"$(repeated 32768 62)\"..." ]]
}

@test "\$vars marks a variable that is too large, and leaves out one that is hidden" {
	local line
	line=$(grep -n 'the crowded line' "$checkout/tests/fixtures/expressions/types.c")
	trace -p "e=types.c:${line%%:*} \$vars" -- "$expressions/gcc-O0"
	same "$events" 'e  before=4 huge=<too large> shadowed=2 after=3'
}

@test "short strings take little of the buffer, however high the limit is" {
	# Each event could take 96K, so that 42 of them would fill the buffer.
	trace --max-string 32K --buffer-size 4M -p 'hit a=word b=word c=word' -- "$fixtures/flood" 3000
	same "$(wc -l <<<"$events")" 3000
}

@test "the elements before the end of a mapping are read, and untouched pages are paged in" {
	in_each_compiler -p 'cut_short numbers:x32[3]' <<-'EOF'
		cut_short  numbers={0x7a7a7a7a, 0x7a7a7a7a, <bad address>}
		cut_short  numbers={<null pointer>, <null pointer>, <null pointer>}
		cut_short  numbers={0x61616161, 0x62626262, 0x63636363}
	EOF
}

@test "a variable that is too large for a list is read whole by its name" {
	local line
	line=$(grep -n 'the crowded line' "$checkout/tests/fixtures/expressions/types.c")
	trace --format json -p "types.c:${line%%:*} huge" -- "$expressions/gcc-O2"
	same "$(jq -c '.args.huge.cells | values | flatten | [length, .[0], .[-1], add]' trace)" '[1600,1,2,3]'
}

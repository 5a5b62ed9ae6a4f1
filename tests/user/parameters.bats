#!/usr/bin/env bats
# Parameters, in every build of tests/fixtures/values. The values are those in parameters.c.
# shellcheck disable=SC2016 # $params is xprobe's
# bats file_tags=any-kernel

load ../helpers

@test "integers keep their width and sign" {
	in_every_build -p 'take_signed a b c d' -p 'take_unsigned $params' -p 'take_wide $params' \
		-p 'take_named $params' <<-'EOF'
		take_signed  a=-128 b=-32768 c=-2147483648 d=-9223372036854775808
		take_signed  a=127 b=32767 c=2147483647 d=9223372036854775807
		take_signed  a=-1 b=-1 c=-1 d=-1
		take_unsigned  a=255 b=65535 c=4294967295 d=18446744073709551615
		take_unsigned  a=0 b=0 c=0 d=0
		take_wide  s=-1267650600228229401496703205376 u=340282366920938463463374607431768211455 after=7
		take_wide  s=-1 u=18446744073709551616 after=8
		take_named  flag=true colour=GREEN
		take_named  flag=false colour=INVISIBLE
		take_named  flag=true colour=3
	EOF
}

@test "a type after a value converts it as C would" {
	in_every_build \
		-p 'u=take_casts a=minus:u8 b=minus:u16 c=minus:u32 d=minus:u64 e=minus:u' \
		-p 's=take_casts a=big:s8 b=big:s16 c=big:s32 d=big:s64 e=minus:s64 f=big:s' \
		-p 'x=take_casts a=big:x8 b=big:x16 c=big:x32 d=big:x64 e=minus:x' \
		-p 'text=take_casts a=letter:char b=letter:u8 c=text:string d=text:ustring' <<-'EOF'
		u  a=254 b=65534 c=4294967294 d=18446744073709551614 e=4294967294
		s  a=-120 b=30600 c=1432778632 d=1234605616436508552 e=-2 f=1234605616436508552
		x  a=0x88 b=0x7788 c=0x55667788 d=0x1122334455667788 e=0xfffffffe
		text  a='q' b=113 c="untyped" d="untyped"
	EOF
}

@test "parameters on the stack, after floats and after a hidden one do not shift" {
	in_every_build -p 'take_nine $params' -p 'take_floats count total' -p 'take_floats $params' \
		-p 'return_large $params' -p 'variadic $params' <<-'EOF'
		take_nine  a=1 b=2 c=3 d=4 e=5 f=6 g=-7 h=8 i="ninth"
		take_floats  count=42 total=-43
		take_floats_1  ratio=@(1.5|<in a float register>) count=42 scale=@(0.25|<in a float register>) total=-43
		return_large  seed=100 step=11
		variadic  count=1 format="%d"
	EOF
}

@test "structs passed by value are put together from registers and the stack" {
	in_every_build -p 'take_small $params small.high pair.second' -p 'take_large $params large.c' \
		-p 'take_spilled e pair after' -p 'take_mixed mixed.count after' <<-'EOF'
		take_small  small={whole=3, low=-1, high=-2} pair={first=4, second=-5} after=6 high=-2 second=-5
		take_large  before=1 large={a=2, b=3, c=4, d=5} after=6 c=4
		take_spilled  e=5 pair={first=6, second=7} after=8
		take_mixed  count=9 after=10
	EOF
}

@test "a parameter has the caller's value, wherever the function will keep it" {
	in_every_build -p 'address_taken $params' -p 'in_register $params' -p 'changes_first $params' \
		-p 'realigned $params' <<-'EOF'
		address_taken  number=31 other=-32
		in_register  number=33 text="kept"
		changes_first  number=20 text="whole"
		realigned  number=61 other=62
	EOF
}

@test "in another calling convention, or with wrong DWARF, a value is right or marked, never wrong" {
	local marked='<not stored yet>|<optimized out>|<unsupported location>'
	in_every_build -p 'misdescribed $params' -p 'windows_call $params' <<-EOF
		misdescribed  s=@(5|$marked) u=@(6|$marked) after=@(7|$marked)
		windows_call  a=@(51|$marked) b=@(52|$marked) c=@(53|$marked) d=@(54|$marked) e=@(55|$marked)
	EOF
}

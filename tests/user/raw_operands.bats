#!/usr/bin/env bats
# tracefs's operands. The values are those in tests/fixtures/expressions/raw.c.
# shellcheck disable=SC2016,SC2154 # $arg1 is xprobe's; helpers.bash sets variables
# bats file_tags=any-kernel

load ../helpers
load ../expressions

@test "registers, arguments by number and the stack" {
	with_and_without_dwarf \
		-p 'registers=eight %di %rsi:s32 %esi %dx:string %r8:u8 \42:s32 \-1' \
		-p 'arguments=eight $arg1 $arg2:s32 $arg3:string $arg6:u $arg7:u $arg8:s32' \
		-p 'stack=eight $stack1:u $stack2:s32 +8($stack):u $stack==%sp $stack0==+0(%sp)' \
		-p 'computed=eight $arg2:s32<0 $arg4+$arg5 (int)$arg2*3 (($arg4 & 7) > 3) ((char *)$arg3)[1]:char' <<-'EOF'
		registers  %di=0x1 %rsi=-2 %esi=0xfffffffe %dx="three" %r8=5 \42=42 \-1=0xffffffffffffffff
		arguments  $arg1=0x1 $arg2=-2 $arg3="three" $arg6=6 $arg7=7 $arg8=-8
		stack  $stack1=7 $stack2=-8 +8($stack)=7 $stack==%sp=1 $stack0==+0(%sp)=1
		computed  $arg2:s32<0=1 $arg4+$arg5=0x9 (int)$arg2*3=-6 (($arg4 & 7) > 3)=1 ((char *)$arg3)[1]='h'
	EOF
}

@test "memory is read at the size of its type, and a string or an array is at the address" {
	with_and_without_dwarf \
		-p 'receive +0(%di):string +8(%di):u32 -4(%si):s16 +14(%di):b8@4/16 +u0($arg1):char +0x8(+32(%di)):u32' \
		-p 'arrays=receive a=+16(%di):string[2] b=+0(+16(%di)):string c=+8(%di):x16[2] d=+0(%di):bytes(3) e=+0(%di):string(2)' \
		-p 'edge=receive a=+0(%dx):s32 b=+0(%dx) c=(int)+0(%dx) d=@0x70000ffc:s32 e=+0(+32(+32(%di)))' <<-'EOF'
		receive  +0(%di)="first" +8(%di)=4294967280 -4(%si)=-3 +14(%di)=171 +u0($arg1)='f' +0x8(+32(%di))=2
		arrays  a={"ann", "bob"} b="ann" c={0xfff0, 0xffff} d=x"666972" e="fi"
		edge  a=-44 b=<bad address> c=-44 d=-44 e=<null pointer>
	EOF
}

@test "a symbol is the memory at its address, wherever the program is loaded" {
	with_and_without_dwarf -p 'eight @counters:s32 @counters+4:s32 all=@counters:s32[3] @banner:string @banner+3:string %ip==&@eight' <<-'EOF'
		eight  @counters=7 @counters+4=-8 all={7, -8, 9} @banner="hello" @banner+3="lo" %ip==&@eight=1
	EOF
}

@test "an argument has one number in inlined copies, in clones and out of line" {
	in_each_compiler -p 'also_inlined $arg1:s32 $arg2:string' -p 'cloned $arg2:s32' <<-'EOF'
		also_inlined  $arg1=-1 $arg2="called"
		also_inlined  $arg1=-2 $arg2="inlined"
		cloned  $arg2=60
		cloned  $arg2=70
	EOF
}

@test "without DWARF a clone's arguments are marked, unless the probe names the clone" {
	local clone
	clone=$(nm "$expressions/no-dwarf" | grep -o 'cloned\..*')
	trace -p 'cloned $arg1:s32' -p "own=$clone \$arg1:s32" -- "$expressions/no-dwarf"
	expect "$events" <<-'EOF'
		cloned  $arg1=<optimized out>
		own  $arg1=60
		cloned  $arg1=<optimized out>
		own  $arg1=70
	EOF
}

@test "a probe that names a register stays at the entry" {
	trace -p 'with_float ratio' -p 'raw=with_float ratio $arg1:s32' -- "$expressions/gcc-O0"
	expect "$events" <<-'EOF'
		raw  ratio=<in a float register> $arg1=6
		with_float  ratio=0.5
	EOF
}

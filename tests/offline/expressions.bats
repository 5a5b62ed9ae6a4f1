#!/usr/bin/env bats
# Expressions that are refused once their types are known, and what -n says of those that are not.
# shellcheck disable=SC2016,SC2154 # $arg1 is xprobe's; helpers.bash sets variables

load ../helpers
load ../expressions

# bad_value PROBE PART...
bad_value() {
	refused 1 "$xprobe" -n -x "$expressions/${build:-gcc-O2}" -p "$1"
	contains "$stderr" "${@:2}"
}

@test "an operator refuses what it cannot compute with" {
	bad_value 'pointers conn->load*2' "'conn->load' has type 'double'" 'no floating-point'
	bad_value 'pointers (int)conn->load' 'no floating-point'
	bad_value 'numbers (double)big' 'no floating-point'
	bad_value 'pointers *conn+1' 'it is not a number'
	bad_value 'pointers data&7' '(u64)data'
	bad_value 'pointers start+end' 'this operator does not apply'
	bad_value 'pointers 1-start' 'this operator does not apply'
	bad_value 'pointers start-conn' 'different sizes'
	bad_value 'pointers start[end]' 'cannot be an index'
	bad_value 'pointers conn->ports[1+2]' 'index 3 is outside' '0 to 2'
	bad_value 'pointers sizeof(conn->small)' 'size is not known'
	bad_value 'numbers &(big+1)' 'has no address'
}

@test "a string is not compared with a number" {
	bad_value 'pointers conn->peer:string==0' 'cannot be compared with a string'
	bad_value 'pointers (conn->peer:string)+1' 'can only be printed'
}

@test "a cast needs a type that is known, and known in one way" {
	bad_value 'pointers ((struct con *)data)->fd' "no type 'struct con'"
	bad_value 'pointers ((conn *)data)->fd' "did you mean 'struct conn'?"
	bad_value 'pointers (struct conn)data' 'nothing can be cast' '*(struct conn *)'
	bad_value 'pointers data->fd' '((struct NAME *)data)->fd'
	bad_value 'eight (shared_name)a' 'in different ways'
	bad_value 'eight *(struct shared_tag *)a' 'in different ways'
	build=no-dwarf bad_value 'eight (conn_t *)$arg1' 'has no DWARF' "'conn_t'"
}

@test "what has no type asks for one before its sign can matter" {
	bad_value 'eight $arg2<0' "'\$arg2' has no type" '$arg2:s32'
	bad_value 'eight 5>=%si+1' "'%si+1' has no type"
	bad_value 'eight $arg2==-2' 'has no type'
	bad_value 'eight *$arg3' '+0($arg3)'
	bad_value 'eight $arg3->x' '((struct NAME *)$arg3)->x'
}

@test "an operand of tracefs that cannot be read is refused" {
	bad_value 'eight %dii' "no register '%dii'" "did you mean 'di'?"
	bad_value 'eight @countres' countres
	build=gcc-O0 bad_value 'eight:3 $arg1' 'known only where a function is entered'
	build=gcc-O0 bad_value 'eight+1 $arg1' 'known only where a function is entered'
}

@test "a length or a count needs something to read" {
	bad_value 'sent buffer:bytes' 'give a length'
	bad_value 'sent buffer:string(buffer)' 'cannot be a length'
	bad_value 'sent length:u8[4]' 'a pointer or an array'
	bad_value 'sent buffer:bytes(lenght)' "did you mean 'length'?"
}

@test "too many values at a site are refused" {
	bad_value "arrays $(printf 'a%d=words:string[64] ' {1..8})" 'more than 512 separate reads'
	bad_value "crowded:8 $(printf 'a%d=huge ' {1..5})" 'more than 8192 values'
}

@test "a list of variables marks one whose type is defined nowhere" {
	echo 'struct opaque; void take(opaque &thing, int after) {} int main() {}' >opaque.cc
	g++ -g -o opaque opaque.cc
	run -0 "$xprobe" -n -x ./opaque -p 'take $vars'
	contains "$(tr -s ' ' <<<"$output")" 'thing struct opaque <incomplete type>' 'after int %si'
	refused 1 "$xprobe" -n -x ./opaque -p 'take thing'
	contains "$stderr" 'never defined'
}

@test "-n shows how each value is computed" {
	run -0 "$xprobe" -n -x "$expressions/gcc-O2" \
		-p 'numbers a=big/minus_seven b=-big c=zero?big:1 d=three<7 e=~big' \
		-p 'indexed a=conn->ports[index] b=conn->peer:bytes(index) c="hi" d=+8($arg1):u16[2]'
	expect "$(grep '^    ' <<<"$output" | tr -s ' ')" <<-'EOF'
		 a long %cx s/ (s32)%di
		 b long 0 - %cx
		 c long (s32)%r8 ? %cx : 1
		 d int (u32)%si u< 7
		 e long %cx ^ -1
		 a short int +0((%di + 24) + ((s32)%dx * 2))
		 b const char * +8(%di), length (s32)%dx
		 c char[3] "hi"
		 d u16[2] {+8(%di), +10(%di)}
	EOF
}

#!/usr/bin/env bats
# C's operators and casts. The values are those in tests/fixtures/expressions/operators.c.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers
load ../expressions

@test "arithmetic follows C's rules for promotion and sign" {
	in_each_compiler \
		-p 'divided=numbers minus_seven/2 minus_seven%2 minus_seven/three big/minus_seven big%minus_seven' \
		-p 'promoted=numbers byte+byte -byte ~byte -three byte<<4 minus_seven>>1 three-4 three-4L' \
		-p 'compared=numbers minus_seven<three minus_seven<3 big>three !zero (byte&8)==8 zero||big three&&zero' \
		-p 'chosen=numbers zero?1:minus_seven three?minus_seven:three (big > 4G ? 10ms : 4K)' \
		-p "literals=numbers 0x10+010+0b10 byte-'a' '\\n' 0xffffffff+1 4294967295+1 RED-1 colour==BLUE tag=\"a b\"" <<-'EOF'
		divided  minus_seven/2=-3 minus_seven%2=-1 minus_seven/three=1431655763 big/minus_seven=-714285714 big%minus_seven=2
		promoted  byte+byte=400 -byte=-200 ~byte=-201 -three=4294967293 byte<<4=3200 minus_seven>>1=-4 three-4=4294967295 three-4L=-1
		compared  minus_seven<three=0 minus_seven<3=1 big>three=1 !zero=1 (byte&8)==8=1 zero||big=1 three&&zero=0
		chosen  zero?1:minus_seven=-7 three?minus_seven:three=4294967289 (big > 4G ? 10ms : 4K)=10000000
		literals  0x10+010+0b10=26 byte-'a'=103 '\n'=10 0xffffffff+1=0 4294967295+1=4294967296 RED-1=-1 colour==BLUE=1 tag="a b"
	EOF
}

@test "what C leaves undefined is marked, unless it is not evaluated" {
	in_each_compiler \
		-p 'numbers a=big/zero b=three%zero c=three<<byte d=1<<minus_seven e=zero&&big/zero f=zero?big/zero:5' \
		-p 'pointers a=none&&none->fd b=!none||none->fd c=none?none->fd:-1 d=conn&&none->fd' <<-'EOF'
		numbers  a=<division by zero> b=<division by zero> c=<shift out of range> d=<shift out of range> e=0 f=5
		pointers  a=0 b=1 c=-1 d=<null pointer>
	EOF
}

@test "casts find a type in the function, its unit, the rest of the program, or C itself" {
	in_each_compiler \
		-p 'numbers a=(u8)minus_seven b=(unsigned long)minus_seven c=(octet)-1 d=(int8_t)byte e=(bool)big f=(enum colour)1 g=(three)-1*2' \
		-p 'pointers ((struct conn *)data)->fd ((const conn_t*)data)->peer a=((struct secret *)secret)->code b=((secret_t *)secret)->code c=(local_type)200 d=(octet)*end+1' \
		-p 'hidden_type a=(octet)-1 b=(shared_name)0x18000 c=*(struct shared_tag *)tagged' <<-'EOF'
		numbers  a=249 b=18446744073709551609 c=255 d=-56 e=true f=GREEN g=1
		pointers  fd=9 peer="last" a=1234 b=1234 c=-56 d=41
		hidden_type  a=49 b=-32768 c={first=1, second=2}
	EOF
}

@test "pointers move by elements, and sizeof counts bytes" {
	in_each_compiler \
		-p 'pointers *(start+1) *(end-1) end-start start-end start<end conn->peer+2 *(conn->ports+1) conn->next==data (none?none:conn)->fd' \
		-p 'sizes=pointers sizeof(*conn) sizeof(conn_t) a=sizeof(conn->ports) sizeof(long) sizeof(start) conn->small-6 b=&conn->ports[3]-conn->ports' <<-'EOF'
		pointers  *(start+1)=-20 *(end-1)=30 end-start=3 start-end=-3 start<end=1 conn->peer+2="rst" *(conn->ports+1)=443 conn->next==data=1 fd=4
		sizes  sizeof(*conn)=40 sizeof(conn_t)=40 a=6 sizeof(long)=8 sizeof(start)=8 conn->small-6=-1 b=3
	EOF
}

# clang -O2 describes only half of the pair.
@test "an index outside an array is marked, in memory and in registers" {
	in_each_compiler -p 'indexed index conn->ports[index] pair.items[index] back=conn->ports[2-index]' <<-'EOF'
		indexed  index=-1 ports=<index out of range> items=<index out of range> back=<index out of range>
		indexed  index=0 ports=80 items=11 back=-1
		indexed  index=1 ports=443 items=@(-22|<optimized out>) back=443
		indexed  index=2 ports=-1 items=<index out of range> back=80
		indexed  index=3 ports=<index out of range> items=<index out of range> back=<index out of range>
	EOF
}

@test "a number's :TYPE belongs to its operand, and a string's to the whole sum" {
	in_each_compiler -p 'numbers a=minus_seven:u8+1 b=(minus_seven+1):u8 c=byte+three:x d=minus_seven:u32>0 e=byte:b3@5/8' \
		-p 'pointers a=conn->peer+1:string(2)' <<-'EOF'
		numbers  a=250 b=250 c=0xcb d=1 e=6
		pointers  a="ir"
	EOF
}

@test "a parameter of unoptimised code has an address, and is read through it only once it is stored" {
	local build
	for build in gcc-O0 clang-O0; do
		trace -c 2 -p 'indexed second=*(pair.items+1) index=*(&index+0)' -- "$expressions/$build"
		same "$events" $'indexed  second=-22 index=-1\nindexed  second=-22 index=0'
		trace -p 'with_float bits=*(u64 *)&ratio:x' -- "$expressions/$build"
		same "$events" 'with_float  bits=0x3fe0000000000000'
	done
}

@test "random expressions give what the compiler computes" {
	local folder folders=("$expressions"/random-*) count=20
	# The verifier is slow under emulation.
	if in_guest; then folders=("${folders[0]}") count=4; fi
	for folder in "${folders[@]}"; do
		head -n "$count" "$folder/probes" >probes
		trace --probes probes -- "$folder/program"
		same "$(wc -l <<<"$events")" $((6 * count))
		awk -v count="$count" 'substr($1, 2) + 0 < count' stdout >computed
		diff computed - <<<"$events" || fail "see $folder/probes"
	done
}

@test "random filters and operands give what the compiler computes" {
	local folder folders=("$expressions"/random-*) count=8
	if in_guest; then folders=("${folders[0]}") count=1; fi
	for folder in "${folders[@]}"; do
		head -n $((15 * count)) "$folder/filters" >probes
		"$xprobe" -q --format csv -o trace --probes probes -- "$folder/program" >stdout
		python3 "$checkout/tests/lib/check_aggregates.py" filters $((15 * count)) stdout trace
	done
}

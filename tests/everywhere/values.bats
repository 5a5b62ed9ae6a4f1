#!/usr/bin/env bats
# A program's values are the same on every architecture and kernel. They are those in the sources
# under tests/fixtures. Starting xprobe is slow here, so each test packs its probes into one trace.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers

gone='<optimized out>'

# in_builds PATTERN PROGRAM ARGUMENT... <<EXPECTED_EVENTS
in_builds() {
	local program expected
	IFS= read -r -d '' expected || true
	# shellcheck disable=SC2231 # it is a pattern
	for program in "$fixtures"/portable/$1/"$2"; do
		{ trace "${@:3}" -- "$program" && same "$events" "${expected%$'\n'}"; } ||
			fail "that was $program" || return
	done
}

# at TAG: the point for a line of values/lines.c.
at() {
	echo "lines.c:$(line_of values/lines.c "$1")"
}

@test "parameters, members, strings, globals, inlined copies and lines" {
	local or_gone=
	# There, gcc gives `number` no location in the unrolled loop.
	[[ $arch != ppc64le ]] || or_gone="|$gone"
	in_builds '*' values -p 'take_signed $params' -p 'take_wide $params' -p 'take_nine $params' \
		-p 'take_floats count total' -p 'take_small $params' -p 'take_large $params' \
		-p 'take_spilled e pair after' -p 'take_mixed mixed.count after' -p 'return_large $params' \
		-p 'changes_first $params' -p 'variadic $params' -p 'realigned $params' \
		-p 'visit node->next->name node->at node->scores[index]' \
		-p 'take_bits *flags packed->across:x packed->unaligned' \
		-p 'take_broken node->name node->next->at.y' \
		-p 'everywhere $params' -p 'inner depth' -p 'starts_with_loop turns' \
		-p 'call_other_unit file_level program_wide GEAR_HIGH' \
		-p "body=$(at loop-body) turn" -p "inlined=$(at inlined-line) number" \
		-p "block=$(at scope-inner) level outer shadowed" <<-EOF
			take_signed  a=-128 b=-32768 c=-2147483648 d=-9223372036854775808
			take_signed  a=127 b=32767 c=2147483647 d=9223372036854775807
			take_signed  a=-1 b=-1 c=-1 d=-1
			take_wide  s=-1267650600228229401496703205376 u=340282366920938463463374607431768211455 after=7
			take_wide  s=-1 u=18446744073709551616 after=8
			take_nine  a=1 b=2 c=3 d=4 e=5 f=6 g=-7 h=8 i="ninth"
			take_floats  count=42 total=-43
			take_small  small={whole=3, low=-1, high=-2} pair={first=4, second=-5} after=6
			take_large  before=1 large={a=2, b=3, c=4, d=5} after=6
			take_spilled  e=5 pair={first=6, second=7} after=8
			take_mixed  count=9 after=10
			return_large  seed=100 step=11
			changes_first  number=20 text="whole"
			variadic  count=1 format="%d"
			realigned  number=61 other=62
			visit  name="tail" at={x=10, y=-20} scores=-8
			take_bits  *flags={ready=1, delta=-16, mode=2047, wide=1094624909430, negative=-4294967296} across=0x7000000000000001 unaligned=-9
			take_broken  name="tail" y=<null pointer>
			take_broken  name=<null pointer> y=<null pointer>
			take_broken  name=@(<bad address>|<page not present>) y=@(<bad address>|<page not present>)
			take_broken  name=<null pointer> y=40
			everywhere  number=1 how="inlined"
			everywhere  number=2 how="pointer"
			everywhere  number=3 how="constant"
			inner  depth=11
			starts_with_loop  turns=3
			starts_with_loop  turns=2
			call_other_unit  file_level=21 program_wide="everyone" GEAR_HIGH=4
			body  turn=0
			body  turn=1
			body  turn=2
			inlined  number=2
			inlined  number=7
			inlined  number=@(0$or_gone)
			inlined  number=@(1$or_gone)
			block  level=106 outer=206 shadowed=7
		EOF
}

@test "calling conventions, arguments by number, and branches into an inlined loop" {
	local high=240 reals='{0.1, -1.000000000000000001, 0, Infinity}'
	[[ $arch != x86_64 ]] || high=-16
	# Its DWARF does not say which of two formats a long double has.
	[[ $arch != ppc64le ]] || reals='{<unsupported type>, <unsupported type>, <unsupported type>, <unsupported type>}'
	in_builds '*' portable -p 'seven $params' -p 'eleven g h i j k' \
		-p 'numbered=eleven $arg1:s64 $arg6:s64 $arg7:s64 $arg8:s64 $arg9:s8 $arg11:s32' \
		-p 'after_double b' -p 'after_floats b d' -p 'odd_then_wide $params' \
		-p 'pair_in_eighth g h i' -p 'triple_in_ninth h i j' -p 'odd_size $params' \
		-p "plain_char a=letter+0 b=(char)0xf0+0 c=text[0]=='\\xf0' d=letter==0x1f0:char" \
		-p 'long_doubles *numbers' -p 'spend last_case' <<-EOF
			seven  a=1 b=2 c=3 d=4 e=5 f=6 g=7
			eleven  g=7 h=8 i=-9 j=-10 k=-11
			numbered  \$arg1=1 \$arg6=6 \$arg7=7 \$arg8=8 \$arg9=-9 \$arg11=-11
			after_double  b=2
			after_floats  b=2 d=4
			odd_then_wide  a=1 b=18446744073709551618 c=3
			pair_in_eighth  g=7 h={first=81, second=82} i=9
			triple_in_ninth  h=8 i={first=91, second=92, third=93} j=10
			odd_size  a={text="0123456789"} b=2
			plain_char  a=$high b=$high c=1 d=1
			long_doubles  *numbers=$reals
			$(printf 'spend  last_case=%d\n' {1..17..2})
		EOF
}

@test "a dead parameter comes from its caller or from a copy, and a removed local is computed" {
	in_builds 'O2*' locations -p 'dead=dead;*HERE* first second' -p 'copied=copied;*HERE* wide narrow' \
		-p 'spilled=spilled;*HERE* wide narrow' -p 'spoilt=spoilt_by_a_table;*HERE* wide' \
		-p 'ping=ping;*HERE* mark' -p 'clone=loses_a_parameter;*HERE* used unused' \
		-p 'computed=computed;*HERE* sum quotient larger widened' -p 'pieces=in_pieces;*HERE* whole' <<-EOF
			dead  first=1 second=-2
			dead  first=11 second=12
			dead  first=21 second=22
			dead  first=31 second=32
			dead  first=41 second=42
			dead  first=$gone second=$gone
			ping  mark=@(51|$gone)
			ping  mark=@(52|$gone)
			clone  used=90 unused=92
			clone  used=91 unused=93
			copied  wide=-70 narrow=-71
			spilled  wide=-70 narrow=-71
			spoilt  wide=$gone
			computed  sum=-32 quotient=-9 larger=5 widened=-3
			computed  sum=53 quotient=23 larger=47 widened=3
			pieces  whole={first=7, second=-8, third=9}
		EOF
}

@test "libc is found by its short name, and its IFUNCs fire" {
	trace -x libc -p 'strlen s=$arg1:string' -p 'memcpy n=$arg3:u64' -p 'access path=$arg1:string' \
		-- "$fixtures/portable/O2/portable"
	expect "$(grep -E 'measure me|n=4321$|/no/such' <<<"$events")" <<-'EOF'
		strlen  s="measure me"
		memcpy  n=4321
		access  path="/no/such/file"
	EOF
}

@test "a command's threads, forks, execs and orphans all count" {
	trace --format json -p member -- "$fixtures/family"
	same "$(jq -r 'select(.type == "event") | "\(.comm) \(.pid) \(.tid)"' trace)" "$(cut -d' ' -f2- stdout)"
	same "$(cut -d' ' -f1 stdout)" "$(printf '%s\n' parent thread child grandchild spawned orphan exec-in-thread)"
}

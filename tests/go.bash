# shellcheck shell=bash
# Checks on a build of tests/fixtures/go-calls that hold on every architecture. The program fails
# if one of its own results is wrong, and so does `trace` then.
# shellcheck disable=SC2016,SC2034,SC2154 # probes name $retval; the helpers set $events

go_calls=$fixtures/go-calls

# check_go_calls PROGRAM, which has DWARF. Every architecture passes `many` partly on the stack.
check_go_calls() {
	trace -p 'main.integers $params $arg2:u16' -p 'main.many $params' -p 'main.floats x a b' \
		-p 'main.structs $params' -p 'main.arrays first g one pair last' \
		-p 'main.words list.len last' -p 'main.blanks $params' -p 'main.escapes $params' \
		-p 'generic=main.generic* $params' -p 'put=main.*put item n' \
		-p 'main.divide%return a b quotient $retval.rest' -p 'main.unnamed%return $retval' \
		-p 'main.onStack%return $vars' -p 'main.deferred%return n $retval' \
		-p 'main.choose%return n $retval' -p 'main.subtract $arg1:s64 $arg2:s64' \
		-p 'main.subtract%return $arg1:s64' -p 'add=main.*outerCounter*%return n $retval' \
		-p 'main.fill%return before=$entry(out->total) out->total text=+0($arg2):string(3) if id == 7' \
		-p 'main.guarded%return how result' -p 'main.leave%return $params $retval' -- "$1"
	expect "$events" <<-'EOF'
		main.integers  a=-1 b=65535 c=-3 d=1099511627776 e=true $arg2=65535
		main.many  a=1 b=2 c=3 d=4 e=5 f=6 g=7 h=8 i=9 j=10 k=11 l=12 m=13 n=14 o=15 p=16 q=-17 r=18
		main.floats  x=<in a float register> a=2 b=6
		main.structs  p={tag=-1, count=2, small=3, on=true} at={x=4, scale=<in a float register>, y=-6} last=7
		main.arrays  first=1 g={cells={2, -3, 4}, ratio=0.5} one={5} pair={6, 7} last=8
		main.words  len=3 last=9
		main.blanks  a=2 b=4
		main.escapes  a=1 b=2
		generic  value=7 n=8
		put  item=5 n=6
		main.divide__return  a=17 b=5 quotient=3 rest=2
		main.divide__return  a=1 b=0 quotient=0 rest=0
		main.unnamed__return  $retval={r0=-2, r1=<in a float register>, r2={tag=1, count=2, small=3, on=true}}
		main.onStack__return  pair={1, 2} n=8 first=8 three={1, 2, -3} last=9
		main.deferred__return  n=20 $retval=42
		main.choose__return  n=1 $retval=21
		main.choose__return  n=6 $retval=76
		main.choose__return  n=9 $retval=-1
		main.subtract  $arg1=50 $arg2=8
		main.subtract__return  $arg1=50
		main.subtract  $arg1=9 $arg2=2
		main.subtract__return  $arg1=9
		add  n=1 $retval=101
		main.fill__return  before=-1 total=7 text="new"
		main.guarded__return  how=1 result=-1
		main.leave__return  how=0 level=0 $retval=0
		main.leave__return  how=0 level=1 $retval=1
		main.leave__return  how=0 level=2 $retval=2
		main.guarded__return  how=0 result=2
	EOF
}

# check_go_stack PROGRAM, with or without DWARF. `huge` has to grow its stack in each of the 20 calls
# from `fill`, which then stores through a pointer into that stack.
check_go_stack() {
	trace --format json -p 'entry=main.huge $ustack if $arg1:s64 == 20' \
		-p 'calls=main.huge if $arg1:s64 > 4 => count()' \
		-p 'returns=main.huge%return if $arg1:s64 > 4 && $retval:s64 == $arg1:s64 => count()' \
		-p 'moved=main.fill%return if +0($arg1):s64 == $arg5:s64 => count()' -- "$1"
	same "$(jq -r 'select(.type == "aggregate") | "\(.event) \(.count)"' trace)" $'calls 16\nreturns 16\nmoved 20'
	matches "$(jq -r 'select(.event == "entry") | .errors // ([.args[][].symbol] | join(" "))' trace)" \
		'^main.huge main.fill main.growStacks.func2 main.together.func1 main.together.[a-z0-9]+ runtime.goexit$'
}

#!/usr/bin/env bats
# Go code, from Debian's compiler (old) and a recent one (new). tests/everywhere has other kernels.
# bats file_tags=any-kernel
# shellcheck disable=SC2016,SC2154 # probes name $retval; the helpers set $events and $go_calls

load ../helpers
load ../go

described=(old old-unoptimised old-cgo new new-unoptimised new-cgo-pie)
stripped=(old-stripped old-cgo-pie-stripped new-stripped)

@test "parameters and results are where Go's calling convention puts them" {
	for build in "${described[@]}"; do
		echo "$build"
		check_go_calls "$go_calls/$build"
	done
}

@test "a call is one hit although it starts again, and its callers are Go's" {
	for build in "${described[@]}" "${stripped[@]}"; do
		echo "$build"
		check_go_stack "$go_calls/$build"
	done
}

# 200 goroutines recurse 50 deep, and descend(id, level) returns id * 1000 + level.
@test "a return probe while stacks grow: the program is unharmed and the counts are exact" {
	for build in old new-unoptimised new-cgo-pie new-stripped; do
		trace --format json -p 'calls=main.descend => count()' \
			-p 'returns=main.descend%return if $duration > 0 => count(), sum($retval:s64) by wrong=$retval:s64-$arg1:s64*1000-$arg2:s64' \
			-- "$go_calls/$build"
		expect "$(jq -c 'select(.type == "aggregate") | [.event, .key.wrong, .value]' trace)" <<-EOF
			["calls",null,10000]
			["returns",0,10000]
			["returns",0,$((50 * 1000 * 200 * 201 / 2 + 200 * 49 * 50 / 2))]
		EOF
		same "$(jq -c 'select(.type == "summary") | [.missed_returns, .unreadable_filters]' trace)" '[0,0]'
	done
}

@test "a call lasts longer than the one that it makes" {
	trace --format json -p 'main.descend%return level $duration if id == 100' -- "$go_calls/new"
	same "$(jq -sc '[.[] | select(.type == "event") | .args] | [length, sort_by(."$duration") == ., sort_by(.level) == .]' trace)" \
		'[50,true,true]'
}

@test "text is shown at a return, beside a result without a name" {
	for build in old new; do
		trace -p 'main.rename%return name $retval if name == "gopher"' -- "$go_calls/$build"
		same "$events" 'main.rename__return  name="gopher" $retval={r0=3, renamed="opher"}'
	done
}

@test "a function that is also inlined has its parameters, and a warning" {
	for build in old new; do
		trace -p 'main.twice%return $params $retval' -- "$go_calls/$build"
		same "$events" 'main.twice__return  a=6 b=8 $retval={r0=14, r1=true}'
		contains "$(<stderr)" 'Go has inlined some calls of it'
	done
}

@test "a line has a struct's members right, although its pieces have no gaps" {
	local after in_registers
	after=$(line_of go-calls/values.go 'after a call')
	in_registers=$(line_of go-calls/values.go 'in registers')
	for build in "${described[@]}"; do
		trace -p "a=values.go:$after p.count n" -p "b=values.go:$in_registers p" -- "$go_calls/$build"
		same "$events" $'a  count=2 n=21\nb  p={tag=1, count=2, small=3, on=true}'
	done
}

@test "a variable that was moved to the heap goes by its own name" {
	for build in old-unoptimised new-unoptimised; do
		trace -p "a=values.go:$(line_of go-calls/values.go 'on the heap') b" -- "$go_calls/$build"
		same "$events" 'a  b=2'
	done
}

@test "a stripped program has its functions, and assembly has its arguments on the stack" {
	for build in "${stripped[@]}"; do
		trace -p 'main.co*%return $arg1:s64 $retval:s64' -p 'main.subtract $arg1:s64' \
			-p 'main.many ninth=$arg9:s64 tenth=$arg10:s64' -- "$go_calls/$build"
		expect "$events" <<-'EOF'
			main.many  ninth=9 tenth=10
			main.cold__return  $arg1=1 $retval=2
			main.subtract  $arg1=50
			main.subtract  $arg1=9
		EOF
	done
}

@test "C in a Go program keeps C's convention, and calls back into Go" {
	for build in old-cgo new-cgo-pie; do
		trace -p 'c_calls_back%return n $arg1:s64 $retval if n == 4' -- "$go_calls/$build"
		same "$events" 'c_calls_back__return  n=4 $arg1=4 $retval=34'
		trace --format json -p 'c_scale a b $ustack if $in(c_calls_back)' -- "$go_calls/$build"
		same "$(jq -sc 'map(select(.type == "event").args | [.a, .b, ."$ustack"[1].symbol]) | [length, unique]' trace)" \
			'[4,[[5,6,"c_calls_back"]]]'
	done
}

@test "no function of a Go program gets a uretprobe" {
	for build in new new-stripped old-cgo-pie-stripped; do
		"$xprobe" -x "$go_calls/$build" --no-inlines -n --format json -p '*.*%return' >sites 2>stderr
		same "$(jq -sc '[length > 500, (map(.kind) | unique)]' sites)" '[true,["uprobe"]]'
	done
	"$xprobe" -x "$go_calls/new-cgo-pie" -n --format json -p 'c_calls_back%return' >sites
	same "$(jq -r .kind sites)" uprobe
	trace --format perfetto -p 'main.huge%return' -- "$go_calls/old-stripped"
	same "$(grep -c '"ph":"X"' trace)" 21
}

@test "what cannot be right in Go is refused, with the reason" {
	refused 1 "$xprobe" -q -x "$go_calls/new" -D 'main.huge%return'
	contains "$stderr" 'Go moves its stacks'
	refused 1 "$xprobe" -q -x "$go_calls/new-cgo-pie" -D 'c_calls_back%return'
	contains "$stderr" 'may call back into Go'
	refused 1 "$xprobe" -x "$go_calls/new" -n -p 'main.huge if $in(main.fill)'
	contains "$stderr" 'a goroutine changes its thread'
	refused 1 "$xprobe" -x "$go_calls/new" -n -p 'main.middle $arg1'
	contains "$stderr" 'an inlined copy'
	refused 1 "$xprobe" -x "$go_calls/old" -n -p 'main.lines:1'
	contains "$stderr" 'name the file instead'
	for function in runtime.mcall runtime.goexit; do
		run -1 "$xprobe" -x "$go_calls/new" -n -p "$function%return"
		matches "$output" 'it switches stacks|nothing calls it'
	done
}

@test "a function table that cannot be read leaves no return to a uretprobe" {
	cp "$go_calls/new" unknown
	printf '\xf7' | dd of=unknown bs=1 conv=notrunc status=none \
		seek=$((16#$(objdump -h unknown | awk '$2 == ".gopclntab" {print $6}')))
	run -1 "$xprobe" -x ./unknown -n -p 'main.huge%return'
	contains "$output" 'Go moves its stacks' 'cannot be read'
	refused 1 "$xprobe" -x ./unknown -n -p 'main.huge $arg1'
	contains "$stderr" 'two calling conventions'
}

@test "Debian's promtool, which is stripped" {
	cp "$("$checkout/tools/readers")/promtool" .
	printf 'groups:\n- name: a\n  rules:\n  - record: x\n    expr: sum(up)\n' >rules
	trace -p 'parse=*/promql/parser.ParseExpr%return query=$arg1:string($arg2)' -- ./promtool check rules rules
	same "$events" 'parse  query="sum(up)"'
	contains "$(<stdout)" 'SUCCESS: 1 rules found'
}

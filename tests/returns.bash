# shellcheck shell=bash
# What the suites on %return share: the probes on the programs in fixtures/returns, and the events
# that their sources call for. Each `check_` takes a folder with one build of them.
# shellcheck disable=SC2016,SC2154 # probes name $retval; helpers.bash sets $fixtures and $events

returns=$fixtures/returns

# summary_field NAME: from the JSON trace in the file `trace`.
summary_field() {
	jq "select(.type == \"summary\").$1" trace
}

check_results() {
	local last=900
	# clang gives this parameter no location until the function has changed it.
	[[ $1 != */clang-O[2s] ]] || last='@(900|<optimized out>)'
	trace -p '{negate,low_byte,is_odd,colour_of,name_of,split,widen,halve}%return $retval' \
		-p 'find%return index $retval->id $retval->name' \
		-p 'spread%return $retval.words[5] n' \
		-p 'add_to_total%return total before=$entry(total) calls $arg1:s32' \
		-p 'overwrite%return $retval count text $entry(text) *out grew=*out-$entry(*out)' \
		-p 'rename_item%return *item $entry(*item)' \
		-p 'many%return $retval $params' \
		-p 'nap%return slept=($duration >= ms * 1000000 && $duration < 600000000000)' \
		-- "$1/results" || return
	local expected
	expected=$(
		cat <<-'EOF'
		negate__return  $retval=-5
		low_byte__return  $retval=52
		is_odd__return  $retval=true
		colour_of__return  $retval=GREEN
		find__return  index=1 id=20 name="twenty"
		find__return  index=2 id=<null pointer> name=<null pointer>
		name_of__return  $retval="ten"
		split__return  $retval={low=-3, middle=7, high=3298534883328}
		widen__return  $retval=18446744073709551616
		spread__return  words=<unsupported location> n=4
		halve__return  $retval=<in a float register>
		add_to_total__return  total=105 before=100 calls=1 $arg1=5
		overwrite__return  $retval=12 count=4 text="after" $entry(text)="before" *out=42 grew=1
		rename_item__return  *item={id=11, name="renamed"} $entry(*item)={id=10, name="ten"}
		many__return  $retval=936 a=1 b=2 c=3 d=4 e=5 f=6 g=7 h=8 last=900
		nap__return  slept=1
	EOF
	)
	same "$events" "${expected/last=900/last=$last}"
}

check_longjmp() {
	trace -p '{forward,forward_blindly}%return n $retval' -- "$1/pairs" longjmp || return
	expect "$events" <<-'EOF' || return
		forward__return  n=2 $retval=20
		forward__return  n=4 $retval=40
		forward_blindly__return  n=8 $retval=80
		forward_blindly__return  n=10 $retval=100
	EOF
	[[ $(<stderr) != *missed* ]] || fail "a call that never returned was counted:" "$(<stderr)"
}

# Of the 100 nested calls, a uretprobe sees the outer 64.
check_depth() {
	trace --format json -p '{recurse,dive}%return n $retval' -- "$1/pairs" recurse 99 || return
	same "$(jq -sc '
		(.[-1].missed_returns) as $missed | map(select(.type == "event")) |
		[length + $missed, all(.args."$retval" == 10 * .args.n),
			(map(select(.event == "recurse__return").args.n) == [range(100)])]' trace)" \
		'[200,true,true]'
}

check_switching() {
	trace -p '{yield,wait_forever,is_called_from_here}%return $params $retval' \
		-- "$1/switching" || return
	expect "$(<stdout)" <<-'EOF' || return
		resumed with 0
		resumed with 10
		cleaned up
		called from here: 1
	EOF
	expect "$events" <<-'EOF'
		yield__return  index=0 $retval=0
		yield__return  index=1 $retval=10
		is_called_from_here__return  $retval=1
	EOF
}

# check_sleepers COUNT ARGUMENT...: every read() of the fixture is an event or a missed return.
check_sleepers() {
	trace --format json "${@:2}" -p 'ksys_read%return got=$retval:s64 asked=$arg3:u64' \
		-- "$returns/gcc-O2/sleepers" "$1" || return
	jq -sc 'map(select(.type == "event" and .pid != .tid).args)' trace >reads
	same "$(jq 'all(.asked == .got + 1000) and length == (unique | length)' reads)" true
}

#!/usr/bin/env bats
# What the kernel gathers, compared with what the command line of `numbers` implies.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's or jq's; helpers.bash sets variables

load ../helpers
load ../results

check() {
	python3 "$checkout/tests/lib/check_aggregates.py" "$@"
}

@test "every action agrees with Python on random numbers of each sign and width" {
	local seed operand probes words seeds=(1 2 3 4 5 6)
	if in_guest; then seeds=(2); fi
	for operand in n u narrow; do
		probes+=(-p "number => count(), sum($operand), min($operand), max($operand), avg($operand), stats($operand),
			hist($operand), quantiles($operand), lhist($operand, -100, 1000, 30) by parity")
	done
	for seed in "${seeds[@]}"; do
		check numbers "$seed" >list
		read -ra words <list
		gather "${probes[@]}" -p 'number => stats(n), hist(u), quantiles(narrow)' -- "$numbers" list "${words[@]}"
		same "$(check actions list trace)" 57
	done
}

@test "no hit is lost or doubled, with more threads than processors and an interval of 1 ms" {
	local calls=100000
	if in_guest; then calls=2000; fi
	gather -i 1ms -p 'work => count(), sum(i) by thread' -p 'all=work => sum(i)' -- "$numbers" threads 8 "$calls"
	same "$(jq -cs 'map(select(.type == "aggregate")) | group_by(.event, .function, .key)
		| map([(map(.count) | add), (map(.value) | add)]) | group_by(.) | map([length] + .[0])' trace)" \
		"[[8,$calls,$calls],[8,$calls,$((calls * (calls - 1) / 2))],[1,$((8 * calls)),$((4 * calls * (calls - 1)))]]"
	(($(results 'select(.event == "all" and .count > 0)' | wc -l) > 5)) || fail "too few intervals had hits"
}

@test "intervals follow each other without a gap, and --cumulative keeps the totals" {
	gather -i 100ms -p 'tick => count()' -- "$numbers" paced 10 50
	same "$(jq -s 'map(select(.type == "aggregate")) | (map(.start_ns) == [0] + map(.end_ns)[:-1]), length > 3,
		(map(.value) | add)' trace)" $'true\ntrue\n10'
	gather -i 100ms --cumulative -p 'tick => count(), min(i) by $comm' -- "$numbers" paced 10 50
	same "$(results .start_ns | uniq)" 0
	same "$(results 'select(.function == "min").value' | uniq)" 0
	results 'select(.function == "count").value' >counts
	sort -nc counts
	same "$(tail -n 1 counts)" 10
}

@test "-c counts intervals when no probe sends events" {
	gather -i 50ms -c 3 -p 'tick => count()' -- "$numbers" paced 10000 10
	same "$(results .function)" $'count\ncount\ncount'
}

@test "keys mix numbers, enums, strings, structs and values that cannot be read" {
	gather -p 'text => count() by s, note->length, short=s:string(1), $comm' -- "$numbers" texts ab NULL ab abc '' NULL ab
	expect "$(results '[.value, .key, .errors]' | sort)" <<-'EOF'
		[1,{"s":"","length":0,"short":"","$comm":"numbers"},null]
		[1,{"s":"abc","length":1,"short":"a","$comm":"numbers"},null]
		[2,{"s":null,"length":2,"short":null,"$comm":"numbers"},{"s":"null pointer","short":"null pointer"}]
		[3,{"s":"ab","length":1,"short":"a","$comm":"numbers"},null]
	EOF
	gather -p 'text => count() by previous, s' -- "$numbers" texts a bc ab c a bc
	same "$(results '"\(.value) \(.key.previous)|\(.key.s)"' | sort | paste -sd ,)" '1 ab|c,1 bc|ab,1 c|a,1 |a,2 a|bc'
}

@test "the largest come first, and --top keeps only those" {
	gather --top 2 -p 'number => sum(n), count() by n / 10' -p 'many=number => hist(n) by n / 10' \
		-- "$numbers" list 1 2 3 4 90 11 12 13 25 26
	same "$(results 'select(.function != "count").key[]' | paste -s)" $'9\t2\t0\t1'
}

@test "a full map is counted and reported, and has room again in the next interval" {
	gather --max-keys 100 -p 'work => count() by i' -- "$numbers" threads 1 250
	same "$(results .value | uniq -c | xargs) $(summary .dropped_keys)" '100 1 150'
	contains "$(<stderr)" 'warning: 150 hits were dropped' --max-keys
	gather --max-keys 3 -i 20ms -p 'tick => count() by i' -- "$numbers" paced 8 200
	same "$(results .key.i | paste -sd ' ') $(summary .dropped_keys)" '0 1 2 3 4 5 6 7 0'
}

@test "in a cumulative trace, new keys never take the room of an old one" {
	gather --max-keys 4 -i 1ms --cumulative -p 'work => count() by k=(i % 50 ? i : 0)' -- "$numbers" threads 1 5000
	same "$(results '[.key.k, .value]' | tail -n 4 | paste -sd ' ') $(summary .dropped_keys)" '[0,100] [1,1] [2,1] [3,1] 4897'
}

@test "an operand that cannot be read is left out and counted, and is never 0" {
	gather -p 'number => count(), min(12 / n)' -- "$numbers" list 0 3 0 4
	same "$(results '[.count, .value, .unreadable]')" $'[4,4,null]\n[2,3,2]'
	same "$(summary .unreadable_operands)" 2
	contains "$(<stderr)" 'warning: 2 operands were left out'
}

@test "without hits, a count is 0 and a minimum has no value" {
	gather -p 'tick => count(), sum(i), min(i), avg(i)' -p 'work => count() by i' -- "$numbers" list
	same "$(results '[.event, .value]' | paste -sd ' ')" '["tick",0] ["tick",0] ["tick",null] ["tick",null]'
}

@test "Ctrl-C prints what was gathered" {
	cp "$numbers" copy
	start "$xprobe" --format json -o trace -x ./copy -p 'number => sum(n)' 2>stderr
	eventually file_has trace ready
	./copy list 20 22
	kill -INT "$started"
	ends_with 0 "$started"
	same "$(results .value)" 42
}

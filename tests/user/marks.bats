#!/usr/bin/env bats
# mark, $since and -P.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's or jq's; helpers.bash sets variables

load ../helpers
load ../results

@test "a hit uses up its mark, and one without a mark is skipped" {
	gather -p 'odd=number was=n if parity == ODD => mark(n / 10)' -p 'number n odd.was if parity == EVEN && $since(odd, n / 10)' \
		-- "$numbers" list 2 11 21 22 12 14 31 33 34
	same "$(events '[.args[]]' | paste -sd ' ')" '[22,21] [12,11] [34,33]'
}

@test "\$since is the time between the two hits, the same wherever a probe names it" {
	gather -p 'last=tick => mark(i)' -p 'tick a=$since(last,i-1) b=$since(last,i-1)' -p 'all=tick' -- "$numbers" paced 3 100
	same "$(events 'select(.event == "tick").args | .a == .b and .a >= 1e8')" $'true\ntrue'
	in_guest || same "$(jq -s 'map(select(.event == "all").time_ns) as $at | map(select(.event == "tick").args.a)
		| (.[1] - ($at[2] - $at[1]) | fabs) < 2e7' trace)" true
}

@test "threads do not take each other's marks" {
	gather -p 'm=work who=thread => mark($tid, i)' -p 'work if $since(m, $tid, i - 1) => count() by m.who - thread' \
		-- "$numbers" threads 6 2000
	same "$(results '[.key[], .value]') $(summary .lost_marks)" '[0,11994] 0'
}

@test "a mark keeps a string as it was, and may have one for a key" {
	gather -p 'text was.tag if $since(was, previous)' -p 'was=text note->tag => mark(s)' -- "$numbers" texts one two three
	same "$(events '.args[]')" $'one\ntwo'
}

@test "threads that share a key never see half of a mark" {
	local calls=100000
	if in_guest; then calls=2000; fi
	gather -p 'work if $since(m, 0) => count() by m.a == m.b && m.b == m.c' \
		-p 'm=work a=i*8+thread b=i*8+thread c=i*8+thread => mark(0)' -- "$numbers" threads 4 "$calls"
	same "$(results '[.key[], .value > 1000]')" '[1,true]'
}

# bats test_tags=any-kernel
@test "marks that are pushed out are counted" {
	gather -p 'm=work => mark(i)' -p 'tick => max($since(m, i))' -- "$numbers" threads 1 200000
	same "$(summary '.lost_marks > 60000 and .lost_marks <= 200000 - 131072')" true
	contains "$(<stderr)" 'marks were pushed out' --max-keys
	gather --max-keys 200000 -p 'm=work => mark(i)' -p 'tick => max($since(m, i))' -- "$numbers" threads 1 200000
	same "$(summary .lost_marks)" 0
}

@test "-P sees the processes that -p leaves out" {
	cp "$numbers" copy
	mkfifo gate
	start "$xprobe" --format json -o trace -x ./copy -p 'ours=number => sum(n)' -P 'all=number => sum(n)' \
		-- sh -c './copy list 1; read -r _ <gate' 2>stderr
	eventually file_has trace ready
	./copy list 10
	echo >gate
	ends_with 0 "$started"
	same "$(results '[.event, .value]')" $'["ours",1]\n["all",11]'
}

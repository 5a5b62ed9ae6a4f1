#!/usr/bin/env bats
# The table "Sizes" in docs/limits.md. Input at a limit is taken, and input past it is refused by
# name, within little time and memory.
# shellcheck disable=SC2016,SC2154 # $entry and the like are xprobe's; helpers.bash sets variables

load ../helpers

program=$fixtures/limits

# copies COUNT TEXT
copies() {
	yes -- "$2" | head -n "$1" | tr -d '\n'
}

# A sanitizer reserves terabytes of addresses, so its build runs without the limit on those.
confined() (
	grep -qaE '__[at]san_init' "$xprobe" || ulimit -v 2000000
	exec timeout "$patience" "$xprobe" -x "$program" "$@"
)

taken() {
	confined "$@" >stdout 2>stderr </dev/null || fail "exited with $?:" "$(cut -c -200 stderr)"
}

# past STATUS MESSAGE ARGUMENT...
past() {
	refused "$1" confined "${@:3}" && contains "$stderr" "$2"
}

# bounded MAKER LIMIT VAST STATUS MESSAGE: `MAKER N` prints a probe of size N.
bounded() {
	taken -n -p "$("$1" "$2")" &&
		past "$4" "$5" -n -p "$("$1" $(($2 + 1)))" &&
		past "$4" "$5" -n -p "$("$1" "$3")"
}

@test "a probe's text" {
	padded() { printf '%-*s' "$1" take; }
	bounded padded 4096 130000 2 'the limit is 4096'
}

@test "the number of probes, and the size of their file" {
	# A mistake in the first probe shows that the count was accepted, without resolving them all.
	{ echo '(' && yes take | head -n 99999; } >probes
	past 2 'probes:1: syntax error' -n --probes probes
	past 2 'the limit is 100000' -n --probes probes -p take
	yes f | head -c 1M >probes
	# shellcheck disable=SC2046 # it makes many words
	past 2 'the limit is 100000' -n $(copies 1000 '--probes probes ')
	printf '%-1048575s\n' take >probes
	taken -n --probes probes
	echo >>probes
	past 1 'over 1 MB' -n --probes probes
	past 1 'over 1 MB' -n --probes /dev/zero
}

@test "names that braces stand for, and braces in one name" {
	taken -n -p "take$(copies 10 '{,}')"
	past 2 'more than 1024 names' -n -p "{main,take$(copies 10 '{,}')}"
	past 2 'more than 1024 names' -n -p "$(copies 32 '{a,b}')"
	nested() { echo "$(copies "$1" '{')take$(copies "$1" '}')"; }
	bounded nested 32 2000 2 'more than 32 pairs of braces'
	past 2 'more than 32 pairs of braces' -n -p "$(copies 10 '{a,b}')$(nested 2000)"
	past 2 'more than 32 pairs of braces' -n -p "%a:$(copies 800 '{a,b}')"
}

@test "sites of one probe" {
	taken -n --max-probes 2 -p '{main,take}'
	past 1 'more than 1 site' -n --max-probes 1 -p '{main,take}'
}

@test "operators and brackets" {
	local maker
	sums() { echo "take n$(copies "$1" +n)"; }
	brackets() { echo "take $(copies "$1" '(')n$(copies "$1" ')')"; }
	prefixes() { echo "take $(copies "$1" '~')n"; }
	at_entry() { echo "take%return \$entry(n$(copies $(($1 - 1)) +1))"; }
	elements() { echo "take (text$(copies $(($1 - 2)) +1)):u8[2]"; }
	for maker in sums brackets prefixes at_entry elements; do
		bounded "$maker" 128 2000 2 'the limit is 128 operators'
	done
}

@test "values and separate reads at one site" {
	taken -n -p 'take most'
	past 1 'more than 8192 values' -n -p 'take most n'
	past 1 'more than 8192 values' -n -p 'take vast'
	reads() { echo "take $(seq -s ' ' -f 'n+%g' "$1")"; }
	bounded reads 512 690 1 'more than 512 separate reads'
}

@test "operations that compute one value" {
	taken -n -p "take a=($(copies 99 n+)n) => sum($(copies 4 a+)a)"
	[[ $(<stdout)$(<stderr) != *unsupported* ]]
	taken -n -p "take a=($(copies 99 n+)n) => sum($(copies 30 a+)a)"
	contains "$(<stdout)" '<unsupported location>'
	contains "$(<stderr)" 'warning:' 'cannot be read'
}

@test "N in TYPE[N]" {
	array() { echo "take text:u8[$1]"; }
	bounded array 64 4294967297 2 'from 1 to 64'
}

@test "nesting of DWARF entries" {
	# The unit and the function are the first two levels.
	nest() {
		echo "int main(void) { $(copies $(($1 - 2)) '{ volatile int n = 0; ') $(copies $(($1 - 2)) '}') }" |
			gcc -g -x c -o nested -
	}
	program=nested
	nest 200
	taken -n -p main
	nest 201
	past 1 'nested too deeply' -n -p main
	nest 3000
	past 1 'nested too deeply' -n -p main
}

@test "actions, keys and marks" {
	actions() { echo "take => count()$(copies $(($1 - 1)) ',sum(n)')"; }
	keys() { echo "take => count() by $(seq -s , -f 'n+%g' "$1")"; }
	mark_keys() { echo "take => mark($(seq -s , -f 'n+%g' "$1"))"; }
	bounded actions 16 500 2 'the limit is 16'
	bounded keys 16 500 2 'the limit is 16'
	bounded mark_keys 16 500 2 'the limit is 16'
	taken -n -p 'm=take => mark(n)' -p "take $(seq -s ' ' -f '$since(m,n+%g)' 4)"
	past 2 'at most 4 marks' -n -p 'm=take => mark(n)' -p "take $(seq -s ' ' -f '$since(m,n+%g)' 5)"
}

@test "the size of a key" {
	local key=(-n -p 'take => count() by text')
	past 2 'the limit is 8192' --max-string 32K "${key[@]}"
	past 2 'the limit is 8192' --max-string 8135 "${key[@]}"
	# The rest is the header and the padding of a record.
	taken --max-string 8134 "${key[@]}"
}

@test "steps of an lhist" {
	steps() { echo "take => lhist(n, 0, $1, 1)"; }
	bounded steps 1000 9223372036854775807 2 'the limit is 1000'
}

@test "a glob on a string" {
	glob() { echo "take if text ~ \"*$(copies "$1" '?')\""; }
	bounded glob 62 4000 2 'more than 62 characters'
}

@test "--max-keys, --max-string and --buffer-size" {
	local row option limit next
	for row in '--max-keys 16M 16777217' '--max-string 32K 32769' '--buffer-size 1G 1073741825'; do
		read -r option limit next <<<"$row"
		taken -n -p take "$option" "$limit"
		past 2 "to $limit" -n -p take "$option" "$next"
		past 2 "to $limit" -n -p take "$option" 18446744073709551617
	done
}

@test "processes of --pid" {
	# No pid is as large as these, so a list that is accepted fails at its first.
	past 1 5000001 -n -p take --pid "$(seq -s , 5000001 5001024)"
	past 2 'up to 1024 processes' -n -p take --pid "$(seq -s , 5000001 5001025)"
	past 2 'up to 1024 processes' -n -p take --pid "$(seq -s , 5000001 5016000)"
}

@test "a filter of names, however it nests or repeats" {
	taken -F "$(copies 2046 '(')take$(copies 2046 ')')"
	same "$(<stdout)" take
	taken -F "$(copies 4092 '!')take"
	same "$(<stdout)" take
	past 2 'longer than 4096 bytes' -F "$(copies 4093 '!')take"
	past 2 'longer than 4096 bytes' -F "$(copies 130000 '(')"
	# shellcheck disable=SC2046 # it makes many words
	taken -F take $(copies 20000 '--filter=x ')
	same "$(<stdout)" take
}

@test "a glob with many stars does not backtrack for ever" {
	local glob
	for glob in "$(copies 40 '*a')*b" "$(copies 40 '*[a]?')*b" "$(copies 2000 '*a')b"; do
		past 1 'no function matches' -n -p "$glob"
		past 1 'matches' -n -p "take;$glob"
		taken -F "$glob"
		same "$(<stdout)" ''
	done
}

#!/usr/bin/env bats
# The commands of docs/cookbook.md, as they stand there, on the workloads in tests/fixtures/cookbook.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's or jq's; helpers.bash sets variables

load ../../helpers
load ../../results
load ../../cookbook

setup_file() {
	require_guest
}

# on_app TITLE: leaves what the program printed in `stdout`.
on_app() {
	recipe "$1"
	cp "$fixtures/cookbook/app" .
	gather "${words[@]}"
}

is_ready_or_gone() {
	file_has trace ready || is_gone "$started"
}

# during TITLE CHORE: leaves what the chore printed in `stdout`.
during() {
	recipe "$1"
	start "$xprobe" --format json -o trace "${words[@]}" 2>stderr
	patience=120 eventually is_ready_or_gone
	file_has trace ready || fail "$(<stderr)" || return
	"$fixtures/cookbook/chores" "$2" >stdout
	kill -INT "$started"
	ends_with 0 "$started"
}

@test "every recipe has a test" {
	local title
	while read -r title; do
		grep -qE "(during|on_app|only|recipe) '$title'" "$BATS_TEST_DIRNAME"/{cookbook,software}.bats ||
			fail "none for: $title"
	done < <(sed -n 's/^## //p' "$checkout/docs/cookbook.md")
}

@test "files opened, with errors" {
	during 'Files opened' open
	expect "$(events 'select(.comm == "chores").args[]' | paste - -)" <<-'EOF'
		/etc/passwd	3
		/etc/app.conf	ENOENT
		/etc/app.conf	ENOENT
		/etc/app.conf	ENOENT
		/etc	EISDIR
		/etc/passwd/x	ENOTDIR
	EOF
}

@test "new processes with their argv" {
	during 'New processes' exec
	same "$(events 'select(.comm == "true").args')" \
		"{\"filename\":\"/bin/true\",\"\$ppid\":$(jq .parent stdout),\"argv\":[\"true\",\"two words\",\"\",\"--last\"]}"
}

@test "signals sent" {
	during 'Signals sent' kill
	local victim
	victim=$(jq .victim stdout)
	same "$(events 'select(.comm == "chores" and .args.name == "victim").args | [.sig, .to]')" \
		"[\"SIGWINCH\",$victim]"$'\n'"[\"SIGTERM\",$victim]"
}

@test "TCP connects with address and port" {
	during 'TCP connects' connect
	same "$(events .args.to)" $'127.0.0.2:8080\n[::1]:5432\n127.0.0.1:81'
}

@test "system calls by count agree with strace" {
	during 'System calls by count' read
	strace -o calls "$fixtures/cookbook/chores" read
	# The execve is made under the name of the shell.
	same "$(results 'select(.key."$comm" == "chores") | "\(.key.id) \(.value)"' | sort)" \
		"$(sed -n '2,$s/(.*//p' calls | sort | uniq -c | awk '{ print $2, $1 }')"
}

@test "block I/O latency by process" {
	modprobe null_blk irqmode=2 completion_nsec=5000000
	local before after
	read -r before _ </sys/block/nullb0/stat
	during 'Block I/O latency by process' disk
	read -r after _ </sys/block/nullb0/stat
	rmmod null_blk
	same "$(results 'select(.key.who == "chores") | [.count, .buckets[0].low >= 4194304]')" \
		"[$((after - before)),true]"
}

@test "run-queue latency agrees with the scheduler's own account" {
	during 'Run-queue latency' crowd
	same "$(jq -rn --slurpfile known stdout --slurpfile trace trace '$known[] as $task | $trace[]
		| select(.function == "stats" and .key.next_comm == $task.comm)
		| if .count >= $task.least and .count <= $task.most and
			.sum > $task.least_ns * 0.5 and .sum < $task.most_ns * 1.5 then $task.comm else [., $task] end' |
		sort)" $'sleeper\nspinner'
}

@test "off-CPU time by stack" {
	on_app 'Off-CPU time by stack'
	local slept took
	slept=$(jq -s 'map(select(any(.key.stack[]?; .symbol == "wait_for_client")).value) | add' trace)
	took=$(jq 'select(.wait == "client").ns' stdout)
	((slept > 450000000 && slept <= took)) || fail "$slept of $took ns"
	slept=$(jq -s 'map(select([.key.stack[]?.symbol] | index(["wait_for_lock", "run_query", "main"])).value) | add' trace)
	took=$(jq -s 'map(select(.wait != "client").ns) | add' stdout)
	((slept > 250000000 && slept <= took)) || fail "$slept of $took ns"
}

@test "read sizes by process" {
	during 'Read sizes by process' read
	same "$(results 'select(.key."$comm" == "chores").buckets | map([.low, .count])')" \
		'[[4,1],[512,90],[65536,10]]'
}

@test "slow reads with their file" {
	during 'Slow reads with their file' fifo
	same "$(events 'select(.comm == "chores").args | [.file, .count, ."$retval"]')" "[\"$PWD/queue\",100,3]"
}

@test "slow calls with their arguments" {
	on_app 'Slow calls with their arguments'
	same "$(events '.args | select(.rows > 1 or ."$duration" <= 90e6) | [.sql, .rows, ."$duration" >= .rows * 1e6]')" \
		$'["SELECT * FROM orders",200,true]\n["DELETE FROM carts",100,true]'
}

@test "malloc bytes by stack" {
	on_app 'malloc bytes by stack'
	expect "$(results 'select(.key."$ustack"[1].symbol == "new_buffer")
		| "\(.key."$ustack"[:4] | map(.symbol) | join(" ")) \(.value)"')" <<-'EOF'
		malloc new_buffer load_index main 300000
		malloc new_buffer load_index main 3
		malloc new_buffer cache_rows main 50500
		malloc new_buffer cache_rows main 100
	EOF
}

@test "an out-parameter at return" {
	on_app 'An out-parameter at return'
	same "$(events '[.args[]]')" $'["8080",8080,0]\n["http",8080,"EINVAL"]\n["443",443,0]'
}

@test "system calls made inside one function" {
	on_app 'System calls made inside one function'
	# The kernel returns from a uretprobe with a system call of its own, which the headers may lack.
	same "$(results 'select(.key.id | IN(335, "uretprobe") | not) | "\(.key.id) \(.value)"')" $'read 6\nclose 3\nopenat 3'
}

#!/usr/bin/env bats
# $ustack, in a program without frame pointers.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's or jq's; helpers.bash sets variables

load ../helpers
load ../results

by_stack=(-p 'leaf => count() by $ustack')

@test "frames have their symbols, lines and inlined calls, after the program has gone" {
	local tag expected=()
	# The line is empty but for its return.
	expected+=("leaf $(($(line_of stacks.c leaf) + 1))")
	for tag in folded_in right; do expected+=("$tag $(line_of stacks.c "$tag")"); done
	gather -p 'leaf $ustack' -- "$stacks" roads 1
	same "$(events '.args."$ustack"[:3][] | "\(.symbol) \(.line)"')" "$(printf '%s\n' "${expected[@]}")"
	same "$(events '.args."$ustack" | [.[1].inlined, .[0].object, .[4].line, .[-1].symbol]')" \
		"[true,\"$stacks\",$(line_of stacks.c main),\"_start\"]"
}

@test "offsets are the return addresses that objdump shows" {
	local start after
	start=$(nm "$stacks" | awk '$3 == "left" { print $1 }')
	after=$(objdump -d --no-show-raw-insn --disassemble=left "$stacks" | grep -A 1 'call.*<leaf>' | awk -F: 'NR == 2 { print $1 }')
	gather -p 'leaf $ustack if n == 1' -- "$stacks" roads 2
	same "$(events '.args."$ustack"[1].offset')" $((0x${after// /} - 0x$start))
}

@test "counts by stack are exact, with each compiler and kind of unwind table" {
	local build calls=20000
	if in_guest; then calls=400; fi
	for build in "$stacks"{,-clang,-static,-debug-frame}; do
		folded "${by_stack[@]}" -- "$build" threads "$calls"
		same "$paths" "in_thread;fork_in_road;left;leaf $((3 * calls))"$'\n'"in_thread;fork_in_road;right;folded_in;leaf $calls"
	done
}

@test "the caller is right at every instruction, at a line and at a return" {
	local start address probes=()
	start=$(nm "$stacks" | awk '$3 == "left" { print $1 }')
	for address in $(objdump -d --no-show-raw-insn --disassemble=left "$stacks" | awk -F: '/^ +[0-9a-f]+:/ { print $1 }'); do
		probes+=(-p "left+$((0x$address - 0x$start)) \$ustack")
	done
	gather "${probes[@]}" -p 'left%return $ustack' -p "stacks.c:$(line_of stacks.c left) \$ustack" -- "$stacks" roads 2
	same "$(events '[.args."$ustack"[:3][].symbol]' | uniq -c | xargs)" "$((${#probes[@]} / 2 + 2)) [left,fork_in_road,main]"
}

@test "stacks pass through libc, a signal handler and large realigned frames" {
	folded "${by_stack[@]}" -- "$stacks" signal
	matches "$paths" '^main;raise;[^<]*;on_signal;leaf 1$'
	folded "${by_stack[@]}" -- "$stacks" large 5000
	same "$paths" 'main;with_large_frames;left;leaf 1'
}

@test "a stack of more than 127 frames says that it is cut" {
	gather -p 'leaf $ustack' -- "$stacks" deep 100
	same "$(events '[(.args."$ustack" | map(select(.symbol == "descend")) | length), .errors]')" '[100,null]'
	gather -p 'leaf $ustack' -- "$stacks" deep 300
	same "$(events '[(.args."$ustack" | length), .errors]')" '[127,{"$ustack":"truncated"}]'
}

@test "a library that takes another's place does not get its names" {
	folded "${by_stack[@]}" -- "$stacks" plugins "$fixtures"/{first,other,first}.so
	same "$paths" $'main;run_plugins;enter;in_first;leaf 4\nmain;run_plugins;enter;in_other;leaf 2'
}

@test "nor does :symbol give it the other's" {
	gather -x "$stacks" -p 'leaf at=$stack0:symbol' -- "$stacks" plugins "$fixtures"/{first,other,first,other}.so
	same "$(events '.args.at | sub("[+].*"; "")' | uniq -c | xargs)" '2 in_first 2 in_other 2 in_first 2 in_other'
}

@test "one symbol in many processes is one key" {
	gather --max-keys 2 -x "$stacks" -p 'point => count() by function:symbol' \
		-- sh -c 'for i in 1 2 3 4 5 6; do "$0" point; done' "$stacks"
	same "$(results '[.key[], .value]')" '["left",6]'
}

# bats test_tags=any-kernel
@test "a library that is overwritten or emptied after its hits keeps its names" {
	cp "$fixtures/first.so" plugin.so
	folded -x "$stacks" "${by_stack[@]}" -- sh -c '"$0" plugins ./plugin.so; sleep 1; cat "$1" >plugin.so
		"$0" plugins ./plugin.so ./plugin.so; sleep 1; : >plugin.so' "$stacks" "$fixtures/other.so"
	same "$paths" $'main;run_plugins;enter;in_other;leaf 4\nmain;run_plugins;enter;in_first;leaf 2'
}

# bats test_tags=any-kernel
@test "files are let go of once their stacks are named" {
	cp "$stacks" copy
	start "$xprobe" --format folded -o trace -x ./copy "${by_stack[@]}" 2>stderr
	eventually file_has stderr tracing
	cp "$fixtures/first.so" plugin.so
	./copy plugins ./plugin.so
	# shellcheck disable=SC2317 # eventually calls them
	holds() { [[ $(readlink /proc/"$started"/fd/*) == *plugin.so* ]]; }
	# shellcheck disable=SC2317
	has_let_go() { ! holds; }
	eventually holds
	rm plugin.so
	eventually has_let_go
	kill -INT "$started"
	ends_with 0 "$started"
	contains "$(<trace)" ';main;run_plugins;enter;in_first;leaf 2'
}

@test "short-lived processes and their children have their symbols" {
	folded -x "$stacks" "${by_stack[@]}" -- sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do "$0" deep 1; done' "$stacks"
	same "$paths" 'main;descend;leaf 10'
}

@test "generated code is named by the last line for it in /tmp/perf-PID.map, and by no other file" {
	folded "${by_stack[@]}" -- "$stacks" generated
	rm "$(<stdout)"
	same "$paths" 'main;run_generated;JS:hot loop;leaf 1'
	folded "${by_stack[@]}" -- "$stacks" generated .old
	rm "$(<stdout)"
	matches "$paths" '^main;run_generated;[^;]*0x[0-9a-f]+;leaf 1$'
}

# bats test_tags=any-kernel
@test "generated code that is compiled again gets its new name" {
	local way
	for way in added anew; do
		rm -f trace
		{ eventually file_has trace leaf && echo; } |
			RECOMPILE=$way "$xprobe" -q --format folded -o trace -p 'leaf $ustack' -- "$stacks" generated >stdout
		rm "$(<stdout)"
		same "$(sed 's/.*run_generated;//' trace)" $'JS:hot loop;leaf 1\nJS:other;leaf 1'
	done
}

@test "that file is looked for in the process's own namespaces" {
	cp "$stacks" copy
	folded -x ./copy "${by_stack[@]}" -- unshare --mount --pid --fork sh -c 'mount -t tmpfs none /tmp && exec ./copy generated'
	same "$(<stdout)" /tmp/perf-1.map
	same "$paths" 'main;run_generated;JS:hot loop;leaf 1'
}

@test "a process that was running before the trace has its symbols" {
	cp "$numbers" copy
	start ./copy paced 100000 20
	folded -x ./copy -p 'tick $ustack' -c 2
	same "$paths" $'main;tick 1\nmain;tick 1'
}

# bats test_tags=any-kernel
@test "a crash on the thread that unwinds ends as a message, even without a stack" {
	gdb -q -batch -nx -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on' -ex 'handle SIGSEGV nostop pass' \
		-ex 'tbreak dwarf_cfi_addrframe if $_thread > 1' -ex run -ex 'set $rsp = 8' -ex continue \
		--args "$xprobe" -x "$fixtures/stacks" -p 'leaf => count() by $ustack' -- sh -c "'$fixtures/stacks' roads; sleep 1" \
		>stdout 2>stderr </dev/null
	contains "$(<stdout)" 'exited with code 01'
	contains "$(<stderr)" 'xprobe: crashed'
}

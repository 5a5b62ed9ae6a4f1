#!/usr/bin/env bats
# One hit each time a line runs, in every copy of it, with the variables that the line can name.
# shellcheck disable=SC2016,SC2154 # $vars is xprobe's; helpers.bash sets variables
# bats file_tags=any-kernel

load ../helpers

# at TAG: the point for a line of values/lines.c.
at() {
	echo "lines.c:$(line_of values/lines.c "$1")"
}

@test "a line with several rows fires once each time it runs" {
	in_every_build -p "head=$(at loop-head)" -p "body=$(at loop-body) turn" -p "branch=$(at loop-branch) total" \
		-p "macro=$(at loop-macro) turn" -p "split=$(at two-lines)" <<-'EOF'
			head
			body  turn=0
			macro  turn=0
			body  turn=1
			branch  total=@(10|<optimized out>)
			macro  turn=1
			body  turn=2
			macro  turn=2
			split
		EOF
}

@test "a line fires in each place where it is inlined, with that copy's values" {
	in_every_build -p "call=$(at inlined-call) first" -p "line=$(at inlined-line) number" <<-'EOF'
		call  first=2
		line  number=2
		line  number=7
		line  number=0
		line  number=1
	EOF
}

@test "a line fires at each turn of an unrolled loop, and in each case that reaches it" {
	same "$(objdump --disassemble=line_unrolled "$values" | grep -c '<tally>')" 3
	in_every_build -p "turn=$(at unrolled)" -p "zero=$(at case-zero)" -p "one=$(at case-one) choice" <<-'EOF'
		turn
		turn
		turn
		zero
		one  choice=0
		one  choice=1
	EOF
}

@test "a statement without code does not fire for the paths that join behind it" {
	local line address
	for line in branch-end:after-branch ahead-of-loop:in-loop; do
		address=$(objdump --dwarf=decodedline "$fixtures/joins" |
			awk -v a="$(line_of joins.c "${line%:*}")" '$2 == a { print $3; exit }')
		matches "$(objdump -d "$fixtures/joins")" "j[a-z]+ +${address#0x} "
	done
	trace -p "end=joins.c:$(line_of joins.c branch-end) number" -p "after=joins.c:$(line_of joins.c after-branch) number" \
		-p "ahead=joins.c:$(line_of joins.c ahead-of-loop)" -p "in=joins.c:$(line_of joins.c in-loop)" -- "$fixtures/joins"
	expect "$events" <<-'EOF'
		after  number=0
		end  number=1
		after  number=1
		after  number=2
		end  number=3
		after  number=3
		ahead
		in
		in
		in
	EOF
}

@test "a name means the innermost variable that is declared above the line" {
	in_every_build -p "outer=$(at scope-outer) level outer shadowed" -p "declares=$(at scope-declares) outer shadowed" \
		-p "middle=$(at scope-middle) level outer shadowed" -p "inner=$(at scope-inner) level outer shadowed" \
		-p "after=$(at scope-after) level outer shadowed later" <<-'EOF'
			outer  level=5 outer=6 shadowed=12
			declares  outer=6 shadowed=<not stored yet>
			middle  level=5 outer=6 shadowed=7
			inner  level=106 outer=206 shadowed=7
			after  level=5 outer=6 shadowed=12 later=8
		EOF
}

@test "a line without code is in the block that the source puts it in" {
	trace -p "inner=$(at codeless-inner) depth" -p "outer=$(at codeless-outer) depth" -- "$values"
	same "$events" $'inner  depth=11\nouter  depth=1'
}

@test "\$vars is the parameters and the locals in scope, each name once" {
	choose_builds
	local build
	for build in "${builds[@]}"; do
		trace --format json -p 'line_scopes $vars' -p "$(at scope-outer) \$vars" -p "$(at scope-inner) \$vars" -- "$build/values"
		expect "$(jq -cS 'select(.type == "event").args' trace)" <<-'EOF' || fail "that was $build"
			{"calls":40,"level":5}
			{"calls":41,"level":5,"outer":6}
			{"calls":41,"level":106,"outer":206,"shadowed":7}
		EOF
	done
}

@test "a static is its own file's, and a global or an enumerator anyone's" {
	in_every_build -p 'call_other_unit file_level shadowed GEAR_HIGH' -p 'line_scopes file_level calls program_wide GEAR_REVERSE' <<-'EOF'
		call_other_unit  file_level=21 shadowed=12 GEAR_HIGH=4
		line_scopes  file_level=11 calls=40 program_wide="everyone" GEAR_REVERSE=-1
	EOF
}

@test "a library's global is read where the loader bound it, not in its dead copy" {
	contains "$(readelf -r "$fixtures/interposed")" R_X86_64_COPY
	trace -p 'in_program setting' -x "$fixtures/libinterposed.so" -p 'in_library setting raw=@setting:s32' \
		-- "$fixtures/interposed"
	expect "$events" <<-'EOF'
		in_library  setting=2 raw=2
		in_program  setting=3
	EOF
}

@test "a line counts from the function or the file, and is named as perf names it" {
	local line first
	line=$(line_of values/lines.c loop-branch)
	first=$(grep -n '^TRACED void line_loop' "$checkout/tests/fixtures/values/lines.c" | cut -d: -f1)
	local relative=$((line - first))
	trace -p "line_loop:$relative total" -p "line_loop@lines.c:$relative" -p "line_loop:$relative@values/lines.c" \
		-p "line_lo?p:$relative" -p "values/lines.c:$line" -p "$checkout/tests/fixtures/./values/lines.c:$line" -- "$values"
	expect "$events" <<-EOF
		line_loop_L$relative  total=10
		line_loop_L${relative}_1
		line_loop_L${relative}_2
		line_loop_L${relative}_3
		line_loop
		line_loop_1
	EOF
}

@test "a function's first lines are its entry, inlined copies included" {
	in_every_build -p 'zero=everywhere:0 number' -p 'brace=everywhere:1 number' <<-'EOF'
		zero  number=1
		brace  number=1
		zero  number=2
		brace  number=2
		zero  number=3
		brace  number=3
	EOF
}

@test "a lazy pattern takes every line that it matches, whatever the spaces" {
	in_every_build -p 'all=line_scopes;tally(*);*scope* outer' -p 'quoted=lines.c;"tally ( total ) ;*" total' <<-'EOF'
		quoted  total=10
		all  outer=6
		all  outer=6
		all  outer=206
		all  outer=6
	EOF
}

@test "the rows of a function that the linker discarded are not taken for live code's" {
	local dead
	dead=$(line_of discarded.c discarded)
	matches "$(objdump --dwarf=decodedline "$fixtures/discarded")" " $dead +0x11[0-9a-f]{2} "
	refused 1 "$xprobe" -n -x "$fixtures/discarded" -p "discarded.c:$dead"
	contains "$stderr" 'no code at'
	trace -p "discarded.c:$(line_of discarded.c kept) number" -- "$fixtures/discarded"
	same "$events" $'kept  number=1\nkept  number=2'
}

@test "a line that starts with a locked instruction is probed next to it" {
	contains "$(objdump --disassemble=locked "$fixtures/joins")" lock\ add
	trace -p "joins.c:$(line_of joins.c locked)" -- "$fixtures/joins"
	same "$events" locked
}

@test "a block's enumerator and a later static do not hide the file's names" {
	in_every_build -p "before=$(at declarations-before) file_level GEAR_HIGH" \
		-p "inside=$(at declarations-inside) file_level GEAR_HIGH" <<-'EOF'
			before  file_level=11 GEAR_HIGH=4
			inside  file_level=31 GEAR_HIGH=32
		EOF
	# clang does not say which block an enumerator is in.
	trace -p "after=$(at declarations-after) GEAR_HIGH" -- "$values"
	same "$events" 'after  GEAR_HIGH=4'
}

@test "a function that is always inlined has its statics" {
	in_every_build -p 'line_counts counted' <<<'line_counts  counted=100'
}

# The lines below have no code in some of clang's builds.
gcc_builds() {
	choose_builds
	export XPROBE_TEST_BUILDS
	XPROBE_TEST_BUILDS=$(printf '%s\n' "${builds[@]##*/}" | grep ^gcc | xargs)
}

@test "a return after a loop fires whether or not the loop ran" {
	gcc_builds
	in_every_build -p "end=$(at after-loop) total" <<-'EOF'
		end  total=@(6|<optimized out>)
		end  total=@(0|<optimized out>)
	EOF
}

@test "a line never shows its own assignment, or a register that was reused" {
	gcc_builds
	in_every_build -p "turn=$(at reassigns) first" -p "end=$(at reuses) words.left" <<-'EOF'
		turn  first=@(48|<optimized out>)
		turn  first=@(18|<optimized out>)
		turn  first=@(12|<optimized out>)
		end  left=@(6|<optimized out>)
	EOF
}

@test "a line fires once in a clone whose rows are not statement marks" {
	local line
	line=$(line_of cloned.c cloned)
	contains "$(nm "$fixtures/cloned-lto")" mixed.isra
	(($(objdump --dwarf=decodedline "$fixtures/cloned-lto" | grep -c " $line .* x$") > 1))
	trace -p "cloned.c:$line" -- "$fixtures/cloned-lto"
	same "$events" $'mixed\nmixed\nmixed'
}

@test "C++: a function that two units emit fires once, and a lambda has its own variables" {
	local program
	for program in "$fixtures"/two-units-{g++,clang++}; do
		trace -p "line=two_units.cc:$(line_of two_units.cc shared) number" -p 'inner number' \
			-p "in=two_units.cc:$(line_of two_units.cc in-lambda) number" -p 'after=with_lambda;*after-lambda* number count' -- "$program"
		expect "$events" <<-'EOF'
			line  number=1
			inner  number=2
			line  number=5
			inner  number=6
			in  number=@(20|<optimized out>)
			after  number=10 count=3
		EOF
		trace -p 'inside count' -- "$program"
		same "$events" 'inside  count=1'
	done
}

@test "a call that never returns does not lead into the loop behind it" {
	trace -p "joins.c:$(line_of joins.c after-exit) is_done" -- "$fixtures/joins-Os"
	same "$(uniq <<<"$events")" 'after_exit  is_done=0'
}

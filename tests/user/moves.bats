#!/usr/bin/env bats
# A probe that moves to a cheaper instruction shows just what it would at the entry.
# See tests/fixtures/moves.c, from whose instructions the offsets are added up.
# shellcheck disable=SC2016,SC2154 # probes name $arg1; helpers.bash sets variables

load ../helpers

moves=$fixtures/moves
both='a=$arg1:s64 b=$arg2:s64'

# attached ARGUMENT...: prints each site's symbol, and the offset that it moves to.
attached() {
	"$xprobe" -n --format json "$@" | jq -r '"\(.symbol) \(.attach_offset // "stays")"'
}

# either_way ARGUMENT... <<EXPECTED_EVENTS
either_way() {
	local expected
	IFS= read -r -d '' expected || true
	trace "$@" -- "$moves" && same "$events" "${expected%$'\n'}" || return
	trace --no-move "$@" -- "$moves" && same "$events" "${expected%$'\n'}"
}

@test "a probe moves to the next push or jump, and its values are worked back" {
	expect "$(attached -x "$moves" -p "after_* $both" | sort)" <<-'EOF'
		after_compare 7
		after_endbr 4
		after_frame 4
		after_loss stays
		after_narrowing stays
		after_shuffle 12
	EOF
	either_way -p "after_* $both" <<-'EOF'
		after_endbr  a=5 b=7
		after_compare  a=5 b=7
		after_shuffle  a=5 b=7
		after_loss  a=5 b=7
		after_frame  a=5 b=7
		after_endbr  a=5 b=7
		after_narrowing  a=4294967301 b=7
	EOF
}

# bats test_tags=any-kernel
@test "it stays only if a value that the probe uses is lost" {
	same "$(attached -x "$moves" -p 'after_loss $arg2')" 'after_loss 4'
	local probe
	for probe in 'after_loss $arg2 if $arg1:s64 > 1' 'after_loss => sum($arg1:s64)' \
		'after_loss => count() by $arg1:s64' 'after_loss%return $arg1' 'after_loss +0($arg1):u8' \
		'after_loss %flags' 'after_loss $ustack'; do
		same "$(attached -x "$moves" -p "$probe")" 'after_loss stays' || fail "that was $probe"
	done
	same "$(attached -x "$moves" -p 'a=after_loss $arg2' -p 'b=after_loss $arg1')" $'after_loss stays\nafter_loss stays'
}

@test "the stack pointer and the instruction pointer are the entry's" {
	same "$(attached -x "$moves" -p 'after_frame %sp %ip')" 'after_frame 4'
	local start
	start=0x$(nm "$moves" | sed -n 's/ T after_frame$//p')
	# At any entry, a call has just pushed 8 bytes onto an aligned stack.
	either_way -p 'after_frame sp=(%sp&15):u8 ip=(%ip&4095):u16' <<<"after_frame  sp=8 ip=$((start & 4095))"
}

@test "a loop that branches back into the first bytes keeps the probe at the entry" {
	same "$(attached -x "$moves" -p 'loops_*' -p count_down -p dispatch | grep -c stays)" 5
	either_way -p "loops_* $both" -p 'count_down *left' -p dispatch <<-'EOF'
		loops_to_middle  a=5 b=7
		loops_to_push  a=5 b=7
		loops_by_table  a=5 b=7
		count_down  *left=5
		dispatch
	EOF
}

@test "code that comes in behind the entry is no call, and a call that faults at once is one" {
	either_way -p 'entered_*' -p faults <<-'EOF'
		entered_from_near
		entered_from_far
		entered_by_label
		faults
	EOF
}

@test "a return probe moves only while the return address is on top of the stack" {
	expect "$(attached -x "$moves" -p 'after_shuffle%return' -p 'after_frame%return')" <<-'EOF'
		after_shuffle 12
		after_frame stays
	EOF
	either_way -p "s=after_shuffle%return $both r=\$retval:s64" -p 'f=after_frame%return r=$retval:s64' \
		-p 't=tail_caller%return r=$retval:s64' <<-'EOF'
			s  a=5 b=7 r=9
			f  r=12
			t  r=12
		EOF
}

@test "a probe does not move past another" {
	either_way -p 'later=after_shuffle+4 a=%di:s64' -p 'entry=after_shuffle a=%di:s64' <<-'EOF'
		entry  a=5
		later  a=8
	EOF
}

# bats test_tags=any-kernel
@test "-n shows the move, and an offset, -D and --no-move leave the probe where it is" {
	run -0 "$xprobe" -n -x "$moves" -p after_endbr
	contains "$output" ', attached at +4'
	same "$(attached -x "$moves" -p after_endbr+0)" 'after_endbr stays'
	same "$(attached -x "$moves" --no-move -p after_endbr)" 'after_endbr stays'
	run -0 "$xprobe" -x "$moves" -D after_endbr
	same "$((${output##*:}))" "$((0x$(nm "$moves" | sed -n 's/ T after_endbr$//p')))"
}

@test "the kernel's breakpoint is on the instruction that -n names" {
	local entry look
	entry=0x$(nm "$moves" | sed -n 's/ T after_endbr$//p')
	# A probe reads the program's own memory, where each breakpoint is a byte 0xcc.
	look="main first=+$entry(%ip-0x$(nm "$moves" | sed -n 's/ T main$//p')):x64"
	trace -p after_endbr -p "$look" -- "$moves"
	matches "$events" 'first=0x[0-9a-f]*ccfa1e0ff3'
	trace --no-move -p after_endbr -p "$look" -- "$moves"
	matches "$events" 'first=0x[0-9a-f]*53fa1e0fcc'
}

# bats test_tags=any-kernel
@test "at -O0 the parameters are read from their registers at the first push" {
	local build=$fixtures/builds/gcc-O0-hardened/values
	run -0 "$xprobe" -n --format json -x "$build" -p 'recurse depth'
	same "$(jq -r '"\(.offset) \(.attach_offset) \(.args[0].location)"' <<<"$output")" '0 4 %di'
}

# Addresses would differ between two runs.
all_calls() {
	setarch -R "$xprobe" -o trace "${@:2}" -p 'calls=* $params $arg1:u8' -- "$1/values" >/dev/null 2>&1
	read_events trace
}

@test "every function of every build gives the same events with and without the move" {
	local build moved
	choose_builds
	for build in "${builds[@]}"; do
		[[ $build != *-static ]] || continue
		all_calls "$build" --no-move
		moved=$events
		all_calls "$build"
		[[ $moved == *depth=* && $moved == "$events" ]] ||
			fail "${build##*/}" "$(diff <(echo "$moved") <(echo "$events"))"
	done
	(($(attached -x "$fixtures/builds/gcc-O2-cet/values" -p '* $params' | grep -vc stays) > 5))
}

#!/usr/bin/env bats
# What is peculiar to arm64's programs. The values are those in tests/fixtures/arm64.c.
# shellcheck disable=SC2016,SC2154 # $retval is xprobe's; helpers.bash sets variables

load ../../helpers

@test "probes keep clear of what the kernel cannot step, and signed returns still work" {
	local build
	grep -qw paca /proc/cpuinfo
	for build in O2 O0-patchable; do
		trace --for "${patience}s" -p 'starts_with_literal $arg1:s64' -p 'add_atomically step' \
			-p "line=arm64.c:$(line_of arm64.c atomic) step" -p relax \
			-p "call=arm64.c:$(line_of arm64.c system-call)" -p 'signs number' \
			-p 'signs%return $retval' -p 'leaf%return $retval' -p 'tagged text *number' \
			-- "$fixtures/arm64/$build"
		same "$(<stdout)" unharmed
		expect "$events" <<-'EOF'
			starts_with_literal  $arg1=7
			add_atomically  step=5
			line  step=5
			relax
			call
			signs  number=20
			leaf__return  $retval=40
			signs__return  $retval=41
			tagged  text="tagged" *number=1
		EOF
	done
}

@test "a function that is all an atomic update is refused, and the command is not started" {
	refused_untouched 1 "$xprobe" -x "$fixtures/arm64/O2" -p starts_exclusive "${witnesses[@]}"
	contains "$stderr" 'cannot probe' starts_exclusive
}

@test "a signed return address finds the caller through .debug_frame too" {
	trace -c 3 -p 'dead;*HERE* first second' -- "$fixtures/arm64/debug-frame"
	same "$events" "$(printf 'dead  first=%d second=%d\n' 1 -2 11 12 21 22)"
}

@test "a spill in a frame that grows is right or marked, although gcc misplaces it" {
	local marked='<unsupported location>'
	trace -p "arm64.c:$(line_of arm64.c grown) p q r s t u" -- "$fixtures/arm64/O2"
	same "$events" "grows  p=@(2|$marked) q=@(4|$marked) r=@(6|$marked) s=@(8|$marked) t=@(10|$marked) u=@(12|$marked)"
}

@test "an IFUNC fires in the implementation that its resolver picked" {
	trace -p 'direct number' -p 'helped number' -- "$fixtures/arm64/ifuncs-O0"
	same "$events" $'direct  number=1\nhelped  number=2'
}

@test "at every instruction, a parameter is right or marked, and most are right" {
	local right marked
	trace --probes "$fixtures/stepped/gcc-O2.probes" -- "$fixtures/stepped/gcc-O2"
	same "$(sed -E 's/ (a=101|b=102|c=103|d=104|e=105|f=106|g=107)\b//g
		s/ [a-g]=<(optimized out|not stored yet|unsupported location)>//g' <<<"$events" | grep '=')" ''
	right=$(grep -o '=10' <<<"$events" | wc -l)
	marked=$(grep -o '=<' <<<"$events" | wc -l)
	((right > 2 * marked))
}

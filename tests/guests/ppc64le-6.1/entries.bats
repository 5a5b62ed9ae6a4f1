#!/usr/bin/env bats
# Global and local entries, and code that a probe could harm. The values are those in
# tests/fixtures/ppc64le.c, which fails if its own results are wrong.
# shellcheck disable=SC2016,SC2154 # $arg1 is xprobe's; helpers.bash sets variables

load ../../helpers

programs=$fixtures/entries

# in_builds NAMES ARGUMENT... <<EXPECTED_EVENTS
in_builds() {
	local build expected
	IFS= read -r -d '' expected || true
	for build in $1; do
		{ trace "${@:2}" -- "$programs/$build" && same "$events" "${expected%$'\n'}" &&
			same "$(<stdout)" ok; } || fail "that was $build" || return
	done
}

at() {
	echo "ppc64le.c:$(line_of ppc64le.c "$1")"
}

@test "three direct calls and one through a pointer give four entries and four returns" {
	in_builds 'O0 O2 O2-nopie' -p 'scale factor amount' -p 'scale%return $retval factor' <<-'EOF'
		scale  factor=2 amount=10
		scale__return  $retval=20 factor=2
		scale  factor=-3 amount=20
		scale__return  $retval=-60 factor=-3
		scale  factor=4 amount=30
		scale__return  $retval=120 factor=4
		scale  factor=5 amount=40
		scale__return  $retval=200 factor=5
	EOF
}

@test "and so they do without DWARF, with or without arguments" {
	in_builds 'O0-symbols O2-stripped' -p 'bare=scale' \
		-p 'in=scale a=$arg1:s32 b=$arg2:s64' -p 'out=scale%return r=$retval:s64' \
		-p 'spread a=$arg7:s64 b=$arg11:s16' <<-EOF
			$(printf 'bare\nin  a=%d b=%d\nout  r=%d\n' 2 10 20 -3 20 -60 4 30 120 5 40 200)
			spread  a=8 b=-12
		EOF
}

@test "an offset is exact, so the global entry sees only the call through a pointer" {
	in_builds 'O0 O2' -p 'global=scale+0 factor' -p 'local=scale+8 factor a=$arg1:s32' <<-EOF
		local  factor=2 a=2
		local  factor=-3 a=-3
		local  factor=4 a=4
		global  factor=5
		local  factor=5 a=5
	EOF
}

@test "lines, the calling convention, a jump table, a dead parameter and an IFUNC" {
	in_builds 'O0 O2' -p "first=$(at 'first statement') amount" \
		-p 'spread first whole seventh split last' \
		-p 'widen seed' -p "third=$(at 'third case') which" -p "dead=$(at forgotten) key" \
		-p 'picked number' <<-EOF
			$(printf 'first  amount=%d\n' 10 20 30 40)
			spread  first=1 whole={a=5, b=6, c=7} seventh=8 split={a=9, b=10, c=11} last=-12
			widen  seed=13
			third  which=2
			dead  key=77
			dead  key=88
			picked  number=1000
		EOF
}

@test "the program survives probes at a write to a preserved register, an atomic loop and a read of the link register" {
	in_builds 'O0 O2-nopie' -p 'add_atomically step' -p "counted=$(at counted) steps" \
		-p 'back=caller%return' <<-EOF
			add_atomically  step=2
			counted  steps=1
			counted  steps=3
			counted  steps=5
			back
			back
		EOF
}

@test "at every instruction, a parameter is right or marked, and most are right" {
	local build wrong right marked
	for build in gcc-O2 clang-O2; do
		trace --probes "$fixtures/stepped/$build.probes" -- "$fixtures/stepped/$build"
		wrong=$(sed -E 's/ (a=101|b=102|c=103|d=104|e=105|f=106|g=107)\b//g
			s/ [a-g]=<(optimized out|not stored yet|unsupported location)>//g' <<<"$events" | grep '=' || true)
		[[ ! $wrong ]] || fail "wrong in $build:" "$wrong"
		right=$(grep -o '=10' <<<"$events" | wc -l)
		marked=$(grep -o '=<' <<<"$events" | wc -l)
		((right > 2 * marked)) || fail "$build: $right right, $marked marked"
	done
}

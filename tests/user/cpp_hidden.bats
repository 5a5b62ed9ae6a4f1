#!/usr/bin/env bats
# Lambdas, coroutines, thunks and packs, from fixtures/languages/hidden.cc.
# bats file_tags=any-kernel
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # $params is xprobe's; the helpers use and set variables

load ../helpers
load ../languages

variants=(hidden-g++-O0 hidden-g++-O2 hidden-clang++-O0 hidden-clang++-O2)

@test "a lambda sees what it captured and the statics around it, and not their global namesakes" {
	in_each -p 'a=hidden.cc;*captured count total step depth' -p 'b=hidden.cc;*throughthis level' \
		-p 'c=Meter::capture::*::operator()%return level step' <<-'EOF'
			a  count=10 total=20 step=5 depth=22
			b  level=30
			c  level=35 step=5
		EOF
	local variant
	for variant in "${variants[@]}"; do
		refused 1 "$xprobe" -n -x "$programs/$variant" -p 'hidden.cc;*captured level'
		contains "$stderr" "'level' belongs to capture, and was not captured" ::level
	done
}

@test "an inline namespace can be left out" {
	in_each -p 'api::outer level' -p 'api::inner api::level api::v2::level ::level' -p 'glob=api::in*' <<-'EOF'
		api::inner  api::level=40 api::v2::level=40 ::level=-3
		glob
		api::outer  level=40
	EOF
}

@test "a coroutine fires once for each call, and its lines at each resumption" {
	in_each -p 'produce count' -p 'produce:3 total' <<-'EOF'
		produce  count=2
		produce_L3  total=0
		produce_L3  total=1
	EOF
	variants=(hidden-g++-O0 hidden-g++-O2 hidden-clang++-O0)
	in_each -p 'produce:3 count' <<<$'produce_L3  count=2\nproduce_L3  count=2'
}

@test "a method with a covariant result fires once, through any number of thunks" {
	in_each -p 'Circle::clone depth' -p 'Square::clone depth' <<-'EOF'
		Circle::clone  depth=1
		Circle::clone  depth=2
		Square::clone  depth=3
		Square::clone  depth=4
	EOF
}

@test "the parameters of a pack are numbered" {
	variants=(hidden-g++-O0 hidden-g++-O2)
	in_each -p 'pack $params' <<<'pack  first=1 pack_0=2 pack_1=3'
	variants=(hidden-clang++-O0 hidden-clang++-O2)
	in_each -p 'pack $params' <<<'pack  first=1 items_0=2 items_1=3'
}

@test "a return has the parameters behind C++'s own kinds, and a class as it was passed" {
	in_each -p 'after_*%return number' -p 'by_value%return text number' <<-'EOF'
		after_tag__return  number=1
		after_null__return  number=2
		after_members__return  number=3
		by_value__return  text="text" number=4
	EOF
}

#!/usr/bin/env bats
# One hit for each call in the source, whatever the compiler and linker made of it.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers

@test "a function fires where it is inlined and where it is called through a pointer" {
	in_every_build -p 'everywhere $params' -p 'outer depth' -p 'inner depth' <<-'EOF'
		everywhere  number=1 how="inlined"
		everywhere  number=2 how="pointer"
		everywhere  number=3 how="constant"
		outer  depth=10
		inner  depth=11
	EOF
}

@test "a leading loop, recursion and two statics with one name give one hit a call" {
	in_every_build -p 'starts_with_loop turns' -p 'recurse depth' -p 'namesake unit number' <<-'EOF'
		starts_with_loop  turns=3
		starts_with_loop  turns=2
		recurse  depth=2
		recurse  depth=1
		recurse  depth=0
		namesake  unit="sites" number=1
		namesake  unit="other_unit" number=2
	EOF
}

@test "probes that share a site run in command-line order" {
	trace -p 'z=starts_with_loop turns' -p 'a=starts_with_loop' -p 'm=starts_with_loop turns:x' -- "$values"
	expect "$events" <<-'EOF'
		z  turns=3
		a
		m  turns=0x3
		z  turns=2
		a
		m  turns=0x2
	EOF
}

@test "the plain name covers clones, and fragments are not entries" {
	contains "$(nm "$fixtures/clones")" scaled.constprop. audited.isra. guarded.part. mostly_hot.cold
	trace -p 'scaled $params' -p 'audited number account->balance' -p 'guarded number' \
		-p 'mostly_hot number' -- "$fixtures/clones"
	expect "$events" <<-'EOF'
		scaled  factor=7 number=1
		scaled  factor=7 number=2
		audited  number=3 balance=@(500|<optimized out>)
		audited  number=4 balance=@(600|<optimized out>)
		guarded  number=5
		guarded  number=105
		guarded  number=6
		guarded  number=106
		mostly_hot  number=8
		mostly_hot  number=-9
	EOF
}

@test "a function inlined in a loop fires at each turn, unrolled or not" {
	same "$(objdump --disassemble=unrolled "$fixtures/clones" | grep -c '<consume>')" 4
	trace -p 'step turn' -- "$fixtures/clones"
	same "$events" "$(printf 'step  turn=%d\n' 10 11 12 13 20 21 22)"
}

@test "shared libraries fire, before main and after each dlopen" {
	trace -p 'loading round' -x "$fixtures/libshared.so" -p 'shared_entry $params' -p 'library_helper $params' \
		-x "$fixtures/libplugin.so" -p 'plugin_entry $params' -- "$fixtures/loader" "$fixtures/libplugin.so"
	expect "$events" <<-'EOF'
		shared_entry  number=1 text="constructor"
		library_helper  number=2 origin="library"
		shared_entry  number=2 text="main"
		library_helper  number=3 origin="library"
		loading  round=1
		plugin_entry  number=1 text="loaded"
		loading  round=2
		plugin_entry  number=2 text="loaded"
	EOF
}

@test "a path may hold a space, a colon and a non-ASCII letter" {
	mkdir 'a b:ż'
	cp "$fixtures/flood" 'a b:ż/flood'
	trace -p 'hit number' -- './a b:ż/flood' 1
	same "$events" 'hit  number=1'
}

@test "without DWARF a symbol still fires, with a warning" {
	trace -p hit -- "$fixtures/no-dwarf" 2
	same "$events" $'hit\nhit'
	contains "$(<stderr)" warning 'has no DWARF'
}

@test "a function that starts with a lock prefix is refused, not silently missed" {
	refused 1 "$xprobe" -p starts_locked -- "$fixtures/hazards"
	contains "$stderr" 'cannot probe' starts_locked 'probe a function that calls it'

	# The refusal must not depend on the file being mapped at the time.
	refused_untouched 1 "$xprobe" -x "$fixtures/hazards" -p harmless -p starts_locked "${witnesses[@]}"
	contains "$stderr" 'cannot probe' starts_locked
}

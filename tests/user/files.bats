#!/usr/bin/env bats
# Tracing through side files, symbol versions, aliases and IFUNCs, in files with any name.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; the helpers set variables
# bats file_tags=any-kernel

load ../helpers
load ../files

# traces_foo PROGRAM
traces_foo() {
	trace -p 'foo $params' -p 'foo:3 result' -p 'last=foo.c:8 result' -- "$1" || return
	expect "$events" <<-'EOF' || return
		foo  i=20
		foo_L3  result=40
		last  result=41
	EOF
	contains "$("$xprobe" -x "$1" -L foo)" '0  int foo(int i)' '3      result += 1;' || return
	matches "$("$xprobe" -x "$1" -V foo)" 'int[[:space:]]+i'
}

@test "foo, built with LTO and linked to a main without, has its parameters and lines" {
	contains "$(readelf -wi "$files/foo")" '<artificial>'
	traces_foo "$files/foo"
	trace -p 'foo:1 i' -- "$files/foo"
	same "$events" 'foo_L1  i=20'
}

@test "a program under /tmp/perf-..., or with a misleading name, is an ordinary program" {
	local folder name status=0
	for folder in "$(mktemp -d /tmp/perf-checkXXXX)" "$(mktemp -d '/tmp/perf-x XXXX')"; do
		for name in test roadmap perf-1.map vmlinux a.ko 'a:ü.debug'; do
			if in_guest && [[ $name != roadmap ]]; then continue; fi
			cp "$files/foo" "$folder/$name" && traces_foo "$folder/$name" || status=1
		done
		rm -r "$folder"
	done
	((status == 0))
}

expect_sample_events() {
	expect "$events" <<-'EOF'
		everywhere  number=1 how="inlined"
		everywhere  number=2 how="pointer"
		everywhere  number=3 how="constant"
	EOF
}

@test "a stripped program is traced through a build-id folder" {
	take_apart "$values" app "debug/$(build_id_path "$values")"
	trace --debug-dir debug -p 'everywhere $params' -- ./app
	expect_sample_events
}

@test "with --symfs the running file is traced, and its copy only describes it" {
	local copy
	copy=root$(pwd -P)/app
	mkdir -p "${copy%/*}"
	cp "$values" "$copy"
	strip -o app "$values"
	trace --symfs root -p 'everywhere $params' -- ./app
	expect_sample_events

	cp "$fixtures/builds/gcc-O3-pie/values" "$copy"
	refused_untouched 1 "$xprobe" --symfs root -x ./app -p everywhere "${witnesses[@]}"
	contains "$stderr" "$copy is from another build"
}

@test "MiniDebugInfo gives the static functions of a stripped program" {
	with_mini_debug_info "$values" app
	trace -p 'recurse depth=$arg1:s32' -p namesake -- ./app
	expect "$events" <<-'EOF'
		recurse  depth=2
		recurse  depth=1
		recurse  depth=0
		namesake
		namesake
	EOF
}

@test "a name covers all its versions, a version picks one, and one address fires once" {
	cp "$files"/{versions-user,libversions.so.1} .
	local name probes=()
	for name in all=api old=api@V1 new=api@@V2 steady nickname scripted@V1; do
		probes+=(-p "$name n=\$arg1:s32")
	done
	for _ in whole stripped; do
		trace -x libversions "${probes[@]}" -- ./versions-user
		expect "$events" <<-'EOF'
			all  n=1
			old  n=1
			all  n=2
			new  n=2
			steady  n=3
			nickname  n=3
			steady  n=4
			nickname  n=4
			steady  n=5
			nickname  n=5
			scripted  n=6
		EOF
		strip libversions.so.1
	done
}

@test "an IFUNC fires once for each call, in its implementation, and never in its resolver" {
	local program
	for program in "$files"/ifuncs-*; do
		if in_guest && [[ $program != *-O2 ]]; then continue; fi
		echo "$program"
		trace -p 'direct number' -p 'helped number' -p 'cloned number' -- "$program"
		expect "$events" <<-'EOF'
			direct  number=1
			helped  number=2
			cloned  number=5
		EOF
	done
}

@test "libc's string functions fire on any processor, in a static program and a stripped libc" {
	cp "$(gcc -print-file-name=libc.so.6)" "$files"/measures{,-static} .
	mkdir no-debug-files
	local mask
	for mask in '' -AVX512F,-AVX512VL,-AVX2,-AVX,-SSSE3,-ERMS; do
		export GLIBC_TUNABLES=glibc.cpu.hwcaps=$mask
		measures_are_seen -- ./measures-static
		LD_LIBRARY_PATH=$PWD measures_are_seen --symfs no-debug-files -x ./libc.so.6 -- ./measures
	done
}

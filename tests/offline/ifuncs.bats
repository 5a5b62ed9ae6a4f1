#!/usr/bin/env bats
# An IFUNC's sites are all of its implementations, or it is refused.
# shellcheck disable=SC2154 # the helpers set variables

load ../helpers
load ../files

# field NAME OPTION...: that field of each site, sorted, on one line.
field() {
	"$xprobe" -n --format json "${@:2}" | jq -r ".$1" | sort | xargs
}

@test "the sites are what the resolver can return, through helpers too, and nothing else" {
	local program
	for program in "$files"/ifuncs-*; do
		echo "$program"
		same "$(field symbol -x "$program" -p direct)" 'direct_0 direct_1'
		same "$(field symbol -x "$program" -p helped)" 'helped_0 helped_1 helped_2'
		matches "$(field symbol -x "$program" -p cloned)" \
			'^cloned.avx2[.0-9]* cloned.default[.0-9]* cloned.sse4.2[.0-9]*$'
	done
}

@test "a resolver that reads a table or a variable, or that asks the vDSO, is refused" {
	local program name
	for program in "$files"/ifuncs-*; do
		for name in listed stored; do
			refused 1 "$xprobe" -n -x "$program" -p $name
			contains "$stderr" "'$name'" IFUNC 'not all of its implementations'
		done
	done
	for name in time gettimeofday; do
		refused 1 "$xprobe" -n -x libc -p $name
		contains "$stderr" IFUNC vDSO
	done
}

@test "whatever the loader picks in libc and libm is a site, without their debug files" {
	local library names name address probes mask
	mkdir no-debug-files
	for library in libc.so.6 libm.so.6; do
		mapfile -t names < <(readelf -W --dyn-syms "$(gcc -print-file-name=$library)" |
			awk '$4 == "IFUNC" && sub(/@@.*/, "", $8) && $8 !~ /^time$|gettimeofday/ { print $8 }')
		((${#names[@]} > 30))
		probes=()
		for name in "${names[@]}"; do probes+=(-p "$name"); done
		"$xprobe" -n --format json --symfs no-debug-files -x $library "${probes[@]}" 2>stderr |
			jq -r '"\(.event) \(.address)"' | while read -r name address; do
			# A site may be one instruction in; each implementation starts at a multiple of 16.
			printf '%s %#x\n' "$name" $((address / 16 * 16))
		done | sort -u >sites
		# Some of libm's begin with an instruction that is unsafe to probe. That must be said.
		if [[ $library == libm.* ]]; then
			sed -nE 's/.* ([^ ]+): calls through (0x[0-9a-f]+) are not traced.*/\1 \2/p' stderr |
				sort -u -o sites - sites
		fi
		for mask in '' -AVX512F,-AVX512VL -AVX512F,-AVX512VL,-AVX2,-FMA \
			-AVX512F,-AVX512VL,-AVX2,-FMA,-AVX,-SSE4_2,-SSE4_1,-SSSE3,-ERMS; do
			GLIBC_TUNABLES=glibc.cpu.hwcaps=$mask "$files/chosen" $library "${names[@]}"
		done | sort -u >chosen
		same "$(comm -13 sites chosen)" ''
	done
}

@test "memcpy's old version is a function, and its new one an IFUNC" {
	local old new
	old=$(field address -x libc -p memcpy@GLIBC_2.2.5)
	new=$(field address -x libc -p memcpy@GLIBC_2.14)
	same $((old)) $((0x$(nm -D "$(gcc -print-file-name=libc.so.6)" | awk '$3 == "memcpy@GLIBC_2.2.5" { print $1 }')))
	matches "$new" '^(0x[0-9a-f]+ ){5}'
}

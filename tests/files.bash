# shellcheck shell=bash
# What the tests of side files and of damage share. They take programs apart with binutils.
# shellcheck disable=SC2016,SC2034,SC2154 # $params is xprobe's; helpers.bash sets variables

files=$fixtures/files
sample_probes=(-p 'everywhere $params' -p 'namesake $params' -p 'visit node->scores[1]'
	-p 'recurse:3 depth')

# sites OPTION...: prints the sites and values of the sample probes, without the file's name.
sites() {
	"$xprobe" -n --format json "${sample_probes[@]}" "$@" |
		jq -c 'del(.object) | (.file, .call_file | strings) |= sub(".*/"; "")'
}

# reads_like ORIGINAL OPTION...: the options lead to just what ORIGINAL's own DWARF says.
reads_like() {
	local expected
	expected=$(sites -x "$1")
	contains "$expected" '"inlined":true' '"name":"how"' '"name":"depth"' || return
	same "$(sites "${@:2}")" "$expected"
}

# is_refused OPTION... -- PART...: the sample probes fail, with a message that has each PART.
is_refused() {
	local options=()
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	refused 1 timeout "$patience" "$xprobe" -n "${sample_probes[@]}" "${options[@]}" || return
	contains "$stderr" "${@:2}"
}

# take_apart ORIGINAL PROGRAM DEBUG_FILE [OBJCOPY_OPTION]...
take_apart() {
	mkdir -p "$(dirname "$2")" "$(dirname "$3")"
	objcopy --only-keep-debug "$1" "$3"
	objcopy --strip-all "${@:4}" "$1" "$2"
}

# build_id_path FILE: prints .build-id/ab/cdef.debug.
build_id_path() {
	readelf -n "$1" | sed -nE 's,.*Build ID: (..)(.*),.build-id/\1/\2.debug,p'
}

# build_values PROGRAM OBJECT_FOLDER COMPILER [FLAG]...: compiles in the working directory.
build_values() {
	local source objects=()
	mkdir -p "$2"
	for source in "$checkout"/tests/fixtures/values/*.c; do
		objects+=("$2/$(basename "$source" .c).o")
		"${@:3}" -g -D_GNU_SOURCE -c -o "${objects[-1]}" "$source" || return
	done
	"${@:3}" -o "$1" "${objects[@]}"
}

# section_extent FILE SECTION: sets $offset and $size.
section_extent() {
	read -r offset size < <(readelf -SW "$1" 2>/dev/null | sed 's/^.*\]//' |
		awk -v name="$2" '$1 == name { print "0x" $4, "0x" $5; exit }')
}

# overwrite FILE SECTION POSITION BYTES: BYTES has printf's escapes.
overwrite() {
	section_extent "$1" "$2" || return
	printf '%b' "$4" | dd of="$1" bs=1 seek=$((offset + $3)) conv=notrunc status=none
}

# with_mini_debug_info ORIGINAL PROGRAM: strips it as Fedora does.
with_mini_debug_info() {
	objcopy --only-keep-debug "$1" mini
	objcopy --strip-debug mini
	xz -f mini
	objcopy --strip-all --add-section .gnu_debugdata=mini.xz "$1" "$2"
}

# measures_are_seen OPTION...: traces a build of measures.c, among libc's own calls.
measures_are_seen() {
	trace -p 'strlen s=$arg1:string' -p 'strchr c=$arg2:x32' -p 'memcpy n=$arg3:u64' "$@" || return
	expect "$(grep -E 'measure me|n=4321$' <<<"$events")" <<-'EOF' || return
		strlen  s="measure me"
		memcpy  n=4321
	EOF
	same "$(grep 'c=0x1234$' <<<"$events")" 'strchr  c=0x1234'
}

#!/usr/bin/env bats
# --probes FILE: a file of probes must do what the same probes do after -p.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

flood=$fixtures/flood

like_options() {
	run -0 --separate-stderr "$xprobe" -n -x "$flood" "$@"
	contains "$output" 'again: 1 uprobe site' number
	same "$output" "$("$xprobe" -n -x "$flood" -p 'hit number' -p again=main)"
}

@test "comments, blank lines and any line ends are read like a clean file" {
	local text
	for text in 'hit number\nagain=main\n' 'hit number\nagain=main' 'hit number\r\nagain=main\r\n' \
		'hit number\ragain=main\r' '\xef\xbb\xbfhit number\nagain=main\n' \
		'\xef\xbb\xbf# main\n\n \t\n\thit\tnumber \n  # caf\xe9\nagain=main\n\n'; do
		printf '%b' "$text" >list
		like_options --probes list
	done
}

@test "UTF-16 is read with a byte order mark, and explained without one" {
	local order
	for order in LE BE; do
		printf '\xef\xbb\xbfhit number\r\nagain=main\r\n' | iconv -f UTF-8 -t "UTF-16$order" >list
		like_options --probes list
	done
	printf x >>list
	refused 2 "$xprobe" -n -x "$flood" --probes list
	contains "$stderr" 'list is not valid UTF-16'
	echo hit | iconv -f UTF-8 -t UTF-16LE >list
	refused 2 "$xprobe" -n -x "$flood" --probes list
	contains "$stderr" 'list:1: a NUL byte' UTF-8
}

@test "files, pipes and -p keep their order" {
	echo 'hit number' >first
	echo again=main >second
	like_options --probes first --probes second
	like_options --probes first -p again=main
	like_options -p 'hit number' --probes <(cat second)
	like_options --probes - --probes second <first
}

@test "a file takes the target before it, or else the one after it" {
	echo main >list
	run -0 "$xprobe" -n --probes list -x "$flood" -x "$fixtures/ticker" --probes list
	matches "$output" 'main: [^:]*/flood.*main_1: [^:]*/ticker'
}

@test "an error gives the file and the line" {
	printf '# first\r\n\r\nhit number->\r\n' >list
	refused_untouched 2 "$xprobe" -x "$flood" --probes list "${witnesses[@]}"
	contains "$stderr" 'xprobe: list:3: ' $'\n  hit number->\n'
	printf 'main\nhit numbre\n' >list
	run -1 "$xprobe" -n -x "$flood" --probes - <list
	contains "$output" 'xprobe: <stdin>:2: ' "did you mean 'number'?"
	echo 'hit number # why' >list
	refused 2 "$xprobe" -n -x "$flood" --probes list
	contains "$stderr" list:1: 'a comment takes a whole line'
}

@test "a file without probes is an error, or a warning if there are others" {
	: >list
	refused_untouched 2 "$xprobe" --probes list "${witnesses[@]}"
	contains "$stderr" 'no probe in list'
	echo '# hit' >list
	like_options -p 'hit number' --probes list -p again=main
	same "$stderr" 'xprobe: warning: no probe in list'
}

@test "what is missing, binary or endless is refused" {
	refused 1 "$xprobe" -n --probes absent
	contains "$stderr" 'cannot read probes from absent: no such file'
	refused 1 "$xprobe" -n --probes .
	contains "$stderr" 'is a directory'
	refused 2 "$xprobe" -n --probes "$flood"
	contains "$stderr" 'flood:1: a NUL byte'
	refused 1 "$xprobe" -n --probes /dev/zero
	contains "$stderr" '/dev/zero is over 1 MB'
}

@test "-o does not overwrite the file, under any name" {
	echo hit >list
	ln list link
	refused 1 "$xprobe" -n -x "$flood" --probes list -o link
	contains "$stderr" '-o link would overwrite the file of probes'
	# shellcheck disable=SC2094 # that is the mistake
	run -1 "$xprobe" -n -x "$flood" --probes - -o list <list
	same "$(<list)" hit
}

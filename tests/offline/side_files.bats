#!/usr/bin/env bats
# DWARF and symbols that are not in the program's own file: found, and never from another build.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; the helpers set variables

load ../helpers
load ../files

other=$fixtures/builds/gcc-O3-pie/values

@test "a debuglink is followed beside the program, into .debug, and under --debug-dir" {
	take_apart "$values" bin/app linked.dbg --add-gnu-debuglink=linked.dbg
	local place
	for place in bin bin/.debug debug "debug$(pwd -P)/bin"; do
		mkdir -p "$place"
		cp linked.dbg "$place"
		reads_like "$values" -x bin/app --debug-dir "$(mkdir -p debug && echo debug)"
		rm "$place/linked.dbg"
	done
	is_refused -x bin/app --debug-dir debug -- 'has no DWARF'
}

@test "without a build id, the debuglink's checksum decides" {
	objcopy --remove-section .note.gnu.build-id "$values" plain
	take_apart plain app app.debug --add-gnu-debuglink=app.debug
	reads_like "$values" -x app
	echo >>app.debug
	is_refused -x app -- 'app.debug was not used' checksum
}

@test "a build-id folder is searched under each --debug-dir and under --symfs" {
	take_apart "$values" app "second/$(build_id_path "$values")"
	mkdir -p first root/usr/lib
	reads_like "$values" -x app --debug-dir first --debug-dir second
	mv second root/usr/lib/debug
	reads_like "$values" -x app --symfs root
}

@test "a debug file from another build is named with both build ids, and a later one is used" {
	local path
	path=$(build_id_path "$values")
	take_apart "$other" app "stale/$path"
	take_apart "$values" app "fresh/$path"
	is_refused -x app --debug-dir stale -- "stale/$path was not used: it is from another build" \
		"$(readelf -n "$other" | sed -n 's/.*Build ID: //p')" \
		"$(readelf -n "$values" | sed -n 's/.*Build ID: //p')"
	reads_like "$values" -x app --debug-dir stale --debug-dir fresh 2>stderr
	[[ $(<stderr) != *stale* ]]
}

@test "a debug file that is from another build or cut short is named when symbols will do" {
	objcopy --only-keep-debug "$other" app.debug
	objcopy --strip-debug --add-gnu-debuglink=app.debug "$values" app
	run -0 --separate-stderr "$xprobe" -n -x app -p recurse
	contains "$output" recurse+0
	contains "$stderr" 'app.debug was not used: it is from another build'
	truncate -s 5000 app.debug
	run -0 --separate-stderr "$xprobe" -n -x app -p recurse
	contains "$stderr" 'app.debug is damaged or cut short'
}

@test "a debug file with symbols only gives the static functions" {
	objcopy --strip-debug "$values" symbols
	take_apart symbols app app.debug --add-gnu-debuglink=app.debug
	run -0 --separate-stderr "$xprobe" -n -x app -p namesake
	contains "$output" '2 uprobe sites'
}

@test "--symfs finds the program, and keeps an absolute link inside the folder" {
	mkdir -p root/opt/app-1 root/usr/bin
	cp "$values" root/opt/app-1/app
	ln -s /opt/app-1/app root/usr/bin/env
	reads_like "$values" --symfs root -x /opt/app-1/app
	reads_like "$values" --symfs root -x /usr/bin/env
}

@test "--symfs finds the vmlinux, and a vmlinux with symbols alone can be probed" {
	mkdir -p root/boot
	objcopy --strip-debug "$fixtures/other-vmlinux" root/boot/vmlinux-elsewhere
	run -0 --separate-stderr "$xprobe" -n --symfs root -k /boot/vmlinux-elsewhere -p main
	contains "$output" '1 kprobe site' main+0
	contains "$stderr" 'has no DWARF'
}

# shared_by_dwz ORIGINAL NAME_IN_THE_LINK [DWZ_OPTION]...: makes app and common.debug.
shared_by_dwz() {
	cp "$1" app
	cp "$1" twin
	dwz -m common.debug -M "$2" "${@:3}" app twin
	(($(stat -c %s app) < $(stat -c %s "$1")))
}

@test "dwz's shared file is found by a relative path, also from a build-id link" {
	shared_by_dwz "$values" ../.dwz/common.debug
	local link
	link=debug/$(build_id_path app)
	take_apart app stripped debug/bin/app.debug
	mkdir -p debug/.dwz "${link%/*}"
	mv common.debug debug/.dwz
	ln -s ../../bin/app.debug "$link"
	reads_like "$values" -x stripped --debug-dir debug
}

@test "dwz's shared file is found by its system path, or by its build id" {
	local place
	shared_by_dwz "$values" /usr/lib/debug/.dwz/x86_64/common.debug
	mkdir -p root/usr/lib/debug/.dwz/x86_64
	mv common.debug root/usr/lib/debug/.dwz/x86_64
	reads_like "$values" -x app --symfs root
	reads_like "$values" -x app --debug-dir root/usr/lib/debug
	shared_by_dwz "$values" /nowhere/common.debug
	place=debug/$(build_id_path common.debug)
	mkdir -p "${place%/*}"
	objcopy --compress-debug-sections=zstd common.debug "$place"
	rm common.debug
	reads_like "$values" -x app --debug-dir debug
}

@test "dwz's shared file is named if it is missing, from another build, or in DWARF 5's form" {
	shared_by_dwz "$fixtures/builds/gcc-O0-pie/values" common.debug
	mv common.debug stale
	shared_by_dwz "$values" common.debug
	rm common.debug
	is_refused -x app -- 'needs common.debug, which is missing'
	mv stale common.debug
	is_refused -x app -- 'common.debug was not used: it is from another build'
	shared_by_dwz "$values" common.debug --dwarf-5
	is_refused -x app -- .debug_sup 'without --dwarf-5'
}

@test ".dwo files are found after the program, they, or the whole tree has moved" {
	local compiler
	for compiler in gcc 'clang -gdwarf-4'; do
		mkdir tree
		# shellcheck disable=SC2086 # it has options
		(cd tree && build_values app obj/deep $compiler -O2 -gsplit-dwarf)
		local expected
		expected=$(sites -x tree/app)
		contains "$expected" '"inlined":true'
		mv tree/app .
		same "$(sites -x app)" "$expected"
		mv tree moved
		is_refused -x app -- 'needs obj/deep/' '.dwo, which is missing' --debug-dir
		same "$(sites -x app --debug-dir moved)" "$expected"
		same "$(sites -x app --debug-dir moved/obj/deep)" "$expected"
		mv moved/obj/deep/*.dwo .
		same "$(sites -x app)" "$expected"
		rm -r moved ./*.dwo
	done
}

@test ".dwo files may hold type units, or be compressed" {
	local version dwo
	for version in 4 5; do
		build_values app obj gcc -O2 -gdwarf-$version -gsplit-dwarf -fdebug-types-section
		reads_like "$values" -x app
	done
	build_values app obj gcc -O2 -gsplit-dwarf
	for dwo in obj/*.dwo; do objcopy --compress-debug-sections=zstd "$dwo"; done
	contains "$(readelf -t obj/sites.dwo)" ZSTD
	reads_like "$values" -x app
}

@test "one .dwo that is missing, stale or damaged is named, since it could hold an inlined copy" {
	build_values stale old gcc -O1 -gsplit-dwarf
	build_values app obj gcc -O2 -gsplit-dwarf
	refused 1 "$xprobe" -n -x app -p recurse -o obj/sites.dwo
	mv obj/main.dwo kept
	is_refused -x app -- 'obj/main.dwo, which is missing'
	cp old/sites.dwo obj/main.dwo
	is_refused -x app -- 'obj/main.dwo was not used: it is from another build'
	head -c 300 kept >obj/main.dwo
	is_refused -x app -- 'obj/main.dwo is damaged or cut short'
}

@test "a stale .dwo is refused even where gcc gave both builds one id" {
	local source=$checkout/tests/fixtures/files/foo.c
	gcc -O2 -g -gsplit-dwarf -fcf-protection=full -c -o 1.o "$source"
	gcc -O2 -g -gsplit-dwarf -fcf-protection=none -c -o 2.o "$source"
	same "$(readelf -wi 1.dwo 2.dwo 2>/dev/null | grep 'DWO ID' | uniq | wc -l)" 1
	gcc -o app 2.o "${source%.c}-main.c"
	"$xprobe" -n -x app -p 'foo i'
	cp 1.dwo 2.dwo
	refused 1 "$xprobe" -n -x app -p 'foo i'
	contains "$stderr" '2.dwo is from another build' foo
}

@test "a .dwp package is refused by name" {
	build_values app obj clang -O2 -gsplit-dwarf
	llvm-dwp -e app -o app.dwp
	rm obj/*.dwo
	is_refused -x app -- 'app.dwp was not used' 'cannot read .dwp'
}

@test "MiniDebugInfo adds to the dynamic symbols, without repeating any" {
	with_mini_debug_info "$files/libversions.so.1" library
	same "$("$xprobe" -x library -F '*' 2>/dev/null | grep -cE '^(unexported|scripted)')" 2
	run -0 --separate-stderr "$xprobe" -n -x library -p unexported -p scripted
	contains "$output" 'unexported: 1 uprobe site' 'scripted: 1 uprobe site'
}

@test "MiniDebugInfo that is damaged or from another build is refused" {
	with_mini_debug_info "$other" app
	objcopy --strip-all --add-section .gnu_debugdata=mini.xz "$values" app
	is_refused -x app -- MiniDebugInfo ' app ' 'another build'
	with_mini_debug_info "$values" app
	overwrite app .gnu_debugdata 100 'not xz'
	is_refused -x app -- MiniDebugInfo damaged
}

# object_of OPTION...: prints the file that the sites are in.
object_of() {
	"$xprobe" -n --format json "$@" 2>/dev/null | jq -r .object | sort -u
}

@test "a library's short name leads to the file that the loader uses" {
	local libc name
	libc=$(realpath "$(ldd "$values" | awk '$1 == "libc.so.6" { print $3 }')")
	for name in libc libc.so libc.so.6; do
		same "$(object_of -x $name -p getpid)" "$libc"
	done
	refused 1 "$xprobe" -n -x libc.so.7 -p getpid
	contains "$stderr" "no such file 'libc.so.7'" library
	same "$(object_of -x libversions -p api -- "$files/versions-user")" \
		"$(realpath "$files/libversions.so.1")"
}

@test "a short name is looked up in LD_LIBRARY_PATH and ld.so.cache, and must fit one library" {
	mkdir -p root/etc root/opt/lib
	cp "$files/libversions.so.1" root/opt/lib
	ln -s libversions.so.1 root/opt/lib/libversions.so
	local library
	library=$(realpath root/opt/lib/libversions.so.1)
	same "$(LD_LIBRARY_PATH=root/opt/lib object_of -x libversions -p api)" "$library"

	PATH=$PATH:/sbin ldconfig -X -f /dev/null -C root/etc/ld.so.cache "$PWD/root/opt/lib"
	mkdir -p "root$PWD/root"
	ln -s /opt "root$PWD/root/opt"
	same "$(object_of --symfs root -x libversions -p api)" "$library"

	cp "$fixtures/libshared.so" root/opt/lib/libversions.so.2
	LD_LIBRARY_PATH=root/opt/lib refused 1 "$xprobe" -n -x libversions -p api
	contains "$stderr" '2 libraries' "-x $library" libversions.so.2
}

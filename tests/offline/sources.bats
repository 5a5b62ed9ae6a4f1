#!/usr/bin/env bats
# Finding a source file, and noticing that it is no longer the one that was compiled.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

# build COMPILER [FLAG]...: makes ./shop from tree/src/shop.c.
build() {
	rm -rf tree
	mkdir -p tree/src
	cp "$checkout/tests/fixtures/shop.c" tree/src
	(cd tree && "$@" -g -O1 -c src/shop.c && "$@" -o ../shop shop.o)
}

# shows PATH ARGUMENT...: -L finds the source there.
shows() {
	run -0 --separate-stderr "$xprobe" -x ./shop -L sell:9+1 "${@:2}"
	same "$output" "<sell@$1:9>"$'\n      9      sales += count;'
}

# changed EVIDENCE: both -L and a lazy pattern refuse the source.
changed() {
	refused 1 "$xprobe" -x ./shop -L sell
	contains "$stderr" 'src/shop.c has changed since ./shop was built' "$1"
	refused 1 "$xprobe" -x ./shop -n -p 'sell;*puts*'
	contains "$stderr" 'src/shop.c has changed'
}

@test "a source that has moved is named, and -s finds it under any tail of its path" {
	build gcc
	mv tree moved
	refused 1 "$xprobe" -x ./shop -L sell
	contains "$stderr" "cannot find the source file $PWD/tree/src/shop.c" '-s DIR'
	mkdir empty
	shows moved/src/shop.c -s empty -s moved
	shows moved/src/shop.c --source moved/src
	refused 1 "$xprobe" -x ./shop -L sell -s empty
	contains "$stderr" 'no folder given with -s has it'
}

@test "-s comes first, and passes over another file of the same name" {
	build gcc
	mkdir -p other/src
	echo 'int other;' >other/src/shop.c
	cp tree/src/shop.c other
	shows other/shop.c -s other
}

@test "--symfs is put before the path" {
	build gcc
	mkdir -p "root$PWD"
	mv tree "root$PWD"
	shows "root/$PWD/tree/src/shop.c" --symfs root
}

@test "a relative build folder, as in Debian's packages, counts from here or from -s" {
	local compiler
	for compiler in gcc 'gcc -gdwarf-4' clang; do
		# shellcheck disable=SC2086 # a compiler and a flag
		build $compiler "-fdebug-prefix-map=$PWD=."
		shows ./tree/src/shop.c
		mv tree "moved $compiler"
		shows "moved $compiler/src/shop.c" -s "moved $compiler"
	done
}

@test "a folder that is not there is an error" {
	local option
	touch file
	for option in -s --debug-dir --symfs; do
		refused 1 "$xprobe" -x "$fixtures/flood" -n -p hit "$option" absent
		contains "$stderr" "cannot use $option absent: no such file"
		refused 1 "$xprobe" -x "$fixtures/flood" -n -p hit "$option" file
		contains "$stderr" 'not a directory'
	done
}

@test "other line ends, a byte order mark and a missing last newline change nothing" {
	local compiler
	for compiler in gcc clang; do
		build "$compiler"
		printf '\xef\xbb\xbf%s' "$(sed '$!s/$/\r/' "$checkout/tests/fixtures/shop.c")" >tree/src/shop.c
		touch shop
		shows "$PWD/tree/src/shop.c"
		same "$stderr" ''
	done
}

@test "clang's checksum catches a change of one character, and excuses a later time" {
	local flag
	for flag in -g -gsplit-dwarf -gz -gdwarf64; do
		build clang "$flag"
		touch -d tomorrow tree/src/shop.c
		shows "$PWD/tree/src/shop.c"
		same "$stderr" ''
		sed -i 's/sales = 40/sales = 41/' tree/src/shop.c
		changed MD5
	done
}

@test "without a checksum, lines that have moved or gone are caught, whatever the time" {
	local compiler edit
	for compiler in gcc 'clang -gdwarf-4'; do
		# shellcheck disable=SC2016 # sed's $
		for edit in 1G 1d '/sales += count/s/^/\n/' '/_restock((/,$d' d; do
			# shellcheck disable=SC2086 # a compiler and a flag
			build $compiler
			sed -i "$edit" tree/src/shop.c
			touch shop
			changed line || fail "after $edit, with $compiler"
		done
	done
}

@test "a source that is only newer gets a warning" {
	build gcc
	touch -d tomorrow tree/src/shop.c
	shows "$PWD/tree/src/shop.c"
	contains "$stderr" 'warning: ' 'src/shop.c is newer than ./shop'
}

@test "what macros and g++ declare is no sign of a change" {
	cat >made.cc <<-'EOF'
		#define GETTER(name) int get_##name(int index) { int copy = index; return copy; }
		#define alias real_name
		GETTER(size)
		int alias = get_size(1);
		struct Guard { ~Guard() { alias++; } } guard;
		int main()
		{
		    return [](int n) { return n; }(alias);
		}
	EOF
	g++ -g -o made made.cc
	run -0 --separate-stderr "$xprobe" -x ./made -L made.cc
	same "$stderr" ''
}

@test "source text cannot reach the terminal as an escape, and keeps its tabs" {
	printf 'int main(void)\n{\n\treturn 0; /* \e[2J \xe2\x80\xae \xff \xc3\xa9 \\n */\n}\n' >odd.c
	gcc -w -g -o odd odd.c
	run -0 "$xprobe" -x ./odd -L main:2+1
	same "${lines[1]}" $'      2  \treturn 0; /* \\x1b[2J \\u202e \\xff \xc3\xa9 \\n */'
}

@test "a pipe or a giant in the source's place is refused, and -o spares the source" {
	build gcc
	refused 1 "$xprobe" -x ./shop -L sell -o tree/src/shop.c
	contains "$stderr" 'would overwrite the source'
	truncate -s 100G tree/src/shop.c
	refused 1 "$xprobe" -x ./shop -L sell
	contains "$stderr" 'shop.c is over 64 MB'
	rm tree/src/shop.c
	mkfifo tree/src/shop.c
	refused 1 "$xprobe" -x ./shop -L sell
	contains "$stderr" 'shop.c is not a regular file'
}

#!/usr/bin/env bats
# -L, -V and -F. The witnesses are tests/fixtures/shop.c, nm and perf.
# shellcheck disable=SC2016,SC2154 # $vars is xprobe's; helpers.bash sets variables

load ../helpers

shop=$fixtures/shop-gcc
source=$checkout/tests/fixtures/shop.c

line_of() {
	grep -nF -m 1 "$1" "$source" | cut -d : -f 1
}

# The source text in a listing, and then its numbers.
text_in() {
	tail -n +2 <<<"$1" | cut -c 10-
}

numbers_in() {
	tail -n +2 <<<"$1" | cut -c -7 | xargs
}

# names ARGUMENT...: the variables that -V lists, one site a line.
names() {
	"$xprobe" --format json "$@" | jq -r '[.variables[].name] | join(" ")'
}

@test "-L shows a function to its closing brace, and numbers its statements" {
	local compiler
	for compiler in gcc clang; do
		run -0 --separate-stderr "$xprobe" -x "$fixtures/shop-$compiler" -L sell
		same "$stderr" ''
		same "$(text_in "$output")" "$(sed -n '/int sell(/,/^}/p' "$source")"
		same "$(numbers_in "$output")" '0 1 2 4 5 6 7 9 10@(| 11)'
		run -0 "$xprobe" -x "$fixtures/shop-$compiler" -L ring_up
		same "$(text_in "$output")" "$(sed -n '/void ring_up(/,/^}/p' "$source")"
		same "$(numbers_in "$output")" '0 2'
	done
}

@test "-L prints a range exactly as perf does" {
	local range first
	first=$(line_of 'for (int i')
	for range in sell:4+4 sell:4-9 sell@shop.c:5+1 "shop.c:$first+6" "fixtures/shop.c:$first-$((first + 3))"; do
		run -0 "$xprobe" -x "$shop" -L "$range"
		same "$output" "$(perf probe -x "$shop" -L "$range")"
	done
}

@test "every line that -L numbers in a file can be probed" {
	local compiler line probes
	for compiler in gcc clang; do
		run -0 "$xprobe" -x "$fixtures/shop-$compiler" -L shop.c
		same "$(text_in "$output")" "$(<"$source")"
		contains " $(numbers_in "$output") " " $(line_of 'till += amount') " " $(line_of 'sales += count') "
		probes=()
		for line in $(numbers_in "$output"); do probes+=(-p "shop.c:$line"); done
		run -0 "$xprobe" -n -x "$fixtures/shop-$compiler" "${probes[@]}"
	done
}

@test "-L explains a range that makes no sense" {
	local range
	for range in sell:4+0 sell:4-3 sell:4+ sell:4+x sell+4 'sell;*puts*' 0x1000 'sell count' e=sell; do
		refused 2 "$xprobe" -x "$shop" -L "$range"
	done
	refused 1 "$xprobe" -x "$shop" -L sell:35
	contains "$stderr" 'sell ends at line 11' 'shop.c:35'
	refused 1 "$xprobe" -x "$shop" -L shop.c:900
	contains "$stderr" "shop.c ends at line $(wc -l <"$source")"
	refused 1 "$xprobe" -x "$shop" -L sel
	contains "$stderr" "did you mean 'sell'?"
	refused 1 "$xprobe" -x "$fixtures/no-dwarf" -L hit
	contains "$stderr" 'has no DWARF'
}

@test "-V lays variables out as perf does" {
	run -0 "$xprobe" -x "$shop" -V sell
	same "$output" "$(printf '%s\n' 'Available variables at sell' $'\t@<sell+0>' \
		$'\t\tconst struct item *\titem' $'\t\tint\tcount' $'\t\tconst char *\tbuyer')"
	same "$(grep -v $'^\t\t' < <("$xprobe" -x "$shop" -V ring_up) | sort)" \
		"$(perf probe -x "$shop" -V ring_up | grep -v $'^\t\t' | sort)"
	run -0 "$xprobe" -x "$shop" -V sell --filter nothing
	contains "$output" $'\t\t(No matched variables)'
}

@test "-V lists what is in scope and still has a value" {
	local compiler
	for compiler in gcc clang; do
		same "$(names -x "$fixtures/shop-$compiler" -V sell:6)" 'item count total i price'
		same "$(names -x "$fixtures/shop-$compiler" -V sell:9)" 'item count total'
		same "$(names -x "$fixtures/shop-$compiler" -V ring_up)" $'amount\namount'
		same "$(names -x "$fixtures/shop-$compiler" -V sell --externs)" 'item count buyer sales till'
		same "$(names -x "$fixtures/shop-$compiler" -V sell:6 --externs --filter '*t* & !item')" 'count total till'
	done
}

@test "-V agrees with what a probe would read, in every build" {
	local build
	choose_builds
	for build in "${builds[@]}"; do
		"$xprobe" -q -x "$build/values" -V '*@parameters.c' --format json >listed
		"$xprobe" -qn -x "$build/values" -p '*@parameters.c $vars' --format json >planned 2>/dev/null
		# Structs and arrays may be readable in part.
		same "$(jq -r '.symbol as $at | .variables[] | "\($at) \(.name)"' listed | sort)" "$(jq -r '
			.symbol as $at | .args[] | select(.location | test("(^|[={]|, )[^<={, ][^={]*($|[,}])")) |
			"\($at) \(.name)"' planned | sort)" || fail "in $build"
	done
}

@test "--range gives the offsets at which a variable can be read" {
	run -0 "$xprobe" -x "$shop" -V sell:6 --range --externs
	contains "$output" $'\t\t[EXT]\tint\tsales\n' $'\t\t[VAL]\tlong int\tprice\t@<sell+['
	matches "$output" $'\t\t\\[INV\\]\tconst char \\*\tbuyer\t@<sell\\+\\[0-([0-9]+)\\]>'
	# The first call is free to overwrite the register that buyer came in.
	local end=${BASH_REMATCH[1]} start after_call
	start=$(nm "$shop" | awk '$3 == "sell" { print $1 }')
	after_call=$(objdump -d --disassemble=sell "$shop" | grep -m 1 -A 1 call | awk -F '[: ]+' 'END { print $2 }')
	same "$end" "$((16#$after_call - 16#$start))"
	run -0 "$xprobe" -x "$shop" -V sell:6 --range --filter buyer --format json
	same "$(jq -c '.variables[] | [.kind, .error, .ranges]' <<<"$output")" \
		"[\"parameter\",\"optimized out\",[{\"symbol\":\"sell\",\"start\":0,\"end\":$end}]]"
}

@test "-V explains why it has nothing to list" {
	refused 1 "$xprobe" -x "$fixtures/no-dwarf" -V hit
	contains "$stderr" 'has no DWARF'
	refused 1 "$xprobe" -x "$shop" -V sell:3
	contains "$stderr" 'nearby lines with code'
	refused 2 "$xprobe" -x "$shop" -V 'sell count'
	contains "$stderr" '-V takes no values'
}

@test "-F lists symbols and inlined functions, sorted and each once" {
	local symbols
	symbols=$(nm "$shop" | awk '$2 ~ /^[tT]$/ { print $3 }' | LC_ALL=C sort)
	same "$("$xprobe" -x "$shop" -F '*' --no-inlines)" "$symbols"
	same "$("$xprobe" -x "$shop" -F '*')" "$(LC_ALL=C sort <<<"$symbols"$'\nring_up')"
	run -0 --separate-stderr "$xprobe" -x "$shop" -F
	same "$output" "$(grep -v ^_ <<<"$symbols"$'\nring_up' | LC_ALL=C sort)"
	contains "$stderr" "-F '*' lists all"
}

@test "-F filters as perf does" {
	local filter
	for filter in 'se*l' 'main | _re*' '*_clones & !de*' '!(*e* | _*) & m*' '[ms]??[ln]' '[!s]ain'; do
		run -0 "$xprobe" -x "$shop" --no-inlines -F "$filter"
		same "$output" "$(perf probe -x "$shop" --funcs="$filter")"
	done
	same "$("$xprobe" -x "$shop" --funcs=main --filter sell)" $'main\nsell'
	run -0 --separate-stderr "$xprobe" -x "$shop" -F nothing
	same "$output" ''
	contains "$stderr" 'passes the filter'
}

@test "each name from -F is a probe" {
	local program
	objcopy --redefine-sym 'frame_dummy=odd name:*@"x' "$shop" odd
	for program in ./odd "$fixtures/clones" "$fixtures/entries-gcc" "$fixtures/no-dwarf"; do
		"$xprobe" -q -x "$program" -F >list
		run -0 "$xprobe" -n -x "$program" --probes list
	done
	same "$("$xprobe" -x ./odd -F 'odd*' | wc -l)" 1
}

@test "--format json gives a record for each line, site and function" {
	run -0 "$xprobe" -x "$shop" -L sell:8+2 --format json
	expect "$(jq -c '[.type, .file, .line, .function, .relative_line, .probeable, .text]' <<<"$output")" <<-EOF
		["line","tests/fixtures/shop.c",$(($(line_of 'sales += count') - 1)),"sell",8,false,"    }"]
		["line","tests/fixtures/shop.c",$(line_of 'sales += count'),"sell",9,true,"    sales += count;"]
	EOF
	run -0 "$xprobe" -x "$shop" -V sell --filter count --format json
	same "$(jq -c '[.type, .point, .symbol, .offset, .inlined, .variables]' <<<"$output")" \
		'["variables","sell","sell",0,false,[{"name":"count","type":"int","kind":"parameter"}]]'
	run -0 "$xprobe" -x "$shop" -F sell --format json
	same "$output" "{\"type\":\"function\",\"name\":\"sell\",\"object\":\"$(realpath "$shop")\"}"
}

@test "each action looks in a COMMAND without running it, and honours -o" {
	local action
	cp "$shop" shop
	for action in -L -V -F -D; do
		run -0 --separate-stderr "$xprobe" "$action" sell -o listing -- ./shop
		same "$output" ''
		contains "$(<listing)" sell
		same "$(<listing)" "$("$xprobe" "$action" sell -x ./shop)"
		refused 1 "$xprobe" "$action" sell -x ./shop -o shop
		refused 1 "$xprobe" "$action" sell -x ./absent -o listing
		contains "$(<listing)" sell
	done
	cmp shop "$shop"
}

@test "a reader that has gone is no error, and a full disk is" {
	local action
	for action in -L -V -F -D; do
		run -0 python3 -c 'import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
sys.exit(subprocess.call(sys.argv[1:], stdout=writer, restore_signals=False))' "$xprobe" -x "$shop" "$action" sell
		same "$output" ''
		refused 1 "$xprobe" -x "$shop" "$action" sell -o /dev/full
	done
}

@test "the kernel's variables and functions are listed from its file" {
	same "$(names -k "$XPROBE_TEST_VMLINUX" -V vfs_read)" 'file buf count pos'
	run -0 "$xprobe" -k "$XPROBE_TEST_VMLINUX" -V vfs_read --externs
	contains "$output" $'\tgeneric_ro_fops'
	[[ $output != *__UNIQUE_ID* ]]
	# new_sync_read exists only inlined, and start_kernel is freed after boot.
	run -0 "$xprobe" -k "$XPROBE_TEST_VMLINUX" -F 'vfs_read | new_sync_read | start_kernel'
	same "$output" $'new_sync_read\nvfs_read'
	refused 1 "$xprobe" -k "$XPROBE_TEST_VMLINUX" -L vfs_read
	contains "$stderr" fs/read_write.c '-s DIR'
}

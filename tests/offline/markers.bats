#!/usr/bin/env bats
# Looking at USDT markers without tracing them.
# shellcheck disable=SC2016,SC2154 # $arg1 and the like are xprobe's; helpers.bash sets variables

load ../helpers
load ../markers

# offset_of ADDRESS: in $shop, by the section that holds it.
offset_of() {
	local size start offset
	while read -r _ _ size start _ offset _; do
		if ((0x$start && $1 >= 0x$start && $1 < 0x$start + 0x$size)); then
			printf '0x%x\n' $(($1 - 0x$start + 0x$offset))
		fi
	done < <(objdump -h "$shop" | grep -E '^ +[0-9]+ ')
}

@test "-F lists each marker once, alone or with the functions" {
	local names
	names=$(readelf -n "$shop" | sed -n 's/^ *Name: /%shop:/p' | LC_ALL=C sort -u)
	same "$("$xprobe" -x "$shop" -F '%*')" "$names"
	same "$("$xprobe" -F '%*' -- "$shop")" "$names"
	contains "$("$xprobe" -q -x "$shop" -F)" "$names" $'\nfire_guarded\n'
	same "$("$xprobe" -x "$shop" -F '%shop:v*' --format json | jq -c '[.type, .name]')" '["marker","%shop:visit"]'
	contains "$("$xprobe" -x "$values" -F '%*' 2>&1)" 'has no USDT markers'
}

@test "a name with a control character is never printed" {
	"$xprobe" -x "$markers/notes" -F '%*' >names 2>notes
	contains "$(<names)" %odd:parts
	[[ $(<names) != *escape* ]]
	contains "$(<notes)" damaged
}

@test "-V gives the arguments their sizes and signs, before the function's variables" {
	expect "$("$xprobe" -x "$markers/builds/gcc-O0" -V %shop:order__done --format json |
		jq -r '.marker, (.variables[] | "\(.type) \(.name)")')" <<-'EOF'
		shop:order__done
		u64 $arg1
		u64 $arg2
		s32 $arg3
		const struct order * order
		int price
		int total
	EOF
}

@test "-n shows a marker's line, and no site in discarded code" {
	same "$("$xprobe" -n -x "$shop" -p %shop:order__done --format json | jq -c '[.marker, .kind, .line]')" \
		"[\"shop:order__done\",\"uprobe\",$(line_of markers/operands.c 'done')]"
	same "$(readelf -n "$markers/lld" | grep -c 'Name: visit')" 4
	"$xprobe" -n -x "$markers/lld" -p %shop:visit --format json >sites 2>notes
	same "$(jq -r .symbol sites)" $'main\nmain\nmain'
	same "$(<notes)" ''
}

@test "-D has perf's names and the semaphore, which a function there gets too" {
	local note place
	note=$(readelf -n "$shop" | grep -A 1 'Name: entered')
	matches "$note" 'Location: (0x[0-9a-f]+), .*Semaphore: (0x[0-9a-f]+)'
	place="$(realpath "$shop"):$(offset_of "${BASH_REMATCH[1]}")($(offset_of "${BASH_REMATCH[2]}"))"
	same "$("$xprobe" -x "$shop" -D 'g:call=entered' -D %sdt_shop:entered)" "p:g/call $place
p:sdt_shop/entered $place"
	matches "$("$xprobe" -x "$shop" -D '%shop:sizes $arg3 $arg1')" ' arg3=%dx:s16 arg1=%di:s8$'
	refused 1 "$xprobe" -x "$shop" -D '%shop:indexed $arg1'
	contains "$stderr" 'no arithmetic'
}

@test "a marker that is not there is explained" {
	refused 1 "$xprobe" -n -x "$shop" -p %shop:visits
	contains "$stderr" "no marker 'shop:visits'" "did you mean 'shop:visit'?"
	refused 1 "$xprobe" -n -p %shop:visits -- "$shop"
	contains "$stderr" "did you mean 'shop:visit'?"
	refused 1 "$xprobe" -n -p '%shop:{visit,nothing}' -- "$shop"
	contains "$stderr" "no marker 'shop:nothing'"
	for action in -np -D -V; do
		refused 1 "$xprobe" "$action" %plugin:called -- "$markers/linked"
		matches "$stderr" 'a library that it uses has one: add -x .*/libplugin.so$'
	done
	refused 1 "$xprobe" -n -x "$shop" -p '%shop:indexed $arg4'
	contains "$stderr" '%shop:indexed has 3 arguments'
	refused 1 "$xprobe" -n -x "$shop" --max-probes 2 -p %shop:visit
	contains "$stderr" 'more than 2 sites'
}

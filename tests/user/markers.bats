#!/usr/bin/env bats
# USDT markers. tests/everywhere has what depends on the kernel.
# bats file_tags=any-kernel
# shellcheck disable=SC2016,SC2154 # $arg1 and the like are xprobe's; helpers.bash sets variables

load ../helpers
load ../markers

@test "every compiler's and linker's markers fire with their arguments" {
	# Or the test would not be about these forms.
	matches "$(readelf -n "$shop")" '@8\(%r..,%r..,8\)'
	contains "$(readelf -n "$shop")" '@tally(%rip)'
	contains "$(readelf -n "$markers/builds/gcc-O2-nopie")" '@shelves+24(%rip)' '@shelves(,%r'
	for build in "$markers"/builds/*; do
		every_operand "$build"
	done
}

@test "a stripped file has its markers, but not the symbols that operands name" {
	strip -o bare "$shop"
	trace -p '%shop:{indexed,tally,guarded} $arg1' -- ./bare
	expect "$events" <<-'EOF'
		indexed  $arg1=-200
		tally  $arg1=<unknown symbol>
		guarded  $arg1=42
		guarded  $arg1=-42
	EOF
}

@test "of two statics with one name, the marker's own is read, or else neither" {
	strip --strip-debug --keep-file-symbols -o plain "$shop"
	# Without DWARF, only a static function shows which file it is from.
	trace -p '%shop:globals $arg1 $arg4' -p '%shop:tally $arg1' -- ./plain
	same "$events" $'globals  $arg1=-70 $arg4=<unknown symbol>\ntally  $arg1=901'
}

@test "arguments take casts, filters and actions, next to the function's variables" {
	trace -p '%sdt_shop:order-done ((struct order *)$arg1)->quantity $arg3:x32 order->item total $func' \
		-p 'odd=%shop:visit $params if $arg1 < 0 && $arg2:string == "tea"' -- "$markers/builds/gcc-O0"
	matches "$events" '^order__done  quantity=3 \$arg3=0xc item="tea" total=12 \$func=sell
odd  \$arg1=-1 \$arg2=[0-9]+$'
	trace --format json -p '%shop:v* => sum($arg1)' -- "$shop"
	same "$(jq -c 'select(.type == "aggregate") | [.event, .count, .value]' trace)" '["visit",3,300]'
}

@test "an argument that only some sites have is marked at the others" {
	trace -p '%shop:visit $arg2:string' -- "$shop"
	same "$events" $'visit  $arg2=<not at this site>\nvisit  $arg2=<not at this site>\nvisit  $arg2="tea"'
}

@test "a marker shares its instruction with a function's entry and return" {
	same "$("$xprobe" -n --format json -x "$shop" -p entered -p %shop:entered | jq .file_offset | uniq | wc -l)" 1
	trace -p 'call=entered' -p %shop:entered -p 'entered%return' -- "$shop"
	same "$events" $'call\nentered\nentered__return'
}

@test "a marker whose instruction another tracer holds without the semaphore is refused" {
	cp "$shop" shop
	start "$xprobe" -x ./shop -p entered -o other 2>notes
	eventually file_has notes tracing
	refused 1 "$xprobe" -p %shop:entered -- ./shop
	contains "$stderr" 'another tracer' semaphore
}

@test "a library's marker fires when it is loaded later" {
	trace -x "$markers/libplugin.so" -p '%plugin:* $params' -- "$shop" "$markers/libplugin.so"
	same "$events" 'called  $arg1=7'
}

@test "a running process has its semaphore raised and restored, also if xprobe is killed" {
	cp "$shop" shop
	watch_semaphore ./shop
	semaphore_is_restored -x ./shop
}

@test "rare operands are read or marked, and a moved file's notes are adjusted" {
	trace -p '%odd:{parts,unreadable,memory,unsized,merged,lone,partly,named,moved} $params' -- "$markers/notes"
	expect "$events" <<-'EOF'
		parts  $arg1=119 $arg2=-120 $arg3=30600 $arg4=1432778632
		unreadable  $arg1=<in a float register> $arg2=<thread-local> $arg3=<unknown symbol> $arg4=<unsupported location> $arg5=<unknown symbol> $arg6=3
		memory  $arg1={7, 0, 0} $arg2=18446744073709551623
		unsized  $arg1=30600 $arg2=7
		merged  $arg1=<unsupported location>
		lone
		named  $arg1=1
		partly
		moved  $arg1=8
	EOF
	contains "$(<stderr)" 'damaged USDT notes' 'merged with the marker %odd:twin' '%odd:partly is not traced at'
	[[ $(<stderr) != *'%odd:parts is not'* ]]
}

@test "a wrong note never gets a breakpoint or a write" {
	while read -r name reason; do
		refused_untouched 1 "$xprobe" -x "$markers/notes" -p "%odd:$name" "${witnesses[@]}"
		contains "$stderr" "$reason"
	done <<-'EOF'
		no_nop does not point at a nop
		inside the middle of an instruction
		in_data not in .probes
		in_lock not in .probes
		in_code not in .probes
		unaligned not in .probes
		in_bss not in the file's writable data
	EOF
}

@test "a semaphore that the kernel would raise in the wrong place is refused" {
	refused 1 "$xprobe" -p %shop:guarded -- "$markers/lld"
	contains "$stderr" 'wrong copy' separate-loadable-segments
	trace -p '%shop:indexed $arg1' -- "$markers/lld"
	same "$events" 'indexed  $arg1=-200'
}

@test "--pid traces a marker in its processes alone, whichever copy each runs" {
	cp "$shop" old
	cp "$markers/builds/gcc-O0" new
	start ./old watch >other
	local other=$started
	start ./old watch >bystander
	watch_semaphore ./new
	eventually file_has other off
	eventually file_has bystander off
	start "$xprobe" --pid "$watched,$other" --format json -p '%shop:guarded $arg1' -o trace 2>notes
	eventually file_has trace "\"pid\":$watched,"
	eventually file_has trace "\"pid\":$other,"
	kill -INT "$started"
	ends_with 0 "$started"
	states_become 'off on off '
	same "$(jq 'select(.type == "event") | .pid' trace | sort -u)" "$(printf '%s\n' "$watched" "$other" | sort)"
}

@test "libstdc++'s markers see an exception" {
	cp "$(g++ -print-file-name=libstdc++.so.6)" .
	g++ -x c++ -o throws - <<<'int main() { try { throw 42; } catch (int) {} }'
	trace -x ./libstdc++.so.6 -p '%libstdcxx:{throw,catch} thrown=*(int*)$arg1 type=((char**)$arg2)[1]' \
		-- env LD_LIBRARY_PATH=. ./throws
	same "$events" $'throw  thrown=42 type="i"\ncatch  thrown=42 type="i"'
}

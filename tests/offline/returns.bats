#!/usr/bin/env bats
# What -n says about %return, and what is refused before anything is attached.
# shellcheck disable=SC2016,SC2154 # probes name $retval; the helpers set $stderr and $returns

load ../helpers
load ../returns

# sites FILE PROBE FILTER
sites() {
	"$xprobe" -n --format json -x "$1" -p "$2" 2>stderr | jq -c "$3"
}

# refused_in FILE STATUS PROBE PART...
refused_in() {
	refused "$2" "$xprobe" -n -x "$returns/$1" -p "$3" || return
	contains "$stderr" "${@:4}"
}

@test "-n shows where each value of a return comes from" {
	expect "$(sites "$returns/gcc-O2/results" 'overwrite%return $retval count *out $entry(*out) $duration' \
		'[.event, .kind, .offset, .return], .args[].location')" <<-'EOF'
			["overwrite__return","uretprobe",0,true]
			"%ax"
			"$entry(%dx)"
			"+0($entry(%si))"
			"$entry(+0(%si))"
			"$duration"
		EOF
}

@test "where an exception can pass, the exits are the ret instructions that objdump shows" {
	local file=$returns/gcc-O2/throwing
	same "$(sites "$file" 'catching%return' '.kind, .exits[]' | tr -d '"')" \
		"uprobe"$'\n'"$(objdump -d --disassemble=_Z8catchingi "$file" |
			awk '$NF == "ret" { sub(":", "", $1); print "0x" $1 }')"
}

@test "a return site is at the local entry on ppc64le, and reads each architecture's register" {
	local probe='add_to_total%return' file=$checkout/build/ppc64le/fixtures/returns/gcc-O2/results
	same "$(sites "$file" "$probe" .offset)" \
		"$(readelf -sW "$file" | sed -n 's/.*<localentry>: \([0-9]*\)\].* add_to_total$/\1/p')"
	probe='negate%return $retval'
	same "$(sites "$file" "$probe" '.args[].location')" '"%gpr3"'
	same "$(sites "${file/ppc64le/arm64}" "$probe" '.args[].location')" '"%x0"'
}

@test "what belongs to a return is refused anywhere else" {
	refused_in gcc-O2/results 2 'negate $retval' '$retval is known only at a return' '%return'
	refused_in gcc-O2/results 2 'negate:1 $duration' '$duration is known only at a return'
	refused_in gcc-O2/results 2 'negate $entry(n)' '$entry(n) is known only at a return'
	refused_in gcc-O2/results 2 'negate%return $entry($retval)' 'not known at the entry'
	refused_in gcc-O2/results 2 'negate%return $entry' "'(' after \$entry"
}

@test "what a return does not have is refused" {
	refused_in gcc-O2/results 1 'add_to_total%return $retval' 'add_to_total' 'returns void'
	refused_in gcc-O0/pairs 1 'recurse%return below' "no variable 'below'"
	refused_in gcc-O0/results 1 'many%return &last' 'has no address'
	refused_in gcc-O2/results 1 'negate%return %ip' '%ip is not known at a return'
	refused_in stripped 1 'find%return $retval->id' 'has no type'
	refused_in gcc-O2/copies 1 'always_inlined%return' 'always inlined' 'always_inlined in main'
}

@test "functions that a return probe would break are refused, with the reason" {
	refused_in gcc-O2/results 1 '_start%return' 'nothing calls it'
	refused_in gcc-O2-static/switching 1 '_setjmp%return' 'it returns twice'
	refused_in gcc-O2-static/switching 1 'vfork%return' 'it returns twice'
	refused_in gcc-O2-static/switching 1 'swapcontext%return' 'it switches stacks'
	refused_in gcc-O2-static/switching 1 'exit%return' 'it never returns'
	refused_in gcc-O2/libcallbacks.so 1 'hand_over%return' 'tail call' 'exception'
	refused_in gcc-O2-static/pairs 1 'forward_blindly%return' 'tail call' 'may switch stacks'
	refused_in pairs-with-library 1 'forward_blindly%return' 'tail call' "the program's libraries"
	refused_in marked-go 1 'negate%return' 'Go moves its stacks'
}

@test "a fragment of a function has no return of its own" {
	refused_in gcc-O2/copies 1 'rarely_fails.cold%return' 'rarely_fails.cold'
}

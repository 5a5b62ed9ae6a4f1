#!/usr/bin/env bats
# Globs, braces, @FILE, quoting, offsets and addresses, live.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables
# bats file_tags=any-kernel

load ../helpers

@test "a glob and braces agree with the plain names, and name each event after its function" {
	local expected
	IFS= read -r -d '' expected <<-'EOF' || true
		everywhere  number=1
		everywhere  number=2
		everywhere  number=3
		outer  depth=10
		inner  depth=11
	EOF
	in_every_build -p 'everywh* number' -p '{out,inn}er depth' <<<"${expected%$'\n'}"
	trace -p 'e[uv]erywher? number' -p '{inner,outer,inn*r} depth' -- "$values"
	same "$events" "${expected%$'\n'}"
}

@test "a glob covers clones and leaves out fragments" {
	trace -p '{scal,guard}ed* number' -p 'mostly_h* number' -- "$fixtures/clones"
	expect "$events" <<-'EOF'
		scaled  number=1
		scaled  number=2
		guarded  number=5
		guarded  number=105
		guarded  number=6
		guarded  number=106
		mostly_hot  number=8
		mostly_hot  number=-9
	EOF
}

@test "a value that only some of a glob's functions have is marked at the others" {
	trace -p 'both={starts_with_loop,outer} depth' -- "$values"
	expect "$events" <<-'EOF'
		both  depth=10
		both  depth=<not at this site>
		both  depth=<not at this site>
	EOF
	contains "$(<stderr)" warning "'depth' cannot be read at every site"
}

@test "@FILE picks one of two statics with one name" {
	in_every_build -p 'a=namesake@other_unit.c number' -p 'b=names*@values/sites.c number' <<-'EOF'
		b  number=1
		a  number=2
	EOF
}

@test "--no-inlines leaves the calls through a pointer" {
	in_every_build --no-inlines -p 'everywhere number' <<<'everywhere  number=2'
}

@test "a name may hold \$ . * < > + : and a space" {
	trace -p 'cost$total number' -p 'pkg.Method number' -p 'star="deref*" number' -p 'escaped=deref\* number' \
		-p 'less<int> number' -p 'a\+b\:c number' -p '"operator new" number' -p 'glob=deref* number' -- "$fixtures/names"
	expect "$events" <<-'EOF'
		cost$total  number=1
		pkg.Method  number=2
		star  number=3
		escaped  number=3
		glob  number=3
		less<int>  number=4
		a+b:c  number=5
		operator new  number=6
		glob  number=7
	EOF
}

@test "an offset and an address are the instruction that objdump shows, and f+0 is never moved" {
	choose_builds
	local build symbols start call
	for build in "${builds[@]}"; do
		symbols=$build/values
		[[ ! -e $symbols.debug ]] || symbols=$symbols.debug
		start=$(nm "$symbols" 2>/dev/null | awk '$3 == "starts_with_loop" { print $1 }')
		[[ $start ]] || continue
		call=$(objdump -d --start-address="0x$start" "$build/values" |
			awk '/\tcall/ && !/fentry|call +\*/ { sub(":", "", $1); print $1; exit }')
		trace -p 'first=starts_with_loop+0 turns' -p "offset=starts_with_loop+$((0x$call - 0x$start)) %di:s32" \
			-p "address=0x$call %di:s32" -- "$build/values"
		expect "$events" <<-'EOF' || fail "that was $build"
			first  turns=3
			offset  %di=3
			address  %di=3
			offset  %di=2
			address  %di=2
			offset  %di=1
			address  %di=1
			first  turns=2
			offset  %di=2
			address  %di=2
			offset  %di=1
			address  %di=1
		EOF
	done
	((0x$call > 0x$start))
}

@test "an address in a stripped program is checked against its unwind tables" {
	local start
	start=$(nm "$fixtures/flood" | awk '$3 == "hit" { print $1 }')
	strip -o stripped "$fixtures/flood"
	trace -p "0x$start number=\$arg1:s32" -- ./stripped 2
	same "$events" "$(printf "abs_%x  number=%d\n" "0x$start" 1 "0x$start" 2)"
}

@test "a static that ThinLTO renamed goes by its plain name" {
	contains "$(nm "$fixtures/promoted")" kept_static.llvm.
	trace -p 'kept_static number' -p 'glob=kept_* number' -- "$fixtures/promoted"
	same "$events" $'kept_static  number=2\nglob  number=2\nkept_static  number=3\nglob  number=3'
}

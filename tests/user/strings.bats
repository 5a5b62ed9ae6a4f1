#!/usr/bin/env bats
# Strings that are hard to read or to print. The values are those in tests/fixtures/strings.c.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers

printf -v zeros '%020000d' 0

@test "memory that the program has not touched is read, up to the end of its mapping" {
	trace -p 'paged text' -p 'paged_number *number' -- "$fixtures/strings"
	expect "$events" <<-'EOF'
		paged  text="untouched"
		paged  text="half on a touched page"
		paged  text="on two untouched pages"
		paged  text="at the end"
		paged  text=<bad address>
		paged_number  *number=-123456789012
	EOF
}

@test "a string is cut after 256 bytes, and only then says so" {
	trace -p 'sized $params' -- "$fixtures/strings"
	expect "$events" <<-EOF
		sized  length=0 text=""
		sized  length=255 text="${zeros:0:255}"
		sized  length=256 text="${zeros:0:256}"
		sized  length=257 text="${zeros:0:256}"...
		sized  length=20000 text="${zeros:0:256}"...
	EOF
}

@test "--max-string raises the limit" {
	trace --max-string 20000 -p 'sized text' -- "$fixtures/strings"
	same "$events" "$(printf 'sized  text="%s"\n' '' "${zeros:0:255}" "${zeros:0:256}" "${zeros:0:257}" "$zeros")"
}

@test "--max-string lowers the limit for each string, and splits no character" {
	trace --max-string 3 -p 'odd text' -p 'several $params' -- "$fixtures/strings"
	expect "$events" <<-'EOF'
		odd  text="quo"...
		odd  text="lin"...
		odd  text="ż"...
		odd  text="bad"...
		several  first="one" second=<null pointer> between=2 third="thr"...
	EOF
}

@test "text escapes control characters and bytes that are not UTF-8" {
	trace -p 'odd text' -p oddly_named -- "$fixtures/strings"
	expect "$events" <<-'EOF'
		odd  text="quote\" backslash\\"
		odd  text="line\ntab\tescape\x1b[2J\x7f"
		odd  text="żółć €"
		odd  text="bad\xff\xc3("
		oddly_named
	EOF
	contains "$(<trace)" ' a"b\n\x1bc '
}

@test "JSON keeps every string valid, and marks those that are cut or escaped" {
	trace --format json --max-string 255 -p 'sized text' -p 'odd text' -p oddly_named -- "$fixtures/strings"
	expect "$(python3 "$checkout/tests/lib/check_records.py" trace)" <<-EOF
		sized sized {"text": ""}
		sized sized {"text": "${zeros:0:255}"}
		sized sized {"text": "${zeros:0:255}"} {"text": "truncated"}
		sized sized {"text": "${zeros:0:255}"} {"text": "truncated"}
		sized sized {"text": "${zeros:0:255}"} {"text": "truncated"}
		odd odd {"text": "quote\\" backslash\\\\"}
		odd odd {"text": "line\\ntab\\tescape\\u001b[2J\\u007f"}
		odd odd {"text": "\\u017c\\u00f3\\u0142\\u0107 \\u20ac"}
		odd odd {"text": "bad\\\\xff\\\\xc3("} {"text": "escaped"}
		oddly_named oddly_named {}
	EOF
}

@test "a full character array is read although its mapping ends with it" {
	trace -p 'paged_label label->text' -- "$fixtures/strings"
	same "$events" 'paged_label  text="eight ch"'
}

#!/usr/bin/env bats
# do_sys_open, whose real calls reach only inlined copies, and whose filename is in user memory.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers

setup_file() {
	require_guest
}

@test "the one-liner prints each path that cat opens exactly once" {
	echo a >A
	echo b >B
	LC_ALL=C strace -o calls -e trace=open,openat,creat cat A B >/dev/null
	LC_ALL=C "$xprobe" -p 'do_sys_open filename:string' -- cat A B >stdout 2>stderr

	same "$(sed -nE 's/^[0-9:.]{15} +cat +[0-9]+ +do_sys_open  filename=//p' stdout)" "$(grep -o '".*"' calls)"
	same "$(grep -c 'filename="[AB]"$' stdout)" 2
	same "$(grep -v do_sys_open stdout | tail -n +2)" $'a\nb'
	contains "$(<stderr)" "tracing 'do_sys_open filename:string' at 9 sites in the kernel"
}

@test "creat, open and openat each hit their own copy, with the vmlinux named by -k" {
	ln -s "/usr/lib/debug/boot/vmlinux-$(uname -r)" named
	trace -k named --format json -p 'do_sys_open filename flags' -- "$fixtures/opener"
	# The kernel adds O_LARGEFILE, 0100000, to the flags.
	expect "$(python3 "$checkout/tests/lib/check_records.py" trace)" <<-EOF
		do_sys_open __x64_sys_creat {"filename": "created", "flags": $((8#101101))}
		do_sys_open __x64_sys_open {"filename": "./created", "flags": $((8#500000))}
		do_sys_open __x64_sys_openat {"filename": "missing", "flags": $((8#100002))}
	EOF
}

@test "a user string that a kernel probe cannot read says why, and an empty one is empty" {
	trace -p 'do_sys_open filename' -p 'do_filp_open pathname->name' -- "$fixtures/opener" unreadable
	expect "$events" <<-'EOF'
		do_sys_open  filename=<page not present>
		do_filp_open  name="untouched"
		do_sys_open  filename=<null pointer>
		do_sys_open  filename=""
	EOF
}

#!/usr/bin/env bats
# The built-in variables, and the types that put a name on a number.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's or jq's; helpers.bash sets variables

load ../helpers
load ../results

@test "the built-in variables agree with /proc" {
	gather -x "$numbers" -p 'mine=work $pid $tid $ppid $uid $comm $cpu $target $event $func' -- sh -c \
		'setpriv --reuid 4321 taskset -c 0 /proc/self/fd/3 threads 1 1 3<"$0" & echo $$ $!; wait' "$numbers"
	local shell child
	read -r shell child <stdout
	same "$(events '.args | [."$pid", ."$tid" != ."$pid", ."$ppid", ."$target"]')" "[$child,true,$shell,$shell]"
	same "$(events '[.args | ."$uid", ."$comm", ."$cpu", ."$event", ."$func"] + [.tid == .args."$tid"]')" \
		'[4321,"3",0,"mine","work",true]'
}

@test "\$cgroup is the inode of the process's folder, and \$task tells threads apart" {
	local mount
	gather -p 'work => count() by $task, $cgroup' -- "$numbers" threads 1 7
	same "$(results .value)" 7
	mount=$(findmnt -n -f -t cgroup2 -o TARGET) || skip "cgroup2 is not mounted"
	same "$(results '.key."$cgroup"')" "$(stat -c %i "$mount$(sed -n 's/^0:://p' /proc/self/cgroup)")"
}

@test "errors, signals and system calls have their names, and other numbers stay numbers" {
	gather -p 'number e=n:errno s=n:signal c=n:syscall small=narrow:errno' -- "$numbers" list -2 0 9 -5000
	expect "$(events '[.args[]]')" <<-'EOF'
		["ENOENT",-2,-2,"ENOENT"]
		[0,0,"read",0]
		[9,"SIGKILL","mmap","EBADF"]
		[-5000,-5000,-5000,-5000]
	EOF
}

@test "every error and signal is named as Python names it" {
	local list
	list=$(python3 -c 'import errno; print(*(-n for n in errno.errorcode))')
	# shellcheck disable=SC2086 # one word for each
	gather -p 'number n e=n:errno' -- "$numbers" list $list
	events '"\(.args.n) \(.args.e)"' >named
	gather -p 'number n s=n:signal' -- "$numbers" list {1..31}
	events '"\(.args.n) \(.args.s)"' >>named
	same "$(python3 -c 'import errno, signal, sys
print(sum(int(n) == (-getattr(errno, name) if name[0] == "E" else getattr(signal, name))
          for n, name in map(str.split, sys.stdin)))' <named)" $(($(wc -w <<<"$list") + 31))
}

@test "numbers and addresses in network order" {
	gather -p 'number a=n:be16 b=n:be32 c=n:ipv4 if n:be16 != 0 && n:ipv4 != "1.2.3.4"' -- "$numbers" list 0x0100007f 0x04030201 0x10000
	same "$(events '[.args[]]')" '[32512,2130706433,"127.0.0.1"]'
	gather -p 'text six=s:ipv6' -- "$numbers" texts $'\x20\x01\x0d\xb8abcdefghijkl'
	same "$(events .args.six)" 2001:db8:6162:6364:6566:6768:696a:6b6c
}

@test "a socket address of each family" {
	gather -p 'connect_to address:sockaddr' -- "$fixtures/addresses"
	expect "$(events .args.address)" <<-'EOF'
		192.0.2.7:8080
		[2001:db8::1]:443
		/run/app.sock
		@hidden
		null
	EOF
}

@test "an argv is a list, and says where it is cut" {
	gather -p 'main argv:argv' -- "$numbers" texts '' 'two words' $'\e[1m'
	same "$(events '[.args.argv[1:], .errors]')" '[["texts","","two words","\u001b[1m"],null]'
	gather -p 'main argv:argv' -- "$numbers" list {1..200}
	same "$(events '[(.args.argv | length, last), .errors]')" '[128,"126",{"argv":"truncated"}]'
}

@test "a symbol names a function or a variable" {
	trace -p 'point function:symbol variable:symbol n=1L:symbol' -- "$stacks" point
	same "$events" 'point  function=left variable=counters+0x8 n=0x1'
}

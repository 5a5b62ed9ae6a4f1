#!/usr/bin/env bats
# Filters, aggregates, marks and stacks, which each kernel has to verify and each architecture to unwind.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's; helpers.bash sets variables

load ../helpers
load ../results

setup_file() {
	require_guest
}

@test "counts are exact with threads, while intervals turn" {
	gather -i 20ms --cumulative -p 'work => count() by thread % 2' -- "$numbers" threads 4 1000
	same "$(results .value | tail -n 2)" $'2000\n2000'
	gather -i 20ms -p 'work => stats(i - 100), hist(i), quantiles(i) by thread % 2, $comm' \
		-p 'all=work => max(i), lhist(i, 0, 1000, 500)' -- "$numbers" threads 4 1000
	expect "$(jq -cs 'map(select(.type == "aggregate")) | group_by(.function, .key)[]
		| [.[0].function, (map(.count) | add), (map(.sum) | add), (map(.min // empty) | min), (map(.max // .value) | max)]' trace)" <<-'EOF'
		["hist",2000,null,null,null]
		["hist",2000,null,null,null]
		["lhist",4000,null,null,null]
		["max",4000,null,null,999]
		["quantiles",2000,null,null,null]
		["quantiles",2000,null,null,null]
		["stats",2000,799000,-100,899]
		["stats",2000,799000,-100,899]
	EOF
}

@test "strings compare, match and serve as keys" {
	gather -p 'a=text was=previous => mark(s)' \
		-p 'text a.was if (s ~ "*.c?nf" || s == previous || s == "plain") && $comm == "numbers" && $since(a, note->body)' \
		-p 'main argv:argv' -- "$numbers" texts x.conf y y plain plainer
	same "$(events '.args[]')" "[\"$numbers\",\"texts\",\"x.conf\",\"y\",\"y\",\"plain\",\"plainer\"]"$'\n\ny\ny'
}

@test "user stacks are whole without frame pointers, under return probes too" {
	folded -p 'leaf => count() by $ustack' -p 'fork_in_road%return if 0 => mark(n)' -- "$stacks" roads 400
	same "$paths" $'main;fork_in_road;left;leaf 300\nmain;fork_in_road;right;folded_in;leaf 100'
	folded -p 'leaf => count() by $ustack' -- "$stacks" sort
	matches "$paths" '^main;qsort[^<]*;compare;leaf 1$'
}

@test "addresses have their symbols, and a longjmp ends \$in" {
	trace -p 'point function:symbol variable:symbol' -- "$stacks" point
	same "$events" 'point  function=left variable=counters+0x8'
	gather -p 'leaf n if $in(leave)' -- "$stacks" escapes
	same "$(events .args.n | head -n 3 | paste -sd ' ')" '0 1'
}

@test "a probe in the kernel has both stacks, and the caller is not skipped" {
	local stack
	for stack in '__task_pid_nr_ns' '__task_pid_nr_ns%return' '%syscalls:getppid'; do
		folded --no-inlines -p "$stack if \$in(ask_kernel) => count() by \$kstack, \$ustack" -- "$stacks" kernel 5
		# The first uprobe maps a page, and the kernel asks for a pid to report that.
		paths=$(grep ';getppid[; ]' <<<"$paths")
		case $guest:$stack in
		# Some kernels give a system call's tracepoint only the user's registers.
		*:%*) matches "$paths" '^main;ask_kernel;getppid(;[^ <]+)? 5$' ;;
		*-5.10:*%return) same "$paths" 'main;ask_kernel;getppid;<unknown return address>;__task_pid_nr_ns 5' ;;
		*) matches "$paths" '^main;ask_kernel;getppid;[^ <]+sys_getppid;(task_tgid_vnr;)?__task_pid_nr_ns 5$' ;;
		esac
	done
}

@test "a file has its path, across mounts" {
	mkdir -p outer/inner
	mount -t tmpfs none outer/inner
	mkdir outer/inner/deep
	echo text >outer/inner/deep/file.txt
	gather --no-inlines -p 'vfs_read file:path at=file->f_path.dentry:path if file:path ~ "*/inner/*.txt"' \
		-- head -c 1 outer/inner/deep/file.txt
	umount outer/inner
	same "$(events '.args[]')" "$PWD/outer/inner/deep/file.txt"$'\n/deep/file.txt'
}

@test "at the return of execve, the task has its new name, and the path is still known" {
	gather -p '%syscalls:execve%return filename $comm if $comm == "true"' -- env /bin/true
	same "$(events '[.args[]]')" '["/bin/true","true"]'
}

@test "system calls, errors and signals have this architecture's names" {
	gather -p '%raw_syscalls:sys_enter if id:syscall == "getppid" => count() by id:syscall' -- "$stacks" kernel 3
	same "$(results '[.key.id, .value]')" '["getppid",3]'
}

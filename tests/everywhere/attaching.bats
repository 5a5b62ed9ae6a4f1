#!/usr/bin/env bats
# Each way of attaching that a kernel has gives the same events, and its refusals are explained.
# shellcheck disable=SC2016,SC2154 # probes hold $; helpers.bash sets variables

load ../helpers

setup_file() {
	require_guest
}

# The second probe needs the kernel's load bias, and the third shares its site with the first.
trace_writes() {
	trace -v "$@" --kernel -p 'first=vfs_write text=$arg2:string' \
		-p 'global=vfs_write start=@_stext:x32' -p 'last=vfs_write size=$arg3:u64' -- "$fixtures/writers"
}

@test "a command's threads and descendants are followed, in the kernel and in the program" {
	local child='"child"'
	# A child has none of the program's pages yet, and only a sleepable probe can fetch them. On
	# ppc64le the text shares its 64K page with the code.
	[[ $guest != x86_64-5.10 ]] || child='<page not present>'
	start sh -c 'while :; do echo stranger >/dev/null; sleep 0.2; done'
	trace -p 'say text level' -p 'vfs_write size=$arg3:u64' -p 'vfs_write%return wrote=$retval:s64' \
		-- "$fixtures/writers"
	expect "$events" <<-EOF
		say  text="main" level=0
		vfs_write  size=4
		vfs_write__return  wrote=4
		say  text="thread" level=-1
		vfs_write  size=6
		vfs_write__return  wrote=6
		say  text=$child level=-2
		vfs_write  size=5
		vfs_write__return  wrote=5
		say  text="grandchild" level=-3
		vfs_write  size=10
		vfs_write__return  wrote=10
	EOF
}

@test "every way gives the same events, in command-line order" {
	local way text start expected='' ways=('perf perf events')
	[[ $arch != x86_64 ]] || ways+=('fentry fentry')
	[[ $guest != x86_64-6.12 ]] || ways+=('multi kprobe_multi')
	for way in "${ways[@]}"; do
		trace_writes --attach "${way%% *}"
		contains "$(<stderr)" "attached through ${way#* }"
		if [[ ! $expected ]]; then
			matches "$events" 'start=0x[0-9a-f]+'
			start=${BASH_REMATCH[0]}
			for text in main thread child grandchild; do
				printf -v expected '%sfirst  text="%s"\nglobal  %s\nlast  size=%d\n' \
					"$expected" "$text" "$start" "${#text}"
			done
		fi
		same "$events" "${expected%$'\n'}"
	done
}

@test "--check says which ways this kernel has" {
	local fentry=no multi=no sleepable=yes
	[[ $arch != x86_64 ]] || fentry=yes
	[[ $guest != x86_64-6.12 ]] || multi=yes
	[[ $guest != @(x86_64-5.10|ppc64le-6.1) ]] || sleepable=no
	run -0 "$xprobe" --check
	expect "$(sed -En 's/^(.{18}) (yes|no) .*/\1\2/p' <<<"$output" | tr -s ' ')" <<-EOF
		privileges yes
		BPF programs yes
		uprobes yes
		sleepable uprobes $sleepable
		uprobe_multi $multi
		kprobes yes
		fentry $fentry
		kprobe_multi $multi
		tracepoints yes
		kernel symbols yes
		kernel DWARF $(guest_has dwarf && echo yes || echo no)
		kernel BTF $(guest_has btf && echo yes || echo no)
		debuginfod no
	EOF
}

@test "a blacklisted function is named, and the rest are traced" {
	grep -qw notify_die /sys/kernel/debug/kprobes/blacklist
	trace --kernel -p '{notify_die,vfs_write}' -- "$fixtures/writers"
	same "$events" $'vfs_write\nvfs_write\nvfs_write\nvfs_write'
	matches "$(<stderr)" "calls through notify_die\+[0-9]+ are not traced: the function is on the kernel's blacklist[^;]*; probe a function that calls it"
}

@test "an offset inside an instruction is refused, with or without the code at hand" {
	refused_untouched 1 "$xprobe" --kernel -p vfs_write+1 "${witnesses[@]}"
	contains "$stderr" vfs_write+1 instruction
	[[ $stderr == *$'\n  '* && $stderr != *'jump label'* ]]
}

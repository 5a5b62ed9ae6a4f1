#!/usr/bin/env bats
# %return and seccomp, which on some x86-64 kernels crashes a program that is under a uretprobe.
# shellcheck disable=SC2016,SC2154 # probes name $retval; the helpers set $events and $returns

load ../helpers
load ../returns

# Under the filter and without kallsyms, xprobe cannot show that any kernel is safe.
doubt_the_kernel() {
	printf '#!/bin/bash\nexec unshare -m sh -c %q sh %q %q "$@"\n' \
		'mount --bind /dev/null /proc/kallsyms && exec "$@"' "$fixtures/confined" "$xprobe" >doubting
	chmod +x doubting
	xprobe=$PWD/doubting
}

@test "a program whose filter denies the uretprobe system call is unharmed" {
	local program=$returns/gcc-O2/results
	trace -x "$program" -p 'negate%return $retval' -- "$fixtures/confined" "$program"
	same "$events" 'negate__return  $retval=-5'
}

@test "a filter on xprobe itself does not rule out uretprobes in a kernel without that call" {
	local kind=uretprobe
	! grep -q 'sys_uretprobe$' /proc/kallsyms || kind=uprobe
	same "$("$fixtures/confined" "$xprobe" -n --format json -x "$returns/gcc-O2/results" \
		-p 'negate%return' | jq -r .kind)" "$kind"
}

@test "unless the kernel is shown to be safe, the return instructions give the same values" {
	doubt_the_kernel
	same "$("$xprobe" -n --format json -x "$returns/gcc-O2/results" -p 'negate%return' |
		jq -r .kind)" uprobe
	check_results "$returns/gcc-O2"
}

@test "unless the kernel is shown to be safe, what needs a uretprobe is refused" {
	doubt_the_kernel
	refused 1 "$xprobe" -x "$returns/gcc-O2/results" -D 'negate%return'
	contains "$stderr" 'could harm the program' seccomp
	refused 1 "$xprobe" -n -x "$returns/gcc-O2/pairs" -p 'forward_blindly%return'
	contains "$stderr" 'tail call' seccomp
	refused 1 "$xprobe" -n -x "$returns/gcc-O2/libcallbacks.so" -p 'measure_after%return'
	contains "$stderr" 'tail call' seccomp
}

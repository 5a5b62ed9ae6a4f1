#!/usr/bin/env bats
# Faults that take a machine of one's own.
# shellcheck disable=SC2016,SC2034,SC2154 # $retval and the like are xprobe's; the helpers set and use variables

load ../helpers
load ../faults
load ../live
load ../markers

second_cpu=/sys/devices/system/cpu/cpu1/online

setup_file() {
	require_guest
}

teardown() {
	end_background
	echo 1 >"$second_cpu"
}

@test "SIGKILL at any stage leaves nothing behind" {
	killed_at_each_stage
}

@test "a disk that fills up is an error in every format" {
	local format probe
	mkdir small
	mount -t tmpfs -o size=4K none small
	for format in text json csv perfetto folded prometheus; do
		probe='hit number'
		[[ $format != @(folded|prometheus) ]] || probe='hit => count() by number'
		refused 1 "$xprobe" -q --format "$format" -o small/trace -p "$probe" -- "$fixtures/flood" 1000
		contains "$stderr" 'no space left'
		rm -f small/trace
	done
	umount small
}

@test "two xprobes on one kernel function both get every hit" {
	local way probe='kernel_clone%return if $comm == "storm" && $retval > 0 => count()'
	for way in perf fentry; do
		attach --attach perf -p "$probe"
		"$xprobe" -q --format json -o second --attach "$way" -p "$probe" -- "$fixtures/storm" threads 100
		"$fixtures/storm" threads 50
		detach
		same "$(jq 'select(.type == "aggregate").count' second trace)" $'100\n150'
	done
}

@test "with every write on the machine traced, none of xprobe's own is" {
	attach -i 100ms -P '%syscalls:write%return count' -p ksys_write -p '%syscalls:write => count() by $pid'
	printf '%777s' '' >written
	eventually file_has trace '"count":777'
	sleep 0.5
	detach
	same "$(jq --argjson own "$tracer" 'select((.pid // .key["$pid"]) == $own and .type != "ready")' trace)" ''
}

# calls_on CPU: the numbers 1 to 100.
calls_on() {
	taskset -c "$1" "$fixtures/storm" threads 100
}

@test "a CPU that goes offline keeps its hits, and one that comes online is traced" {
	local probes=(-x "$fixtures/storm" -p 'hit => sum(number)' -p 'hit => count() by $cpu' -p 'hit $ustack')
	# Its perf events then belong to the CPU that goes.
	launcher=(taskset -c 1)
	attach "${probes[@]}"
	launcher=()
	calls_on 1
	echo 0 >"$second_cpu"
	calls_on 0
	detach
	same "$(count_and_sum trace)" '200 10100'
	same "$(counts)" '0 100, 1 100, 200'

	attach -i 200ms --cumulative "${probes[@]}"
	echo 1 >"$second_cpu"
	calls_on 1
	detach
	same "$(count_and_sum trace | tail -n 1)" "$(first_numbers 100)"
	same "$(jq -r 'select(.type == "event").args["$ustack"][0].symbol' trace | uniq -c | xargs)" '100 hit'
}

@test "a uprobe that is a perf event takes CAP_SYS_ADMIN" {
	copy_for_another_user
	needs bpf,perfmon,sys_admin -p 'hit => sum(number)' -- ./storm threads 5
}

# The copy has an inode of its own, although stat goes on showing the old number.
@test "a program that an overlay copies up is reported, and its stacks are still named" {
	mount -t tmpfs layers "$PWD"
	cd "$PWD"
	mkdir lower upper work merged
	cp "$fixtures/storm" lower
	mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work layers merged
	run -0 "$xprobe" -x merged/storm -p 'hit => count()' -- chmod g+w merged/storm
	local warned=$output
	run -0 "$xprobe" -p 'main $ustack' -- merged/storm threads 1
	umount --lazy "$PWD"
	contains "$output" storm.c: __libc_start_main _start
	[[ $output != *warning:* ]]
	contains "$warned" "warning: the overlay may have copied $PWD/merged/storm"
}

@test "a kernel stack that the kernel's own limit cuts short is marked" {
	local limit=/proc/sys/kernel/perf_event_max_stack probe=(-p 'vfs_mkdir $kstack' -- mkdir)
	run -0 "$xprobe" "${probe[@]}" whole
	[[ $output == *entry_SYSCALL_64* && $output != *truncated* ]]
	echo 2 >"$limit"
	run "$xprobe" "${probe[@]}" cut
	echo 127 >"$limit"
	[[ $status == 0 && $output == *do_mkdirat* && $output != *entry_SYSCALL_64* && $output == *'<truncated>'* ]]
}

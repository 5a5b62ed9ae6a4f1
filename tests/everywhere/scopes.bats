#!/usr/bin/env bats
# --pid, --cgroup and --comm, whose tests in BPF differ from kernel to kernel.
# shellcheck disable=SC2016,SC2154 # the probes have $ words; helpers.bash sets variables

load ../helpers
load ../results
load ../live

setup_file() {
	require_guest
}

# counts_only_below FOLDER NAME: --cgroup NAME is to stand for FOLDER/shop.
counts_only_below() {
	mkdir -p "$1"/shop/till "$1/shopping"
	install_service bin
	serve deep bin/service
	echo "$started" >"$1/shop/till/cgroup.procs"
	local deep=$started
	serve other bin/service
	echo "$started" >"$1/shopping/cgroup.procs"
	local other=$started
	attach --cgroup "$2" --comm 'serv*' -x service -p 'request => count() by tag' \
		--kernel -p '%syscalls:getppid => count() by $comm'
	order deep call=2 fork=1 sync name=renamed call=100 sync
	order other call=100 sync
	echo "$other" >"$1/shop/cgroup.procs"
	order other tag=joined call=3
	echo exit | tee deep.in >other.in
	ends_with 0 "$deep"
	ends_with 0 "$other"
	rmdir "$1"/shop/till "$1/shop" "$1/shopping"
	ends_with 0 "$tracer"
	same "$(counts)" 'child 1, deep 2, joined 3, service 1'
	contains "$(<stderr)" "cgroup $1/shop was removed"
}

@test "--cgroup counts what is in it and below it at each hit, until it is removed" {
	counts_only_below /sys/fs/cgroup /sys/fs/cgroup/shop
}

@test "the same in cgroup v1" {
	mkdir /run/v1
	mount -t cgroup -o freezer v1 /run/v1
	counts_only_below /run/v1 /shop
	umount /run/v1
}

@test "--pid counts each thread of one process, in a file that it has on an overlay" {
	mkdir -p /dev/shm/layers/{upper,work,merged}
	install_service /dev/shm/layers/lower
	mount -t overlay -o lowerdir=/dev/shm/layers/lower,upperdir=/dev/shm/layers/upper,workdir=/dev/shm/layers/work \
		layers /dev/shm/layers/merged
	serve other /dev/shm/layers/lower/service
	local other=$started
	serve chosen /dev/shm/layers/merged/service pool
	local chosen=$started
	attach --pid "$chosen" -p 'request%return => count() by tag'
	order other call=100
	order chosen call=1 threads=2 fork=100
	detach
	same "$(counts)" 'chosen 33'
	run ! code_is_patched "$other" /dev/shm/layers/lower/service
	attach --pid "$chosen,$other" -p 'request => count() by tag'
	order other call=2
	order chosen call=3
	detach
	same "$(counts)" 'chosen 3, other 2'
}

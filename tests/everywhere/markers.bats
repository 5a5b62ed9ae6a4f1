#!/usr/bin/env bats
# USDT markers, whose operands differ with the architecture and whose semaphores the kernel raises.
# shellcheck disable=SC2016,SC2154 # $arg1 and the like are xprobe's; helpers.bash sets variables

load ../helpers
load ../markers

setup_file() {
	require_guest
}

@test "markers fire with their arguments, and a semaphore is raised and restored" {
	every_operand "$shop"
	# The host has tried these for x86-64.
	if [[ $arch != x86_64 ]]; then
		every_operand "$markers/builds/clang-O2"
		trace -x "$markers/libplugin.so" -p '%plugin:called $arg1' -- "$shop" "$markers/libplugin.so"
		same "$events" 'called  $arg1=7'
	fi
	watch_semaphore "$shop"
	semaphore_is_restored -x "$shop"
}

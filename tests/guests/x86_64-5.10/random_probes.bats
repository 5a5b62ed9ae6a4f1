#!/usr/bin/env bats
# Random probes before the oldest verifier, and through a link in its folder, before the newest.

load ../../helpers
load ../../random_probes

setup_file() {
	require_guest
}

@test "random probes in a program load, or are plainly refused" {
	random_probes_load program 12
}

@test "random probes in the kernel load, or are plainly refused" {
	random_probes_load kernel 12
}

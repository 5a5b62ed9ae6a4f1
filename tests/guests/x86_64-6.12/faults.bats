#!/usr/bin/env bats
# Links of many sites go with xprobe, and the capabilities in docs/privileges.md are enough.
# shellcheck disable=SC2016,SC2154 # $ustack and the like are xprobe's; the helpers set variables

load ../../helpers
load ../../faults
load ../../markers
load ../../manual

setup_file() {
	require_guest
}

@test "SIGKILL at any stage leaves nothing behind" {
	killed_at_each_stage
}

@test "each kind of trace runs with only its capabilities" {
	local sum=(-p 'hit => sum(number)') storm=(-- ./storm threads 5)
	copy_for_another_user
	needs bpf,perfmon "${sum[@]}" "${storm[@]}"
	needs perfmon,bpf "${sum[@]}" "${storm[@]}"
	needs bpf,perfmon,sys_admin -p 'hit => sum(number) by $ustack' "${storm[@]}"
	needs bpf,perfmon,syslog "${sum[@]}" -p 'kernel_clone => count()' "${storm[@]}"
	same "$(jq 'select(.function == "count").count' trace)" 5
	needs bpf,perfmon,sys_admin,dac_override "${sum[@]}" -p '%sched:sched_process_fork => count()' "${storm[@]}"
	same "$(jq 'select(.function == "count").count' trace)" 5
}

@test "another user's process takes CAP_SYS_PTRACE" {
	copy_for_another_user
	install "$fixtures/ticker" .
	start ./ticker 10000 20 >said
	eventually file_has said pid
	refused 1 with_capabilities bpf,perfmon --pid "$started" -p tick -c 3
	contains "$stderr" CAP_SYS_PTRACE
	with_capabilities bpf,perfmon,sys_ptrace --pid "$started" -p 'tick number' -c 3 >trace
	same "$(jq -sc '[.[].args.number // empty] | [length, .[2] - .[0]]' trace)" '[3,2]'
}

@test "the manual's line for another user" {
	copy_for_another_user
	install_manual_programs
	local line
	line=$(page_text docs/privileges.md | grep '^    setpriv')
	PATH=.:$PATH LD_LIBRARY_PATH=. eval "$line" >trace
	contains "$(<trace)" 'path="/index.html"' 'path="/api/cart"'
}

#!/usr/bin/env bats
# The same probes give the same answers from DWARF, from BTF and from kallsyms alone.
# shellcheck disable=SC2016,SC2154 # probes have dollars; helpers.bash sets variables

load ../helpers

setup_file() {
	require_guest
}

# Where there is DWARF, this makes xprobe do without it.
without_dwarf=(--kallsyms /proc/kallsyms)

# times_said TEXT: how many lines of the file `stderr` have it.
times_said() {
	grep -cF "$1" stderr || true
}

@test "the headline, system calls, members and enums give one answer" {
	trace --kernel -p 'do_sys_open filename:string dfd' -p 'sys_write fd buf:string(9) count' \
		-p 'sys_pwrite64 $params' -p 'sys_getppid $params' \
		-p 'sys_mmap $arg1:u64 $arg2:u64 $arg3:u64 $arg4:u64 $arg5:u64 $arg6:u64' \
		-p 'vfs_write count name=file->f_path.dentry->d_name.name:string flags=((struct file *)$arg1)->f_flags&3 type=(enum pid_type)1 PIDTYPE_SID' \
		-- "$fixtures/known-calls"
	expect "$events" <<-'EOF'
		do_sys_open  filename="written" dfd=-100
		sys_write  fd=40 buf="some text" count=9
		vfs_write  count=9 name="written" flags=1 type=PIDTYPE_TGID PIDTYPE_SID=3
		sys_pwrite64  fd=40 buf="some text" count=3 pos=77
		vfs_write  count=3 name="written" flags=1 type=PIDTYPE_TGID PIDTYPE_SID=3
		do_sys_open  filename="missing" dfd=99
		sys_mmap  $arg1=0 $arg2=65536 $arg3=1 $arg4=2 $arg5=99 $arg6=131072
		sys_getppid
	EOF
	local notes=1
	if guest_has dwarf; then notes=0; fi
	same "$(times_said 'calls that were inlined are not seen')" $notes
	same "$(times_said "apt install linux-image-$(uname -r)-dbg")" $notes
	same "$(times_said 'its callers have moved to do_sys_openat2')" $notes
}

@test "without DWARF, moved callers are followed and system calls keep their arguments" {
	trace "${without_dwarf[@]}" --kernel -p 'do_sys_open filename:string' -p _do_fork \
		-p 'sys_write fd count' -p sys_open -p 'sys_openat%return $retval<0' -p 'vfs_write $arg3:u64' \
		-- "$fixtures/known-calls"
	expect "$events" <<-'EOF'
		do_sys_open  filename="written"
		sys_openat__return  $retval<0=0
		sys_write  fd=40 count=9
		vfs_write  $arg3=9
		vfs_write  $arg3=3
		do_sys_open  filename="missing"
		sys_openat__return  $retval<0=1
		_do_fork
	EOF
	same "$(times_said '_do_fork: its callers have moved to kernel_clone')" 1
	# arm64 keeps open(2) for 32-bit programs alone.
	local notes=0
	[[ $arch != arm64 ]] || notes=1
	same "$(times_said 'sys_open: tracefs does not list it')" $notes
}

@test "a duplicated name has a site in each function, and a call hits one" {
	local anchor=_text entry=0 base address expected=()
	[[ $arch != arm64 ]] || anchor=_stext
	[[ $arch != ppc64le ]] || entry=8
	grep -E " (type_show|$anchor)\$" /proc/kallsyms >symbols
	read -r base _ <symbols
	while read -r address _; do
		expected+=("p:probe/type_show $anchor+$((0x$address - 0x$base + entry))")
	done < <(grep type_show symbols)
	((${#expected[@]} >= 8))

	"$xprobe" --no-inlines -D type_show >defined
	same "$(grep -F " $anchor+" defined)" "$(printf '%s\n' "${expected[@]}")"
	if guest_has dwarf; then
		"$xprobe" "${without_dwarf[@]}" -D type_show >defined
		same "$(grep -F " $anchor+" defined)" "$(printf '%s\n' "${expected[@]}")"
	fi

	trace "${without_dwarf[@]}" --kernel -p 'type_show attribute=+0(+0($arg2)):string' -- cat /sys/class/net/lo/type
	same "$events" 'type_show  attribute="type"'
}

@test "a name that cannot be trusted is refused, and \$argN is the cure" {
	local cause='functions have that name, which BTF does not tell apart'
	guest_has btf || cause='there is no BTF either'
	refused_untouched 1 "$xprobe" "${without_dwarf[@]}" --kernel -p 'type_show buf' "${witnesses[@]}"
	contains "$stderr" "$cause" 'read $arg1' "linux-image-$(uname -r)-dbg"
}

# shown_with KPTR_RESTRICT COMMAND...
shown_with() {
	local before status=0
	before=$(</proc/sys/kernel/kptr_restrict)
	echo "$1" >/proc/sys/kernel/kptr_restrict
	"${@:2}" || status=$?
	echo "$before" >/proc/sys/kernel/kptr_restrict
	return $status
}

@test "hidden addresses are named, with the cure" {
	refused_untouched 1 shown_with 2 "$xprobe" "${without_dwarf[@]}" --kernel -p vfs_read "${witnesses[@]}"
	contains "$stderr" 'the addresses in /proc/kallsyms are hidden' 'sysctl kernel.kptr_restrict=1'
}

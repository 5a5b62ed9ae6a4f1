#!/usr/bin/env bats
# --kallsyms: a kernel that is known by its list of symbols alone.
# shellcheck disable=SC2016,SC2154 # probes have dollars; helpers.bash sets variables

load ../helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cat >symbols <<-'EOF'
		0000000000001000 A per_cpu_counter
		ffffffff81000000 T _stext
		ffffffff81000000 T _text
		ffffffff81000010 T entry_SYSCALL_64
		ffffffff81000100 T __pfx_vfs_read
		ffffffff81000110 T vfs_read
		ffffffff81000200 t vfs_read.part.0
		ffffffff81000300 t show
		ffffffff81000400 t show
		ffffffff81000500 t show.isra.0
		ffffffff81000600 T __x64_sys_write
		ffffffff81000700 T __x64_sys_open
		ffffffff81000800 T do_sys_open
		ffffffff81000900 t do_sys_openat2
		ffffffff81000a00 T _do_fork
		ffffffff81000b00 T __sched_text_start
		ffffffff81000b00 T schedule
		ffffffff81000c00 t vfs_read.cold
		ffffffff81000d00 T _etext
		ffffffff82000000 D jiffies
		ffffffff83000000 T _sinittext
		ffffffff83000000 T start_kernel
		ffffffff83000100 t show
		ffffffff83000200 T _einittext
		ffffffffc0000000 t bpf_prog_1234	[bpf]
	EOF
}

# definitions ARGUMENT...: sets $output and $stderr.
definitions() {
	run -0 --separate-stderr "$xprobe" --kallsyms symbols "$@"
}

@test "each function of a name is a site, but no fragment, padding or boot code is" {
	definitions -D 'vfs_read $arg3' -D show -D 'all=*_read'
	expect "$output" <<-'EOF'
		p:probe/vfs_read _text+272 arg1=%dx:x64
		p:probe/show _text+768
		p:probe/show _text+1024
		p:probe/show _text+1280
		p:probe/all _text+272
	EOF
	same "$(grep -c 'calls that were inlined are not seen' <<<"$stderr")" 1
	contains "$stderr" '-k FILE'
}

@test "a clone's arguments are read only under its own name" {
	definitions -n -p 'show $arg1' -p 'show.isra.0 $arg2'
	same "$(grep -c %di <<<"$output") $(grep -c %si <<<"$output")" '2 1'
	contains "$stderr" 'cannot be read at every site' "show.isra.0 is a compiler's clone"
}

@test "-F lists functions, and not the linker's marks" {
	definitions -F '*'
	same "${lines[*]}" '__x64_sys_open __x64_sys_write _do_fork do_sys_open do_sys_openat2 entry_SYSCALL_64 schedule show vfs_read'
}

@test "system calls share one base, and their arguments are the saved registers" {
	# The offsets are those of di, si, dx, r10, r8 and r9 in the kernel's struct pt_regs.
	definitions -D 'sys_write $arg1 $arg2 $arg3 $arg4 $arg5 $arg6' -D sys_open -D '__x64_sys_write $arg1'
	expect "$output" <<-'EOF'
		p:probe/sys_write _text+1536 arg1=+112(%di):x64 arg2=+104(%di):x64 arg3=+96(%di):x64 arg4=+56(%di):x64 arg5=+72(%di):x64 arg6=+64(%di):x64
		p:probe/sys_open _text+1792
		p:probe/__x64_sys_write _text+1536 arg1=%di:x64
	EOF
	definitions -D 'sys_*'
	same "$output" $'p:probe/sys_write _text+1536\np:probe/sys_open _text+1792'
	refused 1 "$xprobe" --kallsyms symbols -D 'sys_write $arg7'
	contains "$stderr" 'a system call has no $arg7'
	refused 1 "$xprobe" --kallsyms symbols -D 'sys_write fd'
	contains "$stderr" 'read $arg1 to $arg6'
	refused 1 "$xprobe" --kallsyms symbols -D sys_wirte
	contains "$stderr" "did you mean 'sys_write'?"
}

@test "an offset counts from a system call's wrapper, and never from a successor" {
	definitions -D 'first=sys_write+0 $arg3' -D later=sys_write+9 -D old=do_sys_open+9
	expect "$output" <<-'EOF'
		p:probe/first _text+1536 arg1=+96(%di):x64
		p:probe/later _text+1545
		p:probe/old _text+2057
	EOF
	refused 1 "$xprobe" --kallsyms symbols -D 'sys_write+9 $arg3'
	contains "$stderr" 'known only where a function is entered'
}

@test "moved callers are followed only to a successor that exists" {
	definitions -D 'do_sys_open filename:string' -D _do_fork
	expect "$output" <<-'EOF'
		p:probe/do_sys_open _text+2304 filename_string=+0(%si):string
		p:probe/_do_fork _text+2560
	EOF
	contains "$stderr" 'do_sys_open: its callers have moved to do_sys_openat2'
	[[ $stderr != *kernel_clone* ]]
	refused 1 "$xprobe" --kallsyms symbols -D 'do_sys_open $arg3'
	contains "$stderr" 'does not take its $arg3'
}

@test "a list from another editor or in another order reads like a clean one" {
	local probes=(-D 'show @jiffies' -D sys_write) clean
	definitions "${probes[@]}"
	clean=$output
	{ printf '\xef\xbb\xbf' && sort -r symbols | sed 's/$/ \r\n\r/'; } | head -c -4 >messy
	mv messy symbols
	definitions "${probes[@]}"
	same "$output" "$clean"
}

@test "arm64 is told by its names, and counts from _stext" {
	sed -i '/ _text$/d; s/entry_SYSCALL_64/__arm64_sys_read/; s/__x64_/__arm64_/' symbols
	definitions -D 'vfs_read $arg3' -D 'sys_write $arg3'
	expect "$output" <<-'EOF'
		p:probe/vfs_read _stext+272 arg1=%x2:x64
		p:probe/sys_write _stext+1536 arg1=+16(%x0):x64
	EOF
}

@test "ppc64le's symbols give the same sites as its vmlinux" {
	local vmlinux probes=(--no-inlines -D 'vfs_read $arg3' -D 'sys_write $arg1 $arg3' -D type_show)
	vmlinux=$("$checkout/tools/lab" --guest ppc64le-6.1 --vmlinux)
	nm -n --defined-only "$vmlinux" >symbols
	definitions "${probes[@]}"
	contains "$output" 'arg1=%gpr5' 'arg1=+24(%gpr3)' 'arg2=+40(%gpr3)'
	same "$output" "$("$xprobe" -k "$vmlinux" "${probes[@]}")"
}

@test "a ppc64le kernel without wrappers takes a system call's arguments in registers" {
	sed -i 's/entry_SYSCALL_64/system_call_common/; s/__x64_sys_open/sys_read/; s/__x64_//' symbols
	echo 'ffffffff81000700 t __se_sys_read' >>symbols
	definitions -D 'sys_write $arg3'
	same "$output" 'p:probe/sys_write _text+1544 arg1=%gpr5:x64'
}

@test "hidden addresses are refused, except to list names" {
	sed -i 's/^[0-9a-f]*/0000000000000000/' symbols
	refused 1 "$xprobe" --kallsyms symbols -D vfs_read
	contains "$stderr" 'the addresses in symbols are hidden' 'as root' kptr_restrict
	definitions -F 'vfs_* | s*'
	same "${lines[*]}" 'schedule show vfs_read'
}

@test "what is no list of a kernel's symbols is refused" {
	refused 1 "$xprobe" --kallsyms absent -D vfs_read
	contains "$stderr" absent 'no such file' --kallsyms
	refused 1 "$xprobe" --kallsyms . -D vfs_read
	contains "$stderr" 'is a directory'
	refused 1 "$xprobe" --kallsyms /dev/null -D vfs_read
	contains "$stderr" 'lists no symbols'
	refused 1 "$xprobe" --kallsyms "$xprobe" -D vfs_read
	contains "$stderr" ':1 is not a kernel symbol'
	refused 1 "$xprobe" --kallsyms <(head -n 9 symbols) -D vfs_read
	contains "$stderr" 'from _stext to _etext'
	refused 1 "$xprobe" --kallsyms <(grep -v entry_ symbols) -D vfs_read
	contains "$stderr" 'unknown architecture'
	refused 1 "$xprobe" --kallsyms "$(guest_root x86_64-6.12)"/boot/System.map-* -D vfs_read
	contains "$stderr" 'real System.map is in its -dbg package'
}

#!/usr/bin/env bats
# -n: the sites and locations, checked against binutils and the x86-64 calling convention.
# shellcheck disable=SC2016,SC2154 # jq expands its variables; helpers.bash sets others

load ../helpers

# sites FILTER ARGUMENT...: applies a jq filter to each site record.
sites() {
	"$xprobe" -n --format json "${@:2}" >records
	jq -r "$1" records
}

@test "text lists each site, and each value's type and place" {
	local line
	line=$(grep -n 'void take_nine(' "$checkout/tests/fixtures/values/parameters.c")
	run -0 "$xprobe" -n -x "$values" -p 'take_nine $params'
	expect "$(tr -s ' ' <<<"$output")" <<-EOF
		take_nine: 1 uprobe site in $(realpath "$values")
		 take_nine+0 tests/fixtures/values/parameters.c:${line%%:*}
		 a int %di
		 b long int %si
		 c int %dx
		 d long int %cx
		 e int %r8
		 f long int %r9
		 g short int +8(%sp)
		 h long int +16(%sp)
		 i const char * +24(%sp)
	EOF
}

@test "a site record has the documented fields" {
	local line
	line=$(grep -n 'void hit(' "$checkout/tests/fixtures/flood.c")
	run -0 sites '{type, event, kind, object, symbol, offset, file, line, inlined, args} | tojson' \
		-x "$fixtures/flood" -p 'named=hit n=number'
	expect "$output" <<-EOF
		{"type":"site","event":"named","kind":"uprobe","object":"$(realpath "$fixtures/flood")","symbol":"hit","offset":0,"file":"tests/fixtures/flood.c","line":${line%%:*},"inlined":false,"args":[{"name":"n","type":"int","location":"%di"}]}
	EOF
}

@test "in every build, the file offset is where objdump has the function" {
	local build offset
	choose_builds
	for build in "${builds[@]}"; do
		echo "${build##*/}"
		offset=$(nm "$build"/values* 2>/dev/null | awk '$3 == "visit" { print "0x" $1; exit }')
		matches "$(objdump -dF --start-address="$offset" --stop-address=$((offset + 1)) "$build/values")" \
			'File Offset: (0x[0-9a-f]+)\):'
		offset=$((BASH_REMATCH[1]))
		same "$(sites '"\(.symbol) \(.file_offset - .offset)"' -x "$build/values" -p visit)" "visit $offset"
	done
}

@test "inlined copies are listed with the symbol that holds them" {
	run -0 sites '"\(.symbol) \(.inlined)"' -x "$values" -p everywhere
	same "$(sort <<<"$output")" $'call_sites true\ncall_sites true\neverywhere false'
}

@test "a target applies to the probes after it, or else to those before" {
	local filter='"\(.event) \(.kind) \(.object | sub(".*/"; ""))"'
	run -0 sites "$filter" -x "$fixtures/flood" -p a=main -p b=hit -x "$fixtures/ticker" -p c=main \
		-k "$XPROBE_TEST_VMLINUX" --kernel -p d=vfs_read
	expect "$output" <<-EOF
		a uprobe flood
		b uprobe flood
		c uprobe ticker
		d kprobe ${XPROBE_TEST_VMLINUX##*/}
	EOF
	run -0 sites "$filter" -p a=main -p b=hit -x "$fixtures/flood"
	same "$output" $'a uprobe flood\nb uprobe flood'
}

@test "with no target, the command's own function wins, and the kernel has the rest" {
	run -0 sites '"\(.event) \(.kind)"' -k "$XPROBE_TEST_VMLINUX" -p vfs_read -p vfs_write -- "$fixtures/other-vmlinux"
	same "$output" $'vfs_read uprobe\nvfs_write kprobe'
}

@test "-n starts no command, makes no bpf call, and writes to -o" {
	run -0 strace -f -o calls -e trace=bpf,perf_event_open \
		"$xprobe" -n -o listing -x "$fixtures/flood" -p hit -- touch started
	same "$output" ''
	contains "$(<listing)" hit+0
	[ ! -e started ]
	run -1 grep '(' calls
}

@test "do_sys_open has nine sites, eight of them inlined in the system calls" {
	run -0 sites '"\(.symbol) \(.inlined) \(.kind) \(.file) \(.args[0].name)"' \
		-k "$XPROBE_TEST_VMLINUX" -p 'do_sys_open filename:string'
	expect "$(LC_ALL=C sort <<<"$output")" <<-'EOF'
		__ia32_compat_sys_open true kprobe fs/open.c filename
		__ia32_compat_sys_openat true kprobe fs/open.c filename
		__ia32_sys_creat true kprobe fs/open.c filename
		__ia32_sys_open true kprobe fs/open.c filename
		__ia32_sys_openat true kprobe fs/open.c filename
		__x64_sys_creat true kprobe fs/open.c filename
		__x64_sys_open true kprobe fs/open.c filename
		__x64_sys_openat true kprobe fs/open.c filename
		do_sys_open false kprobe fs/open.c filename
	EOF

	# Offsets count from where nm has the symbols.
	local symbol offset addresses=()
	nm "$XPROBE_TEST_VMLINUX" | grep -E 'sys_(open|creat)' >symbols
	while read -r symbol offset; do
		addresses+=("$(printf '0x%x' $((0x$(grep " $symbol$" symbols | cut -d' ' -f1) + offset)))")
	done < <(jq -r '"\(.symbol) \(.offset)"' records)
	same "$(jq -r .address records | xargs)" "${addresses[*]}"
}

@test "unknown names in the kernel get suggestions" {
	refused 1 "$xprobe" -n -k "$XPROBE_TEST_VMLINUX" -p 'vfs_read cnt'
	matches "$stderr" "^xprobe: no variable 'cnt' at vfs_read \(fs/read_write.c:[0-9]+\)"
	contains "$stderr" $'\n  vfs_read cnt\n           ^~~\n' "did you mean 'count'? Readable here: file, buf, count, pos"
	refused 1 "$xprobe" -n -k "$XPROBE_TEST_VMLINUX" -p 'vfs_read file->f_inod'
	contains "$stderr" "did you mean 'f_inode'?"
	refused 1 "$xprobe" -n -k "$XPROBE_TEST_VMLINUX" -p do_sys_opne
	contains "$stderr" "no function 'do_sys_opne' in the kernel" "did you mean 'do_sys_open'?"
}

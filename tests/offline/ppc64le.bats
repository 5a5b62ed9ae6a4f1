#!/usr/bin/env bats
# ppc64le programs and kernels, resolved on this host. binutils says where things are.
# shellcheck disable=SC2016,SC2154 # $arg1 is xprobe's; helpers.bash sets variables

load ../helpers

programs=$checkout/build/ppc64le/fixtures/entries
binutils=powerpc64le-linux-gnu

setup_file() {
	local found=("$(guest_root ppc64le-6.1)"/usr/lib/debug/boot/vmlinux-*)
	export vmlinux=${found[0]}
}

# entry_of FILE FUNCTION: sets $global and $local to its two entries.
entry_of() {
	local line
	line=$("$binutils-readelf" -sW "$1" | grep -m1 -E " FUNC .* $2$")
	read -r _ global _ <<<"$line"
	global=$((0x$global)) local=$global
	[[ ! $line =~ localentry\>:\ ([0-9]+) ]] || ((BASH_REMATCH[1] == 1)) || local=$((global + BASH_REMATCH[1]))
}

# address_of FILE FUNCTION REGEX: of its first instruction that matches.
address_of() {
	"$binutils-objdump" -d --no-show-raw-insn "--disassemble=$2" "$1" |
		awk -v wanted="$3" '$1 ~ /:$/ && $0 ~ wanted && !seen++ { print "0x" substr($1, 1, length($1) - 1) }'
}

# sites ARGUMENT...: prints their addresses.
sites() {
	"$xprobe" -n --format json "$@" | jq -r 'select(.type == "site") | .address'
}

hex() {
	printf '%#x\n' "$@"
}

@test "a bare name and its return go to the local entry, and an offset counts from the global one" {
	local build file
	for build in O0 O2 O2-nopie O0-symbols O2-stripped; do
		file=$programs/$build
		entry_of "$file" scale
		((local == global + 8))
		same "$(sites -x "$file" -p scale -p 'scale $arg1' -p scale%return -p scale+0 -p scale+4 -p scale+8)" \
			"$(hex $local $local $local $global $((global + 4)) $local)"
		entry_of "$file" leaf
		same "$(sites -x "$file" -p leaf)" "$(hex $global)"
	done
	file=$programs/O2-power10
	entry_of "$file" scale
	# It has one entry, where a probe would spoil an address that counts from the instruction's.
	((local == global))
	same "$(sites -x "$file" -p 'scale factor')" "$(address_of "$file" scale mulld)"
	refused 1 "$xprobe" -n -x "$file" -p "$(address_of "$file" scale pl[ad])"
	contains "$stderr" 'act differently'
}

@test "the function's opening line is the local entry too, and the symbol stays where nm has it" {
	entry_of "$programs/O2" scale
	same "$("$xprobe" -n --format json -x "$programs/O2" -p 'scale:0 factor' | jq -r '"\(.symbol)+\(.offset) \(.address)"')" \
		"scale+8 $(hex $local)"
}

@test "an IFUNC's implementations are probed at their local entries, even without their symbols" {
	local expected=() name
	for name in picked_small picked_large; do
		entry_of "$programs/O2" $name
		expected+=("$local")
	done
	same "$(sites -x "$programs/O2" -p picked)" "$(hex "${expected[@]}" | sort)"
	same "$(sites -x "$programs/O2-stripped" -p picked)" "$(hex "${expected[@]}" | sort)"
}

@test "registers and arguments have tracefs's names" {
	run -0 "$xprobe" -x "$programs/O2" -D 'spread first seventh last a=$arg9 b=%r31 c=%lr d=%ccr'
	contains "$output" 'first=%gpr3:s32 seventh=%gpr9:s64 last=+112(%gpr1):s16 a=+96(%gpr1)' \
		b=%gpr31 c=%link d=%ccr
	refused 1 "$xprobe" -n -x "$programs/O2" -p 'scale %rax'
	contains "$stderr" "no register '%rax'"
}

@test "an instruction that a probe would harm is refused, and so is data in the code" {
	local file=$programs/O2 instruction
	for instruction in ldarx 'add ' stdcx; do
		refused 1 "$xprobe" -n -x "$file" -p "$(address_of "$file" add_atomically "\t$instruction")"
		contains "$stderr" 'atomic update'
	done
	run -0 "$xprobe" -n -x "$file" -p "$(address_of "$file" add_atomically '\tbeq')"
	refused 1 "$xprobe" -n -x "$file" -p "$(address_of "$file" count_up 'mr +r31')"
	contains "$stderr" 'r14 to r31'
	refused 1 "$xprobe" -n -x "$file" -p "$(address_of "$file" choose '\\.long')"
	refused 1 "$xprobe" -n -x "$file" -p scale+6
	contains "$stderr" 'middle of an instruction' +4 +8
}

@test "a line that starts by writing r31 moves to the branch that leads in, and a lifted mark gets a warning" {
	local line
	line=ppc64le.c:$(line_of ppc64le.c counted)
	run -0 "$xprobe" -n -x "$programs/O2-nopie" -p "$line"
	contains "$output" 'when this branch leads into it'
	[[ $output != *inexact* ]]
	run -0 "$xprobe" -n -x "$programs/O2" -p "$line"
	contains "$output" 'may be inexact'
}

@test "a kprobe is at the local entry, counted from _text, and a kretprobe has no offset" {
	local text
	text=0x$("$binutils-nm" "$vmlinux" | awk '$3 == "_text" { print $1 }')
	entry_of "$vmlinux" vfs_read
	((local == global + 8))
	run -0 "$xprobe" -k "$vmlinux" -D 'a=vfs_read count' -D b=vfs_read+0 -D 'c=vfs_read%return'
	expect "$output" <<-EOF
		p:probe/a _text+$((local - text)) count=%gpr5:x64
		p:probe/b _text+$((global - text))
		r:probe/c vfs_read
	EOF
}

@test "the headline has a site in each system call that do_sys_open was inlined into" {
	run -0 "$xprobe" -n --format json -k "$vmlinux" -p 'do_sys_open filename:string'
	same "$(jq -r .symbol <<<"$output" | sort | xargs)" 'do_sys_open sys_creat sys_open sys_openat'
	[[ $output != *optimized* ]]
}

@test "-V and -L work on a program and on the kernel" {
	run -0 "$xprobe" -k "$vmlinux" -V vfs_read
	contains "$output" '@<vfs_read+8>' $'size_t\tcount'
	run -0 "$xprobe" -x "$programs/O2" -L scale
	matches "$output" $'\n +2 +total \\+= amount;'
}

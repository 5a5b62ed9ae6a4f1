#!/usr/bin/env bats
# Modules that are only looked at: tests/fixtures/module for each architecture, and Debian's own.
# shellcheck disable=SC2016,SC2154 # $0 is the inner shell's; helpers.bash and run set variables

load ../helpers

sample=$fixtures/sample-mod.ko

setup_file() {
	x86_root=$(guest_root x86_64-6.1) ppc_root=$(guest_root ppc64le-6.1)
	export x86_root ppc_root
}

# symbol FILE NAME: the offset in its section of each symbol with that name.
symbol() {
	local value
	readelf -sW "$1" | awk -v name="$2" '$NF == name { print $2 }' | sort |
		while read -r value; do echo $((16#$value)); done
}

# places ARGUMENT...: the second word of each line that -D prints.
places() {
	"$xprobe" "$@" 2>stderr | cut -d' ' -f2 | sort -V
}

# inlined_entries DEBUG_FILE FUNCTION: the offsets in .text where DWARF says that its copies begin.
inlined_entries() {
	local entry
	readelf --debug-dump=info "$1" | awk -v name="$2" '
		/Abbrev Number/ { split($1, parts, /[<>]/); die = "<0x" parts[4] ">"; tag = $NF }
		tag == "(DW_TAG_subprogram)" && $2 == "DW_AT_name" && $NF == name { wanted = die }
		/DW_AT_abstract_origin/ { origin = $NF }
		/DW_AT_entry_pc/ { entries[origin] = entries[origin] $NF "\n" }
		END { printf "%s", entries[wanted] }' |
		while read -r entry; do echo $((entry)); done | sort -n
}

@test "a name that a module has twice counts from a symbol that it has once, on each architecture" {
	local file entry offset expected
	for file in "$sample":0 "$checkout"/build/{arm64/fixtures/sample-mod.ko:0,ppc64le/fixtures/sample-mod.ko:8}; do
		entry=${file##*:} file=${file%:*} expected=
		for offset in $(symbol "$file" twin); do
			expected+="sample_mod:leading+$((offset - $(symbol "$file" leading) + entry))"$'\n'
		done
		same "$(places -m "$file" -D twin)" "${expected%$'\n'}"
		same "$(places -m "$file" -D rare -D stop)" "sample_mod:rare+$entry"$'\n'"sample_mod:stop+$entry"
		[[ ! -s stderr ]]
	done
}

@test "a repeated name with no other symbol before it gets no definition" {
	objcopy --redefine-sym leading=twin "$sample" repeated.ko
	refused 1 "$xprobe" -m repeated.ko -D twin
	contains "$stderr" 'no unambiguous symbol'
}

@test "functions in .text.unlikely and .exit.text have their own parameters, and init code is named" {
	contains "$(objdump -t "$sample" | tr -s ' \t' ' ')" 'F .text.unlikely' 'F .exit.text' 'F .init.text'
	run --separate-stderr -0 "$xprobe" -m "$sample" -D 'rare reason' -D 'stop code' -D 'start flags'
	expect "$output" <<-EOF
		p:probe/rare sample_mod:rare+0 reason=%di:s32
		p:probe/stop sample_mod:stop+0 code=%di:s32
		p:probe/start sample_mod:start+0 flags=%di:s32
	EOF
	same "$stderr" 'xprobe: warning: start: it is init code, which the kernel frees once the module has loaded'
}

@test "inlined copies and lines in Debian's loop map back to their DWARF addresses" {
	local root debug place entries sites
	for root in "$x86_root" "$ppc_root"; do
		debug=$(echo "$root"/usr/lib/debug/lib/modules/*/kernel/drivers/block/loop.ko)
		entries=$(inlined_entries "$debug" loop_set_size)
		sites=$(places --symfs "$root" -m loop -D loop_set_size)
		# loop.c calls it in three places.
		same "$(wc -l <<<"$sites")" 3
		for place in $sites; do
			place=${place#loop:}
			grep -qx $(($(symbol "$debug" "${place%+*}") + ${place#*+})) <<<"$entries"
		done
	done
	local line
	line=$(line_of module/second.c report)
	place=$(places -m "$sample" -D "second.c:$line")
	matches "$place" '^sample_mod:trailing\+[1-9][0-9]*$'
	same "$(printf 0x%x $(($(symbol "$sample" trailing) + ${place#*+})))" \
		"$(readelf --debug-dump=decodedline "$sample" |
			awk -v line="$line" '$1 == "second.c" && $2 == line && $NF == "x" { print $3; exit }')"
}

@test "an address is an offset into .text, as objdump shows it" {
	same "$(places -m "$sample" -D "$(printf 0x%x "$(symbol "$sample" trailing)")")" sample_mod:trailing+0
}

@test "a compressed file, compressed sections and a separate debug file give the same sites" {
	local probes=(-D scaled -D 'twin n') expected file id
	expected=$("$xprobe" -m "$sample" "${probes[@]}")
	contains "$expected" sample_mod:rare+ sample_mod:trailing+ n=%di:s32
	xz <"$sample" >a.ko.xz
	gzip <"$sample" >a.ko.gz
	zstd -q <"$sample" >a.ko.zst
	objcopy --compress-debug-sections=zlib "$sample" zlib.ko
	objcopy --only-keep-debug "$sample" linked.debug
	objcopy --strip-debug --add-gnu-debuglink=linked.debug "$sample" linked.ko
	objcopy --strip-debug "$sample" stripped.ko
	id=$(readelf -n "$sample" | awk '/Build ID/ { print $3 }')
	mkdir -p "debug/.build-id/${id:0:2}"
	cp linked.debug "debug/.build-id/${id:0:2}/${id:2}.debug"
	for file in a.ko.{xz,gz,zst} zlib.ko linked.ko; do
		same "$("$xprobe" -m "$file" "${probes[@]}")" "$expected"
	done
	same "$("$xprobe" --debug-dir debug -m stripped.ko "${probes[@]}")" "$expected"
	refused 1 "$xprobe" -m stripped.ko -D scaled
	contains "$stderr" "no function 'scaled' in module sample_mod" 'no DWARF'
}

@test "without ELF symbols, a site falls back to its function's name, with a note" {
	objcopy --strip-symbol={leading,twin,rare,start,stop,trailing} "$sample" bare.ko
	same "$(readelf -sW bare.ko | grep -c FUNC)" 0
	same "$(places -m bare.ko -D scaled -D leading)" "$(places -m "$sample" -D scaled -D leading)"
	places -m bare.ko -D leading
	contains "$(<stderr)" 'NOTE: leading+0' 'no ELF symbols' 'falling back to a symbol-based probe'
}

@test "a function that is not in the symbol map falls back, and only that one" {
	objcopy --strip-symbol=trailing "$sample" partial.ko
	local expected
	expected=$(places -m "$sample" -D scaled)
	same "$(places -m partial.ko -D scaled)" "$expected"
	matches "$(<stderr)" $'^xprobe: warning: NOTE: trailing\\+[0-9]+ [^\n]*not in its symbol map[^\n]*$'
}

@test "-m NAME takes dashes or underscores, and finds the file and its DWARF under --symfs" {
	local name
	for name in xen-blkfront xen_blkfront; do
		run -0 "$xprobe" --symfs "$x86_root" -m "$name" -D 'blkif_interrupt irq'
		same "$output" 'p:probe/blkif_interrupt xen_blkfront:blkif_interrupt+0 irq=%di:s32'
	done
	run -0 "$xprobe" --symfs "$ppc_root" -m loop -D 'loop_control_ioctl cmd'
	same "$output" 'p:probe/loop_control_ioctl loop:loop_control_ioctl+8 cmd=%gpr4:x32'
}

@test "Debian's modules without DWARF have their symbols, also as .ko.xz and for arm64" {
	local guest
	for guest in x86_64-6.12 arm64-6.1; do
		same "$(places --symfs "$(guest_root $guest)" -m loop -D loop_control_ioctl)" loop:loop_control_ioctl+0
	done
}

@test "-F, -V and -L take a module" {
	run -0 "$xprobe" -m "$sample" -F
	same "$(xargs <<<"$output")" 'leading rare scaled stop trailing twin'
	run -0 "$xprobe" -m "$sample" -V rare --externs
	matches "$output" $'int[ \t]+reason'
	matches "$output" $'int[ \t]+total'
	run -0 "$xprobe" -s "$checkout" -m "$sample" -L trailing
	matches "$output" ' 3 +outside\(doubled\);'
}

@test "the kernel's globals and types need its vmlinux, and lie where nm has them" {
	local vmlinux
	vmlinux=$(echo "$x86_root"/usr/lib/debug/boot/vmlinux-*)
	refused 1 "$xprobe" --symfs "$x86_root" -m loop -n -p 'loop_add @nr_cpu_ids'
	contains "$stderr" "'nr_cpu_ids' is not in module loop" '-k FILE'
	run -0 "$xprobe" -k "$vmlinux" --symfs "$x86_root" -m loop -n \
		-p 'loop_add pid_max init_task.tgid ((struct mount *)i)->mnt_id'
	contains "$output" "0x$(nm "$vmlinux" | awk '$3 == "pid_max" { print $1 }')" tgid mnt_id
}

@test "a wrong name, a wrong file and a damaged one are each explained" {
	refused 1 "$xprobe" --symfs "$x86_root" -m lopo -n -p f
	contains "$stderr" "no module 'lopo'" "did you mean 'loop'?"
	refused 1 "$xprobe" --symfs "$x86_root" -m ext4 -n -p f
	contains "$stderr" 'built into this kernel' 'leave out -m'
	refused 1 "$xprobe" -m "$sample" -n -p outside
	contains "$stderr" 'only refers to it'
	refused 1 "$xprobe" -m "$fixtures/module-calls" -n -p f
	contains "$stderr" 'is not a kernel module'
	refused 1 "$xprobe" -x "$sample" -n -p rare
	contains "$stderr" 'is a kernel module' '-m'
	local packer
	for packer in xz gzip zstd; do
		$packer <"$sample" | head -c 500 >cut.ko.z
		refused 1 "$xprobe" -m cut.ko.z -n -p rare
		contains "$stderr" 'cannot be decompressed'
	done
	objcopy --strip-all "$sample" empty.ko
	refused 1 "$xprobe" -m empty.ko -n -p rare
	contains "$stderr" 'has no symbol table'
}

@test "damaged copies are read or refused, and never crash" {
	"$checkout/tests/lib/mutate.py" --rounds 60 "$sample" \
		sh -c 'exec "$0" -n -p "twin n" -p "scaled amount" -m "./$1"' "$xprobe"
}

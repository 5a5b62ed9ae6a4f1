#!/usr/bin/env bats
# arm64's files, resolved on any host. What is expected comes from objdump, readelf and nm.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers

built=$checkout/build/arm64/fixtures
program=$built/arm64/O2

# listing FILE FUNCTION: prints "0xADDRESS MNEMONIC OPERANDS" for each instruction.
listing() {
	aarch64-linux-gnu-objdump --no-show-raw-insn --disassemble="$2" "$1" |
		sed -nE 's/^ +([0-9a-f]+):\t([^\t]+)\t?/0x\1 \2 /p'
}

# address_of FILE FUNCTION REGEX: of the first instruction that matches.
address_of() {
	listing "$1" "$2" | grep -m1 -E "^[^ ]+ $3" | cut -d' ' -f1 | grep .
}

# field NAME OPTION...: that field of each site, sorted, on one line.
field() {
	"$xprobe" -n --format json "${@:2}" | jq -r ".$1" | sort | xargs
}

# places OPTION...: where each value is read from, one a line.
places() {
	"$xprobe" -n "$@" | sed -nE 's/^    [^ ]+  .*  //p'
}

@test "parameters are where AAPCS64 puts them, with and without optimisation" {
	local build
	for build in O0 O2 O2-signed; do
		expect "$(places -x "$built/portable/$build/portable" -p 'eleven a h i k' -p 'after_floats b d' \
			-p 'pair_in_eighth h.second i' -p 'triple_in_ninth i.third j')" <<-'EOF'
				%x0
				%x7
				+0(%sp)
				+16(%sp)
				%x0
				%x2
				+8(%sp)
				+16(%sp)
				+16(+0(%sp))
				+8(%sp)
			EOF
	done
}

@test "-D spells registers as the kernel's tracefs does" {
	run -0 "$xprobe" -x "$program" -D 'twice a=number b=%lr c=%fp d=%sp e=%pstate'
	matches "$output" ' a=%x0:s64 b=%x30:x64 c=%x29:x64 d=%sp:x64 e=%pstate:x64$'
	refused 1 "$xprobe" -n -x "$program" -p 'twice %di'
	contains "$stderr" "no register '%di'" x0
}

@test "a function whose DWARF starts after its patchable entry has one site, at its symbol" {
	local file=$built/portable/O2-signed/values symbol low
	symbol=0x$(nm "$file" | awk '$3 == "take_signed" { print $1 }')
	low=$(llvm-dwarfdump --name take_signed "$file" | sed -nE 's/.*DW_AT_low_pc.*\((.*)\)/\1/p')
	same $((low - symbol)) 12
	for point in take_signed take_signed+0 take_signed:0 'take_signe?' take_signed%return; do
		same $(($(field address -x "$file" -p "$point"))) $((symbol))
	done
	same "$(places -x "$file" -p 'take_signed+4 b')" %x1
}

@test "no instruction of an atomic update is probed, and those around it are" {
	local address mnemonic inside=0 count=0
	while read -r address mnemonic _; do
		[[ $mnemonic != ldxr ]] || inside=1
		if ((inside)); then
			refused 1 "$xprobe" -n -x "$program" -p "$address"
			matches "$stderr" 'exclusive|atomic update'
			((++count))
		else
			run -0 "$xprobe" -n -x "$program" -p "$address"
		fi
		[[ $mnemonic != stxr ]] || inside=0
	done < <(listing "$program" counts)
	same $count 3
}

@test "what the kernel would refuse in silence, or run wrongly, is named" {
	refused 1 "$xprobe" -n -x "$program" -p "$(address_of "$program" signs autiasp)"
	contains "$stderr" signature
	refused 1 "$xprobe" -n -x "$program" -p "$(address_of "$program" find_own_pid svc)"
	contains "$stderr" 'system call'
	refused 1 "$xprobe" -n -x "$program" -p starts_with_literal+0
	contains "$stderr" literal
	refused 1 "$xprobe" -n -x "$program" -p twice+2
	contains "$stderr" 'at +0, and the next at +4'
	same $(($(field address -x "$program" -p signs))) $(($(address_of "$program" signs paciasp)))
}

@test "mapping symbols are not functions" {
	matches "$(readelf -sW "$program")" ' \$d'
	run -0 "$xprobe" -x "$program" -F '*'
	contains "$output" starts_with_literal
	[[ $output != *'$'* ]]
}

@test "a location is not believed where the compiler has not kept it up to date" {
	local file=$built/arm64/clang-O0 gone='<optimized out>' page
	same "$(places -x "$file" -p "$(address_of "$file" leaf mul) a" -p "$(address_of "$file" leaf ret) a")" \
		$'+8(%sp)\n'"$gone"
	# A jump table's function, before the frame pointer is set and in its body.
	same "$(places -x "$file" -p "$(address_of "$file" switches 'add x29') a" \
		-p "$(address_of "$file" switches subs) b")" $'<not stored yet>\n+16(%sp)'
	file=$built/arm64/gcc-Og
	page=$(address_of "$file" in_registers 'adrp x1')
	same "$(places -x "$file" -p "$page b" -p "$(printf %#x $((page + 4))) b")" $'%x1\n'"$gone"
}

@test "a line whose mark gcc lifted above a branch is not counted in silence" {
	run -0 --separate-stderr "$xprobe" -n -x "$built/portable/O2/values" \
		-p "lifted=lines.c:$(line_of values/lines.c loop-macro)" -p "lines.c:$(line_of values/lines.c loop-branch)"
	matches "$stderr" $'^xprobe: warning: lifted: [^\n]*inexact$'
}

@test "an IFUNC's sites are all of its implementations, or it is refused" {
	local file name
	for file in "$built"/arm64/ifuncs-{O0,O2}; do
		same "$(field symbol -x "$file" -p direct)" 'direct_0 direct_1'
		same "$(field symbol -x "$file" -p helped)" 'helped_0 helped_1 helped_2'
		for name in listed stored; do
			refused 1 "$xprobe" -n -x "$file" -p $name
			contains "$stderr" IFUNC 'not all of its implementations'
		done
	done
	file=$built/arm64/measures-static
	for name in memcpy strlen; do
		same "$(field symbol -x "$file" -p $name)" \
			"$(nm "$file" | awk -v name="^__${name}_" '$2 ~ /[tT]/ && $3 ~ name && $3 !~ /ifunc/ { print $3 }' | sort | xargs)"
	done
}

@test "a short name finds the library of the right architecture" {
	local foreign own
	foreign=$(realpath "$(aarch64-linux-gnu-gcc -print-file-name=libc.so.6)")
	own=$(field object -x libc -p getpid)
	same "$(LD_LIBRARY_PATH=${foreign%/*} field object -x libc -p getpid)" "$own"
	mkdir -p root/usr/lib/aarch64-linux-gnu
	cp "$foreign" root/usr/lib/aarch64-linux-gnu
	same "$(field object --symfs root -x libc -p getpid)" "$PWD/root/usr/lib/aarch64-linux-gnu/libc.so.6"
	mkdir root/usr/lib/x86_64-linux-gnu
	cp "$own" root/usr/lib/x86_64-linux-gnu
	refused 1 "$xprobe" -n --symfs root -x libc -p getpid
	contains "$stderr" 'any of 2 libraries'
}

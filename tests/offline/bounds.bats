#!/usr/bin/env bats
# Types, DWARF expressions and probes that loop or multiply: each ends soon, in little memory, with
# a result or a plain refusal.
# shellcheck disable=SC2016,SC2154 # $vars and the like are xprobe's; the helpers set variables

load ../helpers

# A sanitizer reserves more addresses than the limit allows.
limited() (
	grep -qa __asan_init "$xprobe" || ulimit -v 2000000
	exec timeout "$patience" "$xprobe" "$@"
)

# ends ARGUMENT...: xprobe succeeds, or refuses with a message. Sets $said to all that it printed.
ends() {
	local status=0
	limited -x app "$@" >stdout 2>stderr </dev/null || status=$?
	said=$(<stdout)$(<stderr)
	[[ $said == *@('out of memory'|'xprobe: crashed')* ]] || case $status:$(<stderr) in
	0:* | [12]:'xprobe: '*) return 0 ;;
	esac
	fail "$*" "exited with $status:" "${said::500}"
}

# all_end FUNCTION ARG...: each ARG ends with -D and -n, and so does -V.
all_end() {
	local arg
	ends -V "$1" || return
	for arg in "${@:2}"; do
		ends -D "$1 $arg" && ends -n -p "$1 $arg" || return
	done
}

# repeat COUNT TEXT
repeat() {
	local i
	for ((i = 0; i < $1; i++)); do printf %s "$2"; done
}

# nest COUNT BEFORE INNERMOST AFTER
nest() {
	printf %s "$(repeat "$1" "$2")$3$(repeat "$1" "$4")"
}

# compile <SOURCE
compile() {
	{ cat && echo 'int main(void) { return 0; }'; } | gcc -g -O1 -o app -xc -
}

# assemble [LANGUAGE [GCC_OPTION]] <ENTRIES: they follow `int` in a unit, and may use the macros below.
assemble() {
	{
		cat <<-'EOF'
			.macro abbreviation code, tag, children, attributes:vararg
				.uleb128 \code, \tag, \children, \attributes, 0, 0
			.endm
			.macro entry code, name, type
				.byte \code
				.asciz "\name"
				.long \type - unit
			.endm
			.macro typedef name, type; entry 3, \name, \type; .endm
			.macro member name, type; entry 4, \name, \type; .endm
			.macro reference type; entry 5, "", \type; .endm
			.macro pointer type; entry 6, "", \type; .endm
			.macro array type; entry 7, "", \type; .byte 8, 1, 0; .endm
			.macro structure name; .byte 9; .asciz "\name"; .byte 8; .endm
			.macro close; .byte 0; .endm
			# Its location's bytes follow, up to the label 9.
			.macro variable name, type; entry 10, \name, \type; .uleb128 9f - 8f; 8:
			.endm
			.macro global name, type; variable \name, \type; .byte 3; .quad data; 9:
			.endm
			# The same for the frame base.
			.macro function name; entry 11, \name, int; .quad main, 2; .uleb128 9f - 8f; 8:
			.endm
			.macro plain_main; function main; .byte 0x9c; 9: close; .endm
			.macro copy_of origin; .byte 12; .long \origin - unit; .quad main, 2; .endm
			.macro definition_of declared; .byte 13; .long \declared - unit; .quad main, 2; .endm
			.macro parameter_of origin; .byte 14; .long \origin - unit; .endm
			.macro base type; .byte 15; .long \type - unit; .endm
			.macro inlined origin, offset
				.byte 16; .long \origin - unit; .quad main, 2; .byte \offset
			.endm
			.macro listed name, list; entry 18, \name, int; .long \list; .endm
			.macro abstract name; entry 17, \name, int; .endm

			.text
			.globl main
			.type main, @function
			main: .cfi_startproc; push %rax
			.ifdef typed_rule; .cfi_escape 0x0f, 3, 0xa5, 7, 0; .endif
			pop %rax; ret; .cfi_endproc
			.size main, . - main
			.data
			data: .quad 0
			.section .note.GNU-stack
			.section .debug_abbrev
			abbreviation 1, 0x11, 1, 0x13, 0x0b, 0x11, 0x01, 0x12, 0x07, 0x10, 0x17
			abbreviation 2, 0x24, 0, 0x03, 0x08, 0x0b, 0x0b, 0x3e, 0x0b
			abbreviation 3, 0x16, 0, 0x03, 0x08, 0x49, 0x13
			abbreviation 4, 0x0d, 0, 0x03, 0x08, 0x49, 0x13
			abbreviation 5, 0x10, 0, 0x03, 0x08, 0x49, 0x13
			abbreviation 6, 0x0f, 0, 0x03, 0x08, 0x49, 0x13
			abbreviation 7, 0x01, 1, 0x03, 0x08, 0x49, 0x13
			abbreviation 8, 0x21, 0, 0x37, 0x0b
			abbreviation 9, 0x13, 1, 0x03, 0x08, 0x0b, 0x0b
			abbreviation 10, 0x34, 0, 0x03, 0x08, 0x49, 0x13, 0x02, 0x18
			abbreviation 11, 0x2e, 1, 0x03, 0x08, 0x49, 0x13, 0x11, 0x01, 0x12, 0x07, 0x40, 0x18
			abbreviation 12, 0x2e, 1, 0x31, 0x13, 0x11, 0x01, 0x12, 0x07
			abbreviation 13, 0x2e, 1, 0x47, 0x13, 0x11, 0x01, 0x12, 0x07
			abbreviation 14, 0x05, 0, 0x31, 0x13
			abbreviation 15, 0x1c, 0, 0x49, 0x13
			abbreviation 16, 0x1d, 0, 0x31, 0x13, 0x11, 0x01, 0x12, 0x07, 0x52, 0x0b
			abbreviation 17, 0x2e, 0, 0x03, 0x08, 0x49, 0x13
			abbreviation 18, 0x34, 0, 0x03, 0x08, 0x49, 0x13, 0x02, 0x17
			.byte 0
			.file 1 "app.c"
			.text
			.loc 1 1
			nop
			.section .debug_info
			unit: .long end - unit - 4; .short 5; .byte 1, 8; .long 0
		EOF
		echo ".byte 1, ${1:-12}; .quad main, 3; .long 0"
		echo 'int: .byte 2; .asciz "int"; .byte 4, 5'
		cat
		echo 'close; end:'
	} | gcc "${@:2}" -o app -xassembler -
}

cxx=4

@test "huge arrays are cut short or refused" {
	compile <<-'EOF'
		struct empty {};
		struct huge {
			char a[1 << 30];
			int m[1000][1000][1000];
			struct empty none[1 << 30], grid[1000][1000][1000][1000];
		};
		int f(struct huge *p) { return !p; }
	EOF
	all_end f 'p->a' 'p->a:bytes' 'p->none' 'p->grid' '*p' 'p->m:u8[64]' 'if p->a == p->a' 'p->m'
	contains "$said" 'more than 8192 values'
}

# gcc itself never finishes compiling these.
@test "structs that double at each of 60 levels are refused" {
	local i
	{
		echo 's0: structure s0; member c, int; close; e0: structure e0; close'
		for ((i = 1; i <= 60; i++)); do
			echo "s$i: structure s$i; member a, s$((i - 1)); member b, s$((i - 1)); close"
			echo "e$i: structure e$i; member a, e$((i - 1)); member b, e$((i - 1)); close"
		done
		echo 'function main; .byte 0x9c; 9: global s, s60; global e, e60; close'
	} | assemble
	all_end main e '$vars' s
	contains "$said" 'more than 8192 values'
}

@test "a typedef, a pointer, an array or a reference that leads to itself" {
	assemble $cxx <<-'EOF'
		t: typedef t, t
		p: pointer p
		a: array a
		r: reference r
		global vt, t; global vp, p; global va, a; global vr, r
		plain_main
	EOF
	all_end main vt vp '***vp' va 'va[0][0]' vr 'sizeof(va)' '(t)1'
	ends -V main --externs
}

@test "a struct that contains itself is refused" {
	assemble $cxx <<-'EOF'
		once: structure once; member next, once; close
		twice: structure twice; member a, twice; member b, twice; close
		list: array rows
		rows: structure rows; member row, list; close
		derived: structure derived; base derived; base derived; close
		function main; .byte 0x9c; 9:
		global o, once; global t, twice; global r, rows; global d, derived
		close
	EOF
	all_end main '$vars' t r d d.x "$(repeat 60 ' o')" o
	contains "$said" 'contains itself'
}

@test "origins and specifications that lead to themselves" {
	assemble $cxx <<-'EOF'
		f: copy_of g; x: parameter_of x; close
		g: copy_of f; close
	EOF
	all_end main '$vars' x
	ends -F
	assemble $cxx <<-'EOF'
		f: definition_of g; x: parameter_of x; close
		g: definition_of f; close
	EOF
	all_end main '$vars' x
	ends -F
}

# has_no_location NAME...
has_no_location() {
	local name
	for name; do
		all_end main+1 "$name" && contains "$said" 'unsupported location' || return
	done
}

@test "DWARF expressions that loop" {
	assemble <<-'EOF'
		function main; .byte 0x9c; 9:
		variable skips, int; .byte 0x2f; .short -3; 9:
		variable branches, int; .byte 0x75, 0, 0x28; .short -5; .byte 0x2f; .short -8; 9:
		variable doubles, int; .byte 0x75, 0; .rept 100; .byte 0x12, 0x1e; .endr; .byte 0x9f; 9:
		variable pieces, int; .rept 20000; .byte 0x30, 0x13, 0x2f; .short -5; .byte 0x93, 1; .endr; 9:
		variable far, int; .rept 30000; .byte 0x96; .endr; .byte 0x2f; .short -3; 9:
		close
	EOF
	has_no_location skips branches doubles pieces far
}

@test "DWARF expressions that call each other" {
	local level
	{
		echo 'function main; .byte 0x9c; 9:'
		echo 'c0: variable c0, int; .byte 0x30, 0x13; 9:'
		echo 'v0: variable v0, int; .byte 0x30, 0x9f; 9:'
		for level in 1 2 3 4; do
			echo "c$level: variable c$level, int"
			echo ".rept 1000; .byte 0x99; .long c$((level - 1)) - unit; .endr; 9:"
			echo "v$level: variable v$level, int; .byte 0x30"
			echo ".rept 1000; .byte 0xfd; .long v$((level - 1)) - unit; .byte 0x22; .endr"
			echo '.byte 0x9f; 9:'
		done
		echo 'itself: variable itself, int; .byte 0x99; .long itself - unit; 9:'
		echo close
	} | assemble
	has_no_location c4 v4 itself
}

@test "a frame base that is counted from itself, or is long" {
	assemble <<-'EOF'
		function main; .byte 0x91, 0; 9:
		variable v, int; .byte 0x91, 0; 9:
		close
	EOF
	has_no_location v
	assemble <<-'EOF'
		function main; .rept 2000; .byte 0x30, 0x13; .endr; .byte 0x9c; 9:
		variable v, int; .rept 2000; .byte 0x91, 0, 0x13; .endr; .byte 0x91, 0; 9:
		close
	EOF
	all_end main+1 v '$vars'
}

@test "an unwind rule that names a type is not followed" {
	assemble 12 -Wa,--defsym,typed_rule=1 <<-'EOF'
		function main; .byte 0x9c; 9:
		variable v, int; .byte 0x91, 0; 9:
		close
	EOF
	all_end main+1 v
	contains "$said" 'unsupported location'
}

@test "an inlined copy's entry may be an offset" {
	assemble <<-'EOF'
		f: abstract f
		function main; .byte 0x9c; 9: inlined f, 1; close
	EOF
	ends -n -p f
	contains "$said" main+1
}

@test "a default location holds only where no other does" {
	assemble <<-'EOF'
		function main; .byte 0x9c; 9: listed v, list; close
		.pushsection .debug_loclists
		.long 9f - 8f; 8: .short 5; .byte 8, 0; .long 0
		list: .byte 5, 2, 0x37, 0x9f; .byte 8; .quad main + 1; .byte 1, 2, 0x38, 0x9f; .byte 0; 9:
		.popsection
	EOF
	ends -D 'main+0 v'
	contains "$said" 'v=\7'
	ends -D 'main+1 v'
	contains "$said" 'v=\8'
}

build_list() {
	compile <<-'EOF'
		struct node { struct node *next; char *name; long n; char *names[2]; };
		long f(struct node *p, char *s, long n) { return p->n + *s + n; }
	EOF
}

@test "long chains and deep nests of operators" {
	build_list
	all_end f "p$(repeat 127 '->next')" "$(nest 40 '(n && ' n ' || n)')" \
		"$(nest 40 'p->names[' n '][0]')" "$(nest 30 '(1+' n '):be32')" \
		"a=$(nest 30 '(n ? ' n ' : n)') if $(nest 60 '(a * ' a ')')"
	all_end f%return "$(nest 60 '$entry(' n ')')" "if $(nest 25 '($entry(n) && ' n ' || $retval)')"
}

@test "comparisons that nest do not multiply" {
	build_list
	all_end f "if $(nest 40 's == p->names[' 0 ']')" "if $(nest 40 'p->names[' 0 '] == s')" \
		"if $(nest 40 'n == (long)(' n ')')" "if $(nest 40 'p->names[' 0 '] == "a"')" \
		"if $(nest 30 '(u8 *)(' 0 ') == "a"')" "if $(nest 30 's:string(' 1 ') == "a"')" \
		"if $(nest 30 '(u8 *)(' 0 ') ~ "a*"')"
	contains "$said" 'more than 32768 steps'
}

@test "names that use each other do not multiply" {
	local i args='a0=n' key
	build_list
	for ((i = 1; i < 60; i++)); do args+=" a$i=a$((i - 1))+a$((i - 1))"; done
	all_end f "$args if a59" "a=($(repeat 120 n+)n) if $(repeat 120 a+)a"
	key="($(repeat 50 a+)a)"
	ends -n -p 'm=f => mark(n)' -p "f a=($(repeat 100 n+)n) if \$since(m, $key)"
	ends -n -p 'm=f k=n => mark(n)' -p "f \$since(m, $(repeat 50 m.k+)m.k)"
	ends -n -p 'm=f k=n => mark(n)' -p "f \$since(m, $(repeat 25 '(m.k == m.k)+')1)"
}

#!/usr/bin/env bats
# Looking at tracepoints, in a made-up tracefs under --symfs.
# shellcheck disable=SC2016,SC2154 # $vars is xprobe's; helpers.bash sets variables

load ../helpers

# event GROUP NAME 'DECLARATION/OFFSET/SIZE/SIGNED'...
event() {
	local field declaration offset size signed tracefs=$BATS_FILE_TMPDIR/sys/kernel/tracing
	mkdir -p "$tracefs/events/$1/$2"
	echo "$1:$2" >>"$tracefs/available_events"
	{
		printf 'name: %s\nID: %d\nformat:\n' "$2" $((++last_id))
		for field in 'int common_pid/4/4/1' "${@:3}"; do
			IFS=/ read -r declaration offset size signed <<<"$field"
			printf '\tfield:%s;\toffset:%d;\tsize:%d;\tsigned:%d;\n' "$declaration" "$offset" "$size" "$signed"
		done
		printf '\nprint fmt: ""\n'
	} >"$tracefs/events/$1/$2/format"
}

# call FUNCTION DECLARATION...
call() {
	local i fields=('int __syscall_nr/8/4/1')
	event syscalls "sys_exit_$1" "${fields[@]}" 'long ret/16/8/1'
	for ((i = 2; i <= $#; i++)); do fields+=("${!i}/$((8 * i))/8/0"); done
	event syscalls "sys_enter_$1" "${fields[@]}"
}

setup_file() {
	event disk disk_read 'char name[8]/8/8/1' '__data_loc char[] path/16/4/1' 'pid_t owner/20/4/1' \
		'struct request * request/24/8/0'
	event disk disk_write 'char name[8]/8/8/1' 'sector_t sector/16/8/0'
	event net net_drop 'enum reason reason/8/4/0'
	call openat 'int dfd' 'const char * filename'
	call newstat 'const char * filename'
	call nanosleep 'struct __kernel_timespec * rqtp'
	call exit_group 'int error_code'
}

# The empty kallsyms stands for a kernel without types.
look() {
	"$xprobe" --symfs "$BATS_FILE_TMPDIR" --kallsyms /dev/null "$@"
}

sites() {
	look -n --format json "$@" | jq -r '"\(.event) \(.kind) \(.tracepoint)"'
}

@test "-n shows where each field is" {
	run -0 look -n -p '%disk:disk_read $vars'
	expect "$(tr -s ' ' <<<"$output")" <<-EOF
		disk_read: 1 tracepoint site in $BATS_FILE_TMPDIR/sys/kernel/tracing
		 disk:disk_read
		 name char[8] record + 8
		 path char[] record + +16(record), length +18(record)
		 owner pid_t +20(record)
		 request struct request * +24(record)
	EOF
}

@test "globs and braces take each tracepoint once, and a system call by its entry" {
	expect "$(sites -p '%*:*' -p 'e=%{disk:*_read,disk:disk_r*}' -p '%syscalls:sys_*stat' \
		-p '%syscalls:*%return' -p %syscalls:newstat)" <<-EOF
		disk_read tracepoint disk:disk_read
		disk_write tracepoint disk:disk_write
		net_drop tracepoint net:net_drop
		exit_group tracepoint syscalls:sys_enter_exit_group
		nanosleep tracepoint syscalls:sys_enter_nanosleep
		openat tracepoint syscalls:sys_enter_openat
		stat tracepoint syscalls:sys_enter_newstat
		e tracepoint disk:disk_read
		sys_enter_newstat tracepoint syscalls:sys_enter_newstat
		sys_exit_newstat tracepoint syscalls:sys_exit_newstat
		nanosleep__return tracepoint syscalls:sys_exit_nanosleep
		openat__return tracepoint syscalls:sys_exit_openat
		stat__return tracepoint syscalls:sys_exit_newstat
		newstat tracepoint syscalls:sys_enter_newstat
	EOF
}

@test "-F lists tracepoints as -p takes them" {
	same "$(look -F '%* & !*disk_w*' | xargs)" \
		'%disk:disk_read %net:net_drop %syscalls:exit_group %syscalls:nanosleep %syscalls:openat %syscalls:stat'
	same "$(look --format json -F '%net:*' | jq -r '.type + " " + .name')" 'tracepoint %net:net_drop'
	run -0 look -F '%nothing'
	contains "$output" 'no tracepoint passes the filter'
}

@test "-V lists the fields with their types" {
	run -0 look -V %syscalls:openat -V %disk:disk_write --externs
	expect "$(tr -s '\t' ' ' <<<"$output")" <<-EOF
		Available variables at %syscalls:openat
		 @<syscalls:sys_enter_openat>
		 int dfd
		 const char * filename
		 int __syscall_nr
		Available variables at %disk:disk_write
		 @<disk:disk_write>
		 char[8] name
		 sector_t sector
	EOF
	same "$(look -V %syscalls:stat%return --range --format json | jq -c '[.tracepoint, .variables[].name]')" \
		'["syscalls:sys_exit_newstat","filename"]'
}

@test "without the kernel's types, only what needs them is refused" {
	run -0 look -n -p '%net:net_drop reason (u8)reason+1' -p '%disk:disk_read request +8(request):u32'
	refused 1 look -n -p '%disk:disk_read request->tag'
	contains "$stderr" "the kernel's types are needed here"
	refused 1 look -n -p '%disk:disk_write ((struct bio *)sector)->bi_flags'
	contains "$stderr" "the kernel's types are needed here"
}

@test "a vmlinux serves pointers and enumerators, but its globals are not in scope" {
	local dwarf=("$xprobe" --symfs "$BATS_FILE_TMPDIR" -k "$("$checkout/tools/lab" --vmlinux)" -n)
	"${dwarf[@]}" --format json -p '%syscalls:nanosleep rqtp->tv_nsec IPPROTO_UDP' >records
	same "$(jq -r '.args[].location' records)" $'+8(+16(record))\n17'
	refused 1 "${dwarf[@]}" -p '%disk:disk_read jiffies_64'
	contains "$stderr" "no variable 'jiffies_64' at disk_read"
}

@test "a wrong name gets the right one" {
	local probe hint
	while IFS='|' read -r probe hint; do
		refused 1 look -n -p "$probe"
		contains "$stderr" "$hint"
	done <<-'EOF'
		%disk:disk_raed|did you mean '%disk:disk_read'?
		%block:disk_read|did you mean '%disk:disk_read'?
		%dsik:disk_writ|did you mean '%disk:disk_write'?
		%syscalls:opneat|did you mean '%syscalls:openat'?
		%syscalls:{openat,fork}|no system call 'fork'
		%disk:z*|-F '%disk:*' lists them
		%libc:setjmp|a module's are there only while it is loaded
		%disk:disk_read pth|did you mean 'path'?
	EOF
}

@test "what a tracepoint does not have is refused" {
	local probe message
	while IFS='|' read -r probe message; do
		refused 1 look -n -p "$probe"
		contains "$stderr" "$message"
	done <<-'EOF'
		%disk:disk_read %di|%di cannot be read at a tracepoint
		%disk:disk_read $arg1|$arg1 cannot be read at a tracepoint
		%syscalls:openat $stack1|$stack1 cannot be read at a tracepoint
		%syscalls:openat @jiffies|cannot be read at a tracepoint
		%syscalls:openat $arg3|openat takes 2 arguments
		%disk:disk_read common_pid|cannot read the common_ fields
		%disk:disk_read name[8]|index 8 is outside
		%syscalls:exit_group%return|'exit_group' never returns
	EOF
	refused 1 look -n --max-probes 1 -p '%disk:*'
	contains "$stderr" 'more than 1 site'
	refused 1 look -D %disk:disk_read
	contains "$stderr" 'needs no definition'
	refused 2 look -L %disk:disk_read
	contains "$stderr" 'a tracepoint has no lines'
	refused 1 look -n -x /bin/sh -p %libc:setjmp
	contains "$stderr" 'no USDT markers' --kernel
}

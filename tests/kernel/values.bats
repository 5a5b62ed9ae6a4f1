#!/usr/bin/env bats
# Expressions and tracefs's operands in kernel probes. The calls are those in tests/fixtures/opener.c.
# shellcheck disable=SC2016,SC2154 # $arg1 is xprobe's; helpers.bash sets variables

load ../helpers
load ../expressions

setup_file() {
	require_guest
}

@test "a user buffer is read by name, by argument number and by register" {
	trace -p 'named=vfs_write buf:string(count-6) raw=buf:bytes(count) buf:char[2] less=count*2-1' \
		-p 'numbered=vfs_write $arg2:string($arg3) $arg3:u +u5($arg2):string +0(%si):x16 %dx:u32' \
		-p 'cast=vfs_write ((struct file *)$arg1)->f_path.dentry->d_name.name:string mode=(file->f_inode->i_mode&0700):x' \
		-- "$fixtures/opener"
	expect "$events" <<-'EOF'
		named  buf:string(count-6)="some" raw=x"736f6d65207465787400" buf:char[2]={'s', 'o'} less=19
		numbered  $arg2="some text" $arg3=10 +u5($arg2)="text" +0(%si)=0x6f73 %dx=10
		cast  name="created" mode=0x180
	EOF
}

@test "+u refuses kernel memory" {
	trace -p 'vfs_write a=+u0($arg1) b=$arg1:bytes(4)@user c=+0($arg1)==*(long *)file' -- "$fixtures/opener"
	same "$events" 'vfs_write  a=<bad address> b=<bad address> c=1'
}

@test "symbols are read in the running kernel, and so is an address from kallsyms" {
	local address most
	address=$(grep -m1 ' pid_max$' /proc/kallsyms)
	most=$(</proc/sys/kernel/pid_max)
	trace -p "vfs_write a=@pid_max:s32 b=@0x${address%% *}:s32 c=pid_max/-7 d=@linux_banner+6:string(7) e=&@pid_max" \
		-- "$fixtures/opener"
	same "$events" "vfs_write  a=$most b=$most c=$((most / -7)) d=\"version\" e=0x${address%% *}"
}

@test "an argument's number holds in the inlined copies of do_sys_open" {
	trace -p 'do_sys_open $arg2:string' -- "$fixtures/opener"
	expect "$events" <<-'EOF'
		do_sys_open  $arg2="created"
		do_sys_open  $arg2="./created"
		do_sys_open  $arg2="missing"
	EOF
}

@test "several strings of 32K fit in a kernel probe's event" {
	local text
	text=$(repeated 32768 k)
	printf '%s' "${text}more" >long
	trace --max-string 32K -p 'vfs_write a=buf:string(count) b=buf+4:string(count-4) c=buf+32760:bytes(count-32760)' \
		-- dd if=long of=/dev/null bs=64K status=none
	[[ $events == "vfs_write  a=\"$text\"... b=\"${text:4}more\" c=x\"6b6b6b6b6b6b6b6b6d6f7265\"" ]]
}

@test "a whole task_struct is read" {
	trace --format json -c 1 -p 'do_task_stat *task' -- cat /proc/self/stat
	same "$(jq -c 'select(.args) | .pid as $pid | .args["*task"] | [.comm, .pid == $pid, .static_prio, .policy]' trace)" \
		'["cat",true,120,0]'
}

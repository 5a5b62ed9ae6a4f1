# shellcheck shell=bash
# Boots the selected guest for one job, relays its output, and cleans up.

# Room for a vmlinux in the page cache, its parsed DWARF, and the tests' files.
guest_memory=3G
status_guest_died=123
status_timeout=124

# Starts a child that ends with us, even if we are killed outright.
spawn() {
	setpriv --pdeathsig TERM "$@" <&0 &
}

boot_cleanup() {
	trap '' INT TERM HUP
	local running
	mapfile -t running < <(jobs -pr)
	((${#running[@]} == 0)) || kill "${running[@]}" 2>/dev/null || true
	wait
	rm -rf "$run_dir"
}

# boot_write_job MODE COMMAND...: prints the variables that guest-run.sh reads.
# shellcheck disable=SC2034
boot_write_job() {
	local job_mode=$1 job_command=("${@:2}") job_directory job_terminal_size=''
	local job_environment=(XPROBE_LAB=1 "XPROBE_GUEST=$guest_name" HOME=/root USER=root LANG=C.UTF-8)

	job_directory=$(pwd -P)
	if [[ $job_mode == shell ]]; then
		job_environment+=("TERM=${TERM:-vt100}")
		job_terminal_size=$(stty size)
	fi
	declare -p job_mode job_command job_directory job_terminal_size job_environment
}

# Adds a port that the guest writes to $run_dir/$1. A file, unlike a pipe, is
# never full, so nothing is still queued in QEMU when the guest ends.
boot_add_port() {
	: >"$run_dir/$1"
	qemu_flags+=(
		-chardev "file,id=$1,path=${run_dir//,/,,}/$1"
		-device "virtserialport,chardev=$1,name=$1"
	)
}

# boot_qemu TIMEOUT: starts QEMU and sets qemu_pid.
boot_qemu() {
	# With thread=multi, x86 guests have crashed while patching their own text.
	spawn timeout --foreground --kill-after=5 "$1" \
		"$arch_qemu" "${arch_machine[@]}" -accel tcg,thread=single -smp 2 -m "$guest_memory" \
		-nodefaults -no-user-config -nic none -display none -no-reboot \
		-kernel "$kernel_dir/root/boot/vmlinu"?"-$kernel_release" -initrd "$run_dir/initramfs" \
		-append "console=$arch_console panic=-1 quiet no_timer_check" -serial "file:$run_dir/console" \
		"${qemu_flags[@]}" 2>"$run_dir/qemu.log"
	qemu_pid=$!
}

# Copies the job's output to ours until QEMU ends.
boot_relay() {
	local follow=(tail -c +1 -f -s 0.05 --pid="$qemu_pid") stdout_pid

	spawn "${follow[@]}" "$run_dir/stdout"
	stdout_pid=$!
	spawn "${follow[@]}" "$run_dir/stderr" >&2
	# It fails when our reader has gone, as in `tools/lab yes | head`.
	wait "$stdout_pid" || exit
	wait $! || exit
}

# boot_fail STATUS MESSAGE
boot_fail() {
	say "$2"
	if [[ -s $run_dir/console ]]; then
		echo "The end of the guest's console:"
		tail -n 60 "$run_dir/console" | tr -d '\r' | sed 's/^/  /'
	else
		echo "The guest's console is empty."
	fi >&2
	exit "$1"
}

# boot_finish QEMU_STATUS TIMEOUT: exits with the job's status, if it got as far as having one.
boot_finish() {
	if [[ -s $run_dir/status ]]; then
		exit "$(<"$run_dir/status")"
	elif (($1 == 124)); then
		boot_fail "$status_timeout" "timed out after $2 s"
	elif (($1 != 0)); then
		die "QEMU failed with status $1" "$(cat "$run_dir"/*.log)"
	elif grep -q 'Kernel panic' "$run_dir/console"; then
		boot_fail "$status_guest_died" "the guest's kernel panicked"
	else
		boot_fail "$status_guest_died" "the guest stopped before the command had ended"
	fi
}

# boot command|shell TIMEOUT COMMAND...: never returns.
boot() {
	local mode=$1 timeout=$2 qemu_pid qemu_status=0
	local guest_modules=(virtio_pci virtio_console overlay)
	# Without ioeventfd, QEMU has taken a write by the time the guest goes on.
	local qemu_flags=(-device 'virtio-serial-pci,ioeventfd=off')
	shift 2

	run_dir=$(mktemp -d -t xprobe-lab.XXXXXX)
	trap boot_cleanup EXIT
	"share_${arch_share}_start"
	boot_write_job "$mode" "$@" >"$run_dir/job"
	initramfs_build "$run_dir/job" "$run_dir/initramfs" "${guest_modules[@]}"

	boot_add_port status
	if [[ $mode == shell ]]; then
		qemu_flags+=(-chardev 'stdio,id=terminal,signal=off' -device 'virtconsole,chardev=terminal')
		boot_qemu "$timeout"
	else
		boot_add_port stdout
		boot_add_port stderr
		boot_qemu "$timeout" </dev/null
		boot_relay
	fi
	wait "$qemu_pid" || qemu_status=$?
	boot_finish "$qemu_status" "$timeout"
}

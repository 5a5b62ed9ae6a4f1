# shellcheck shell=bash
# Process 1 of the guest, once its root is in place. It runs the job, sends the
# output and the exit status to the host on virtio ports, and ends the guest.
set -eu

export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
lab=/run/xprobe-lab
declare job_mode job_directory job_terminal_size job_environment job_command
# shellcheck source=/dev/null
. "$lab/job"

# Prints the device of the port called $1. Names arrive a moment after the driver loads.
port() {
	local path
	while :; do
		for path in /sys/class/virtio-ports/*; do
			if [[ -e $path/name && $(<"$path/name") == "$1" ]]; then
				echo "/dev/${path##*/}"
				return
			fi
		done
		sleep 0.05
	done
}

# In a session of its own, so that killall5 can tell its processes from ours.
job_exec() {
	exec setsid --wait "$@" env -i -C "$job_directory" PATH="$PATH" "${job_environment[@]}" \
		/bin/bash -c 'exec -- "$@"' tools/lab "${job_command[@]}"
}

run_command() {
	local stream relays=()

	# A port can be opened only once, so a job that held one could not open /dev/stderr.
	for stream in stdout stderr; do
		mkfifo -m 666 "$lab/$stream"
		cat "$lab/$stream" >"$(port "$stream")" &
		relays+=($!)
	done
	(job_exec </dev/null >"$lab/stdout" 2>"$lab/stderr") || status=$?
	# What the job left running would hold the pipes open for ever.
	killall5 -9 || true
	wait "${relays[@]}"
}

run_shell() {
	local terminal=/dev/hvc0

	until [[ -e $terminal ]] && exec 3<>"$terminal"; do
		sleep 0.05
	done
	stty rows "${job_terminal_size% *}" cols "${job_terminal_size#* }" <&3
	(job_exec --ctty <&3 >&3 2>&3 3>&-) || status=$?
}

status=0
"run_$job_mode"
echo "$status" >"$(port status)"
# QEMU runs with -no-reboot, so this ends it.
echo b >/proc/sysrq-trigger

#!/usr/bin/env bats
# Finding the running kernel's vmlinux, and what is said when the kernel cannot be probed.
# shellcheck disable=SC2016,SC2154 # sh expands its scripts; helpers.bash sets variables

load ../helpers

setup_file() {
	require_guest
	release=$(uname -r)
	export release vmlinux=/usr/lib/debug/boot/vmlinux-$release
}

# after_mounting SCRIPT COMMAND...: runs both in a mount namespace of their own.
after_mounting() {
	unshare --mount sh -ec "$1"'; exec "$@"' - "${@:2}"
}

hide_vmlinux='mount -t tmpfs none /usr/lib/debug'
hide_kprobes='mkdir -p sources/uprobe
	cp /sys/bus/event_source/devices/uprobe/type sources/uprobe
	mount --bind sources /sys/bus/event_source/devices'

@test "--check names the vmlinux" {
	run -0 "$xprobe" --check
	contains "$output" "$vmlinux"
}

@test "the vmlinux is found in each usual place, past one from another build" {
	local id place
	matches "$(readelf -n "$vmlinux")" 'Build ID: ([0-9a-f]+)'
	id=${BASH_REMATCH[1]}
	: >real
	for place in "/usr/lib/debug/lib/modules/$release/vmlinux" "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" \
		"/boot/vmlinux-$release" "/lib/modules/$release/build/vmlinux"; do
		run -0 after_mounting "mount --bind $vmlinux real; $hide_vmlinux
			mount -t tmpfs none /boot; mount -t tmpfs none /lib/modules
			mkdir -p ${vmlinux%/*} ${place%/*}; ln -s '$values' $vmlinux; ln -s '$PWD/real' $place" \
			"$xprobe" --check
		matches "$output" 'kernel DWARF +yes '
	done
}

@test "without a vmlinux, BTF serves, and the package to install is named" {
	run -0 after_mounting "$hide_vmlinux" "$xprobe" --kernel -p 'vfs_write count' -- "$fixtures/known-calls"
	contains "$output" 'vfs_write  count=9' 'the kernel has no DWARF' "linux-image-$release-dbg" '-k FILE'
}

@test "a vmlinux from another build is refused" {
	refused_untouched 1 "$xprobe" -k "$fixtures/other-vmlinux" --kernel -p 'vfs_read count' "${witnesses[@]}"
	contains "$stderr" 'other-vmlinux is not the running kernel' 'its build id is 0123456789abcdef,' '-k FILE'
}

@test "a kernel without kprobes traces programs and functions' entries, and explains the rest" {
	run -0 after_mounting "$hide_kprobes" "$xprobe" -p 'do_sys_openat2 filename:string' -- "$fixtures/opener"
	contains "$output" 'filename="./created"'
	refused_untouched 1 after_mounting "$hide_kprobes" "$xprobe" --kernel -p 'vfs_read+5' "${witnesses[@]}"
	contains "$stderr" 'it is not the start of a function' CONFIG_KPROBES
	refused_untouched 1 after_mounting "$hide_kprobes; mount -t tmpfs none /sys/kernel/btf" \
		"$xprobe" -p 'do_sys_open filename:string' "${witnesses[@]}"
	contains "$stderr" 'this kernel has no kprobes' CONFIG_KPROBES

	run -0 after_mounting "$hide_kprobes" "$xprobe" --check
	matches "$output" $'\nkprobes +no '
	run -0 after_mounting "$hide_kprobes" "$xprobe" -p 'hit number' -- "$fixtures/flood" 1
	contains "$output" 'hit  number=1'
}

@test "a kernel probe without privileges asks for sudo" {
	cp "$xprobe" .
	chmod 777 .
	refused_untouched 1 unprivileged ./xprobe -p 'do_sys_open filename:string' "${witnesses[@]}"
	contains "$stderr" 'needs root' sudo
}

@test "a function on the kprobe blacklist is refused with the reason" {
	grep -qw do_int3 /sys/kernel/debug/kprobes/blacklist
	refused_untouched 1 "$xprobe" --kernel -p do_int3 "${witnesses[@]}"
	contains "$stderr" 'cannot probe' do_int3 'probe a function that calls it'
	[[ $stderr != *'Invalid argument'* ]]
}

@test "a function that only ran at boot is refused with the reason" {
	refused_untouched 1 "$xprobe" --kernel -p start_kernel "${witnesses[@]}"
	contains "$stderr" "cannot probe 'start_kernel'" 'boot code'
}

@test "a name that neither the command nor the kernel has gets a suggestion" {
	refused 1 "$xprobe" -p 'vfs_raed count' -- "$fixtures/flood"
	contains "$stderr" "no function 'vfs_raed' in $fixtures/flood or in the kernel" "did you mean 'vfs_read'?"
}

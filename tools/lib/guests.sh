# shellcheck shell=bash disable=SC2034 # the other libraries read these variables
# The guests that the lab can boot, and the architectures that xprobe builds for.

# name, which is ARCHITECTURE-KERNEL | suite | kernel metapackage |
# the folder of modules whose DWARF is unpacked with vmlinux's, or nothing for no DWARF at all
guest_table=(
	'x86_64-6.1|bookworm|linux-image-cloud-amd64|kernel'
	'x86_64-6.12|bookworm|linux-image-6.12-cloud-amd64|'
	'x86_64-5.10|bullseye|linux-image-cloud-amd64|'
	'ppc64le-6.1|bookworm|linux-image-powerpc64le|kernel/drivers/block'
	'arm64-6.1|bookworm|linux-image-cloud-arm64|'
)
guest_names=("${guest_table[@]%%|*}")
guest_default=${guest_names[0]}

# Sets the arch_* variables. virtiofs passes open flags on as they are, and only x86's are the host's.
arch_select() {
	arch_name=$1
	case $1 in
	x86_64)
		arch_debian=amd64 arch_qemu=qemu-system-x86_64 arch_console=ttyS0 arch_share=virtiofs
		# Emulated AVX2 scans a vmlinux four times as slowly as plain code.
		arch_machine=(-M q35 -cpu 'max,-avx2')
		;;
	ppc64le)
		arch_debian=ppc64el arch_qemu=qemu-system-ppc64 arch_console=hvc0 arch_share=disks
		arch_machine=(-cpu power9
			-M 'pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off')
		;;
	arm64)
		arch_debian=arm64 arch_qemu=qemu-system-aarch64 arch_console=ttyAMA0 arch_share=disks
		arch_machine=(-M virt -cpu 'max,pauth-impdef=on')
		;;
	*) die "no architecture is called '$1'" "there are x86_64, ppc64le and arm64" ;;
	esac
}

# Sets the guest_* and arch_* variables from the row called $1.
guest_select() {
	local row
	for row in "${guest_table[@]}"; do
		IFS='|' read -r guest_name guest_suite guest_package guest_dwarf <<<"$row"
		if [[ $guest_name == "$1" ]]; then
			arch_select "${guest_name%-*}"
			return
		fi
	done
	die "no guest is called '$1'" "tools/lab --list shows them"
}

guest_list() {
	local name dwarf format='%-14s %-8s %-10s %-30s %s\n'
	# shellcheck disable=SC2059
	{
		printf "$format" GUEST ARCH SUITE KERNEL DWARF
		for name in "${guest_names[@]}"; do
			guest_select "$name"
			dwarf=${guest_dwarf:+yes}
			printf "$format" "$name" "$arch_debian" "$guest_suite" "$guest_package" "${dwarf:-no}"
		done
	}
}

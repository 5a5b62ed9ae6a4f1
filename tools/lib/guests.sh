# shellcheck shell=bash
# The guests that the lab can boot. Whatever differs between two is a column.

# name | Debian architecture | suite | kernel metapackage | has a -dbg package |
# QEMU program | its machine flags | console | way to share the host's files
guest_table=(
	'x86_64-6.1|amd64|bookworm|linux-image-cloud-amd64|yes|qemu-system-x86_64|-M q35 -cpu max|ttyS0|virtiofs'
	'x86_64-6.12|amd64|bookworm|linux-image-6.12-cloud-amd64|no|qemu-system-x86_64|-M q35 -cpu max|ttyS0|virtiofs'
	'x86_64-5.10|amd64|bullseye|linux-image-cloud-amd64|no|qemu-system-x86_64|-M q35 -cpu max|ttyS0|virtiofs'
)
guest_default=${guest_table[0]%%|*}

# Sets the guest_* variables from the row called $1.
guest_select() {
	local row
	for row in "${guest_table[@]}"; do
		IFS='|' read -r guest_name guest_arch guest_suite guest_package guest_dbg \
			guest_qemu guest_machine guest_console guest_share <<<"$row"
		[[ $guest_name != "$1" ]] || return 0
	done
	die "no guest is called '$1'" "tools/lab --list shows them"
}

guest_list() {
	local row format='%-14s %-8s %-10s %-30s %s\n'
	# shellcheck disable=SC2059
	{
		printf "$format" GUEST ARCH SUITE KERNEL DWARF
		for row in "${guest_table[@]}"; do
			guest_select "${row%%|*}"
			printf "$format" "$guest_name" "$guest_arch" "$guest_suite" "$guest_package" "$guest_dbg"
		done
	}
}

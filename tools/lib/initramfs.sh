# shellcheck shell=bash
# Builds the initramfs for one boot: busybox, a few modules, the guest's two
# scripts, and the job that they are to run.

# initramfs_build JOB_FILE OUTPUT MODULE...
initramfs_build() {
	local job=$1 output=$2 tree=$2.tree module
	shift 2

	mkdir -p "$tree"/{bin,modules,lab}
	cp "$kernel_dir/busybox" "$tree/bin/"
	install -m 755 "$checkout/tools/lib/guest-init.sh" "$tree/init"
	cp "$checkout/tools/lib/guest-run.sh" "$tree/lab/run"
	cp "$job" "$tree/lab/job"

	modprobe -C /dev/null -d "$kernel_dir" -S "$kernel_release" --show-depends -a "$@" |
		sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++' |
		while read -r module; do
			cp "$module" "$tree/modules/"
			echo "${module##*/}"
		done >"$tree/modules/order"

	(cd "$tree" && find . | cpio --quiet -o -H newc) >"$output"
}

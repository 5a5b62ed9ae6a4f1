# shellcheck shell=bash disable=SC2034 # no script needs every list
# The Debian packages that each job needs, and installing the missing ones.

packages_libraries=(libbpf-dev libdw-dev libelf-dev zlib1g-dev liblzma-dev libmd-dev libzstd-dev
	libzydis-dev libiberty-dev libdebuginfod-dev libjson-c-dev)
packages_build=(make gcc libc6-dev clang bpftool "${packages_libraries[@]}" pkg-config)
packages_cross=(gcc-powerpc64le-linux-gnu libc6-dev-ppc64el-cross gcc-aarch64-linux-gnu
	libc6-dev-arm64-cross debian-archive-keyring)
packages_lab=(qemu-system-x86 qemu-system-common kmod cpio xz-utils mount util-linux
	debian-archive-keyring)
packages_foreign_lab=(qemu-system-ppc qemu-system-arm e2fsprogs)
# The root of a guest of another architecture.
packages_guest=(base-files bash bats coreutils dash diffutils findutils grep mawk sed
	hostname jq kmod mount util-linux procps sysvinit-utils libc-bin strace linux-perf gzip xz-utils
	zstd libbpf1 libdw1 libmd0 libzydis4.0 libjson-c5 libstdc++6)
packages_test=(clang-format clang-tidy shellcheck libcmocka-dev libclang-rt-14-dev bats jq lld
	binutils elfutils python3 flake8 util-linux procps strace gdb linux-perf dwz llvm mypy g++ bzip2
	zstd tmux golang-go rustc systemtap-sdt-dev musl-tools libc6-dbg debuginfod iproute2 curl
	openssl git dpkg-dev groff-base zsh fish)

package_installed() {
	[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

packages_apt_install() {
	DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends \
		-o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=300 "$@" </dev/null >&2
}

# packages_install PACKAGE...
packages_install() {
	local package missing=()

	command -v apt-get >/dev/null ||
		die "this script sets up Debian 12, and there is no apt-get here" "it needs: $*"
	for package in $(printf '%s\n' "$@" | sort -u); do
		package_installed "$package" || missing+=("$package")
	done
	((${#missing[@]})) || return 0
	((EUID == 0)) ||
		die "packages are missing, and only root can install them" \
			"run this again with sudo, or: sudo apt-get install ${missing[*]}"

	say "installing ${missing[*]}"
	# The package lists may be absent, or name versions that the mirror has dropped.
	if ! packages_apt_install --download-only "${missing[@]}" 2>/dev/null; then
		apt-get update -q >&2 || say "apt-get update failed; trying with the lists it could get"
	fi
	packages_apt_install "${missing[@]}" || die "could not install ${missing[*]}"
}

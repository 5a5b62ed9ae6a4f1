#!/bin/bash
# Usage: share-serve.sh SHARE KERNEL_ROOT CHECKOUT VIRTIOFSD [ARG]...
# Runs in a mount namespace of its own. QEMU 7.2's virtiofsd has no read-only
# mode, so it is given a tree in which every mount is read-only.
set -euo pipefail

share=$1 kernel_root=$2 checkout=$3
shift 3

# Not recursive: mount(8) would leave the mounts below writable.
bind_read_only() {
	mount --no-mtab --bind "$1" "$2"
	mount --no-mtab -o remount,bind,ro,nodev "$2"
}

# The file systems that a command is likely to need, parents first.
needed_mounts() {
	local path
	for path in / /usr /usr/local /etc /var /opt /home /tmp "$checkout" "$PWD"; do
		[[ ! -d $path ]] || findmnt --first-only --noheadings --output TARGET --target "$path"
	done | LC_ALL=C sort -u
}

mapfile -t mounts < <(needed_mounts)
mkdir "$share"
mount --no-mtab -t tmpfs share "$share"
mkdir "$share/host" "$share/kernel"
bind_read_only "$kernel_root" "$share/kernel"
for path in "${mounts[@]}"; do
	bind_read_only "$path" "$share/host$path"
done
mount --no-mtab -o remount,bind,ro "$share"

# virtiofsd never removes the pid file that it writes here.
mkdir -p /run/virtiofsd
mount --no-mtab -t tmpfs pidfile /run/virtiofsd

exec "$@" -o source="${share//,/\\,}"

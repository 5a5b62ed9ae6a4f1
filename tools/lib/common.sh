# shellcheck shell=bash
# What every script in tools/ needs: the checkout's path, and messages.

# shellcheck disable=SC2034 # not every script needs it
checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
failure_status=1

# bpftool and modprobe are in sbin, which only root has on its PATH.
export PATH=$PATH:/usr/sbin:/sbin

# say MESSAGE [DETAIL]...
say() {
	printf '%s: %s\n' "tools/${0##*/}" "$1" >&2
	(($# == 1)) || printf '  %s\n' "${@:2}" >&2
}

die() {
	say "$@"
	exit "$failure_status"
}

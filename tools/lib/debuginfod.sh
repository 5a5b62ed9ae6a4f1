# shellcheck shell=bash
# Runs Debian's debuginfod for the tests. It listens on every interface, so it must be started in a
# guest or in a network namespace that has only loopback.

debuginfod_port=8002
debuginfod_url=http://127.0.0.1:$debuginfod_port
# shellcheck disable=SC2034 # for those who start it
debuginfod_command=(env -u DEBUGINFOD_URLS debuginfod -p "$debuginfod_port")

# What makes such a namespace. Root keeps its privileges there.
unshare_network=(unshare --net)
((EUID == 0)) || unshare_network+=(--map-root-user)

# debuginfod_has_scanned COMMAND: COMMAND runs another in the server's namespace.
debuginfod_has_scanned() {
	local metrics
	metrics=$("$@" curl -s --noproxy '*' "$debuginfod_url/metrics") &&
		grep -qx 'thread_work_total{role="traverse"} 1' <<<"$metrics" &&
		! grep -qE '^thread_(work_pending|busy)\{role="scan"\} [1-9]' <<<"$metrics"
}

# build_id FILE
build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

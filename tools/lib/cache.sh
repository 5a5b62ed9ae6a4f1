# shellcheck shell=bash
# The folder that keeps what was downloaded, and filling it safely from several processes.

cache_dir() {
	if ((EUID == 0)); then
		realpath -m "${XPROBE_CACHE:-/var/cache/xprobe}"
	else
		realpath -m "${XPROBE_CACHE:-$HOME/.cache/xprobe}"
	fi
}

# cache_change FOLDER COMMAND...
# Runs COMMAND in an empty folder under FOLDER, while no other process changes FOLDER.
cache_change() (
	local folder=$1
	shift

	umask 022
	if ! mkdir -p "$folder" || [[ ! -w $folder ]]; then
		die "cannot write to the cache, $folder" "XPROBE_CACHE can name another folder"
	fi
	exec 9>"$folder/lock"
	flock -n 9 || { say "waiting for another download into $folder" && flock 9; }
	rm -rf "$folder/partial"
	mkdir "$folder/partial"
	# shellcheck disable=SC2064 # folder is out of scope by then
	trap "rm -rf ${folder@Q}/partial" EXIT
	cd "$folder/partial" || exit
	"$@" >&2
)

unless_present() {
	[[ -e $1 ]] || "${@:2}"
}

# cache_fill PATH COMMAND...: runs COMMAND to make PATH, unless it is there.
cache_fill() {
	unless_present "$1" cache_change "${1%/*}" unless_present "$@"
}

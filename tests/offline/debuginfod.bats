#!/usr/bin/env bats
# Downloading DWARF and sources. tests/kernel/debuginfod.bats has the kernel and its modules.
# shellcheck disable=SC2016,SC2154 # $params is xprobe's; helpers.bash sets variables

load ../helpers
load ../debuginfod

setup_file() {
	build_served shop shop.c
	build_served other shop.c -O0
	build_served libshop.so shop.c -shared -fPIC
	build_served libother.so shop.c -shared -fPIC -O0
	build_served relative shop.c -fdebug-prefix-map=/proc/self/cwd=.
	build_served edited flood.c -I "$checkout/tests/fixtures"
	build_served unknown shop.c -Os
	build_served shrunk shop.c -O2
	cd "$served" || return
	rm unknown
	echo '/* Nothing is left. */' >flood.c
	cp shrunk ../twin
	dwz -m common.debug -M /nowhere/common.debug shrunk ../twin
	start_servers "$served/shop"
}

# knows_sell ARGUMENT...: xprobe lists the parameters that shop.c declares.
knows_sell() {
	run -0 --separate-stderr "${asking[@]}" -n -p 'sell $params' --format json "$@"
	same "$(jq -r '[.args[].name] | join(" ")' <<<"$output")" 'item count buyer'
}

# lacks_dwarf ARGUMENT...
lacks_dwarf() {
	run -1 --separate-stderr "${asking[@]}" -V sell "$@"
	contains "$stderr" 'no DWARF'
}

# warns_once TEXT: the last run said it, and had no other warning.
warns_once() {
	same "$(grep -c '^xprobe: warning' <<<"$stderr")" 1 && contains "$stderr" "$1"
}

# Succeeds if xprobe, with these arguments, neither loads the library nor makes a socket.
stays_offline() {
	"$inside" strace -f -o calls -e trace=openat,socket "$xprobe" "$@" >stdout 2>stderr || true
	contains "$(<calls)" libdw.so && ! grep -E 'libdebuginfod|socket\(' calls
}

@test "a program's and a library's DWARF are downloaded, into the cache that elfutils shares" {
	local name
	for name in shop libshop.so; do
		knows_sell -x "$stripped/$name"
		contains "$stderr" "downloaded the debuginfo of $stripped/$name from $debuginfod_url"
		cmp "$(DEBUGINFOD_URLS=$dead_url "$inside" debuginfod-find debuginfo "$stripped/$name")" "$served/$name"
	done
}

@test "a cached file without DWARF does not stand in the way of one that has it" {
	mkdir -p "cache/$(build_id "$served/shop")"
	objcopy --strip-debug "$served/shop" "cache/$(build_id "$served/shop")/debuginfo"
	knows_sell -x "$stripped/shop"
}

@test "dwz's shared file is downloaded too" {
	knows_sell -x "$stripped/shrunk"
	cmp "cache/$(build_id "$served/common.debug")/debuginfo" "$served/common.debug"
	rm -r cache
	cp "$served/shrunk" .
	refused 1 "${asking[@]}" --no-debuginfod -x ./shrunk -V sell
	contains "$stderr" 'needs /nowhere/common.debug' DEBUGINFOD_URLS
}

@test "-L and a lazy pattern get the source, and the second run has all from the cache" {
	run -0 --separate-stderr "${asking[@]}" -q -x "$stripped/shop" -L sell:9+1
	same "$output$stderr" $'<sell@/proc/self/cwd/shop.c:9>\n      9      sales += count;'
	stays_offline -x "$stripped/shop" -L sell:9+1
	same "$(<stdout)$(<stderr)" "$output"
	rm -r cache
	run -0 --separate-stderr "${asking[@]}" -x "$stripped/shop" -n --format json -p 'sell;*sales*'
	same "$(jq .line <<<"$output")" "$(grep -n 'sales += ' "$served/shop.c" | cut -d : -f 1)"
}

@test "-s comes before the server, and before its copy in the cache" {
	mkdir mine
	sed 's/sales += count;/& \/* mine *\//' "$served/shop.c" >mine/shop.c
	run -0 "${asking[@]}" -x "$stripped/shop" -L sell -s mine
	contains "$output" '/* mine */'
	same "$(cached)" "$(build_id "$stripped/shop")/debuginfo"
	"${asking[@]}" -x "$stripped/shop" -L sell
	run -0 "${asking[@]}" -x "$stripped/shop" -L sell -s mine
	contains "$output" '/* mine */'
}

@test "a source that has changed on the server is refused, and not kept" {
	refused 1 "${asking[@]}" -q -x "$stripped/edited" -L hit
	contains "$stderr" 'has changed since' "debuginfod's copy of /proc/self/cwd/flood.c"
	same "$(cached)" "$(build_id "$stripped/edited")/debuginfo"
}

@test "a source with a relative path, which the server cannot match, is explained" {
	refused 1 "${asking[@]}" -q -x "$stripped/relative" -L sell
	contains "$stderr" 'path is relative' '-s DIR'
}

@test "nothing is loaded or asked without DEBUGINFOD_URLS, with --no-debuginfod, or with no need" {
	DEBUGINFOD_URLS='' stays_offline -x "$stripped/shop" -V sell
	contains "$(<stderr)" 'DEBUGINFOD_URLS names no server' 'sudo drops it'
	stays_offline --no-debuginfod -x "$stripped/shop" -V sell
	contains "$(<stderr)" '--no-debuginfod keeps'
	stays_offline -x "$served/shop" -L sell -s "$served"
	contains "$(<stdout)" 'sales += count;'
	[ ! -e cache ]
	run -1 stays_offline -x "$stripped/shop" -V sell
}

@test "the hint about DEBUGINFOD_URLS comes with a missing source, and with a probe that lacks DWARF" {
	unset DEBUGINFOD_URLS
	refused 1 "$xprobe" -x "$served/shop" -L sell
	contains "$stderr" DEBUGINFOD_URLS sudo
	run -0 --separate-stderr "$xprobe" -x "$stripped/libshop.so" -n -p sell
	contains "$stderr" 'has no DWARF' DEBUGINFOD_URLS sudo
}

@test "progress is shown, and Ctrl-C leaves nothing in the cache" {
	local size
	size=$((($(stat -c %s "$served/shop") + 999) / 1000))
	DEBUGINFOD_URLS=$faulty_url/stalling DEBUGINFOD_TIMEOUT=0 TERM=xterm run -254 "$inside" python3 \
		"$checkout/tests/lib/press_ctrl_c.py" "kB of $size kB)" "$xprobe" -x "$stripped/shop" -V sell
	contains "$output" $'\rxprobe: downloading (' "the debuginfo of $stripped/shop"
	[[ $output == *$'\r\e[K' ]]
	same "$(cached)" ''
	knows_sell -x "$stripped/shop"
}

@test "without a terminal progress comes in lines, and SIGTERM cancels too" {
	DEBUGINFOD_URLS=$faulty_url/stalling DEBUGINFOD_TIMEOUT=0 start "${asking[@]}" -x "$stripped/shop" -V sell 2>stderr
	eventually file_has stderr downloading
	kill "$started"
	ends_with 143 "$started"
	matches "$(head -n 1 stderr)" "^xprobe: downloading \([0-9]+ kB of [0-9]+ kB\) [^[:cntrl:]]*/stalling$"
	same "$(cached)" ''
}

@test "a silent server is given up after seconds, once for the whole run" {
	DEBUGINFOD_URLS=$faulty_url/silent run -0 --separate-stderr timeout "$patience" "${asking[@]}" \
		-n -x "$stripped/libshop.so" -p sell -x "$stripped/libother.so" -p sell
	same "$(grep -c /silent <<<"$stderr")" 1
	contains "$stderr" 'is not asked again: it stalled for 8 s'
	same "$(requests silent)" 1
}

@test "a server that is dead, stalls or breaks off costs one note, and the next one is asked" {
	local url
	for url in "$dead_url" "$faulty_url"/{stalling,breaking}; do
		rm -rf cache
		DEBUGINFOD_URLS="$url $debuginfod_url" DEBUGINFOD_TIMEOUT=1 run -0 --separate-stderr \
			"${asking[@]}" -n -x "$stripped/shop" -p 'sell count' -x "$stripped/other" -p 'sell buyer'
		warns_once "$url is not asked again"
	done
}

@test "a miss or a busy server does not spoil the next run, nor does another client's miss" {
	lacks_dwarf -x "$stripped/unknown"
	contains "$stderr" 'nothing came from DEBUGINFOD_URLS'
	DEBUGINFOD_URLS=$faulty_url/busy lacks_dwarf -x "$stripped/shop"
	same "$(cached)" ''
	DEBUGINFOD_URLS=$faulty_url/busy run -1 "$inside" debuginfod-find debuginfo "$stripped/shop"
	same "$(cached)" "$(build_id "$stripped/shop")/debuginfo"
	knows_sell -x "$stripped/shop"
}

@test "a file with the wrong build id, or no ELF file, is refused and not kept" {
	DEBUGINFOD_URLS=$faulty_url/any lacks_dwarf -x "$stripped/other"
	warns_once "its build id is $(build_id "$served/shop"), not $(build_id "$served/other")"
	DEBUGINFOD_URLS=$faulty_url/portal lacks_dwarf -x "$stripped/other"
	warns_once 'not a whole ELF file'
	same "$(cached)" ''
	# Other clients do not check.
	DEBUGINFOD_URLS=$faulty_url/any "$inside" debuginfod-find debuginfo "$stripped/other"
	knows_sell -x "$stripped/other"
	cmp "cache/$(cached)" "$served/other"
}

@test "a library that cannot be loaded, a cache that cannot be written and a size limit are named" {
	: >libdebuginfod.so.1
	LD_LIBRARY_PATH=$PWD lacks_dwarf -x "$stripped/shop"
	warns_once 'cannot load libdebuginfod (Debian: apt install libdebuginfod1)'
	DEBUGINFOD_CACHE_PATH=/dev/null/cache lacks_dwarf -x "$stripped/shop"
	warns_once 'cannot write to the cache /dev/null/cache'
	DEBUGINFOD_MAXSIZE=100 lacks_dwarf -x "$stripped/shop"
	warns_once 'over DEBUGINFOD_MAXSIZE'
}

@test "the cache is where elfutils has it, and old files expire as it is set to" {
	unset DEBUGINFOD_CACHE_PATH XDG_CACHE_HOME
	local cache=.cache/debuginfod_client
	HOME=$PWD knows_sell -x "$stripped/shop"
	same "$(HOME=$PWD "$inside" debuginfod-find debuginfo "$stripped/shop")" "$PWD/$(echo $cache/*/debuginfo)"
	touch -d '1 year ago' $cache/*/debuginfo $cache/cache_clean_interval_s
	HOME=$PWD knows_sell -x "$stripped/other"
	same "$(echo $cache/*/debuginfo)" "$cache/$(build_id "$stripped/other")/debuginfo"
}

@test "--check names the servers without their passwords, and asks none" {
	DEBUGINFOD_URLS=http://me:secret@${faulty_url#http://}/check run "${asking[@]}" --check
	matches "$output" "debuginfod +yes +$faulty_url/check"
	same "$(requests check)" 0
	DEBUGINFOD_URLS='' run "$xprobe" --check
	matches "$output" 'debuginfod +no +DEBUGINFOD_URLS'
}

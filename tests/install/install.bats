#!/usr/bin/env bats
# Each way to get xprobe gives one that traces, away from the checkout.
# shellcheck disable=SC2016,SC2154 # the guest expands its scripts; helpers.bash sets variables

load ../helpers

export MAKEFLAGS=

# traces_in_guest SET_UP XPROBE...: it sees a program's calls and the kernel's.
traces_in_guest() {
	cp "$fixtures/flood" .
	run -0 --separate-stderr "$checkout/tools/lab" sh -ec "$1"' >&2; "$@" -q -p "hit number" \
		--kernel -p "do_exit code" -- ./flood 2' - "${@:2}"
	read_events - <<<"$output"
	same "$events" $'hit  number=1\nhit  number=2\ndo_exit  code=0'
}

@test "the Debian package installs, depends on each library that it links to, and traces" {
	make -s -C "$checkout" deb
	cp "$checkout"/build/xprobe_*.deb xprobe.deb
	local library owner
	for library in $(readelf -d "$xprobe" | sed -n 's/.*Shared library: \[\(.*\)\]/\1/p'); do
		owner=$(dpkg -S "*/$library" | grep -Eom1 '^[^:]+:amd64')
		matches "$(dpkg-deb -f xprobe.deb Depends)" "(^|, )${owner%:*}( |,|$)"
	done
	contains "$(dpkg-deb -c xprobe.deb)" 'root/root' man8/xprobe.8.gz zsh/vendor-completions/_xprobe
	traces_in_guest 'dpkg -i xprobe.deb' /usr/bin/xprobe
}

@test "a clone installs and traces" {
	# The checkout may have uncommitted work, or be an unpacked tarball.
	local git=(git --git-dir "$PWD/origin.git" --work-tree "$checkout" -c user.name=test -c user.email=test@localhost)
	git init -q --bare origin.git
	"${git[@]}" add -A
	"${git[@]}" commit -qm snapshot
	git clone -q "file://$PWD/origin.git" clone
	make -s -j"$(nproc)" -C clone CFLAGS=-O0 install PREFIX="$PWD/prefix"
	rm -rf clone
	traces_in_guest true prefix/bin/xprobe
}

@test "the tarball builds against Debian 13's libbpf and elfutils without a warning, and traces" {
	local root libraries
	root=$("$checkout/tools/software" libraries)
	libraries=$root/usr/lib/x86_64-linux-gnu
	make -s -C "$checkout" BUILD="$PWD" dist
	tar -xf xprobe-*.tar.gz --strip-components=1
	make -s -j"$(nproc)" ARCH=x86_64 SYSROOT="$root" CFLAGS=-O0 WERROR=1
	traces_in_guest true "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" build/x86_64/xprobe
}

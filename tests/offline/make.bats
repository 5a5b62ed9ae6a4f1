#!/usr/bin/env bats
# The Makefile as a packager uses it.
# shellcheck disable=SC2154 # helpers.bash sets variables

load ../helpers

# One build serves every test. Stand-ins record the use of the compiler and of package managers.
setup_file() {
	local tool
	cd "$BATS_FILE_TMPDIR" || return
	mkdir bin
	for tool in apt apt-get dpkg sudo; do
		printf '#!/bin/sh\necho %s >>"%s/installers"\n' "$tool" "$PWD" >"bin/$tool"
	done
	printf '#!/bin/sh\necho "$*" >>"%s/compiles"\nexec gcc "$@"\n' "$PWD" >bin/packager-cc
	chmod +x bin/*
	packager_make -j2 install DESTDIR="$PWD/stage dir" PREFIX=/opt/tracing
}

packager_make() {
	PATH=$BATS_FILE_TMPDIR/bin:$PATH MAKEFLAGS='' make -s -C "$checkout" BUILD="$BATS_FILE_TMPDIR/build" \
		CC=packager-cc CFLAGS='-O0 -DFROM_CFLAGS' LDFLAGS=-Wl,--build-id=0xfeedc0de "$@"
}

@test "make install puts the program, its manual and its completions under DESTDIR and PREFIX" {
	cd "$BATS_FILE_TMPDIR/stage dir"
	expect "$(find . ! -type d ! -path '*/docs/*' -printf '%p %m\n' | sort)" <<-'EOF'
		./opt/tracing/bin/xprobe 755
		./opt/tracing/share/bash-completion/completions/xprobe 644
		./opt/tracing/share/doc/xprobe/README.md 644
		./opt/tracing/share/fish/vendor_completions.d/xprobe.fish 644
		./opt/tracing/share/man/man8/xprobe.8 644
		./opt/tracing/share/zsh/site-functions/_xprobe 644
	EOF
	diff -r opt/tracing/share/doc/xprobe/docs "$checkout/docs"
	run -0 opt/tracing/bin/xprobe -n -x "$fixtures/flood" -p hit
	contains "$output" hit+0
}

@test "PREFIX defaults to /usr/local, and make uninstall undoes make install" {
	unset PREFIX
	packager_make install DESTDIR="$PWD"
	[ -x usr/local/bin/xprobe ]
	packager_make uninstall DESTDIR="$PWD"
	same "$(find usr ! -type d)" ''
}

@test "CC and CFLAGS compile every source, and LDFLAGS reach the link" {
	cd "$checkout"
	same "$(awk '/-DFROM_CFLAGS .* -c / { print $NF }' "$BATS_FILE_TMPDIR/compiles" | sort)" \
		"$(find src -name '*.c' | sort)"
	contains "$(readelf -n "$BATS_FILE_TMPDIR/build/xprobe")" 'Build ID: feedc0de'
}

@test "NO_LIBDEBUGINFOD=1 builds without the header and without a warning, and says so when it matters" {
	mkdir -p include/elfutils
	echo '#error it is not installed' >include/elfutils/debuginfod.h
	run -0 packager_make NO_LIBDEBUGINFOD=1 CPPFLAGS="-I $PWD/include"
	same "$output" ''
	objcopy --strip-debug "$fixtures/flood" flood
	DEBUGINFOD_URLS=file:///nowhere DEBUGINFOD_CACHE_PATH=$PWD/cache \
		run -0 "$BATS_FILE_TMPDIR/build/xprobe" -n -x ./flood -p hit
	contains "$output" hit+0 'no debuginfod server is asked: this xprobe was built with NO_LIBDEBUGINFOD=1'
	packager_make
	DEBUGINFOD_URLS=file:///nowhere run "$BATS_FILE_TMPDIR/build/xprobe" --check
	matches "$output" 'debuginfod +yes'
}

@test "make check would use CC, CFLAGS and LDFLAGS too" {
	run -0 packager_make -n check
	matches "$output" $'packager-cc [^\n]*-DFROM_CFLAGS [^\n]* -c [^\n]*tests/unit/'
	matches "$output" $'packager-cc [^\n]*--build-id=0xfeedc0de [^\n]*-lcmocka'
}

@test "make installs no package, and names them when one is missing" {
	local target
	for target in all check install; do
		run -2 packager_make BUILD="$PWD/build" DESTDIR="$PWD" CLANG=no-such-clang "$target"
		contains "$output" 'sudo apt-get install' libbpf-dev
	done
	[ ! -e "$BATS_FILE_TMPDIR/installers" ]
}

@test "the program links to no compiler" {
	run -0 ldd "$xprobe"
	contains "$output" libc.so
	run -1 grep -Ei 'llvm|clang|bcc' <<<"${output//$checkout/}"
}

@test "make ARCH= builds for that machine, and refuses one that it does not know" {
	contains "$(readelf -h "$checkout/build/ppc64le/xprobe")" PowerPC64 'little endian'
	contains "$(readelf -h "$checkout/build/arm64/xprobe")" AArch64
	run -2 packager_make ARCH=vax
	contains "$output" 'ARCH=vax is unknown' ppc64le
}

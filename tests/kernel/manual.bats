#!/usr/bin/env bats
# The examples of the README, the man page and docs/, on programs that have the names that they use.
# shellcheck disable=SC2016,SC2154 # $retval and the like are xprobe's; the helpers set variables

load ../helpers
load ../results
load ../live
load ../containers
load ../markers
load ../manual

setup_file() {
	install_runtimes
	cp -L /usr/lib/x86_64-linux-gnu/lib{ssl,crypto}.so.3 "$image/lib/x86_64-linux-gnu"
	modprobe loop
}

teardown_file() {
	remove_runtimes
	unload loop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	install_manual_programs
}

teardown() {
	remove_containers
	end_background
	echo >/sys/kernel/tracing/dynamic_events
}

# The kernel gives out the pid behind the last one, if it is free.
start_cart_as_4242() {
	local last
	last=$(</proc/sys/kernel/ns_last_pid)
	echo 4241 >/proc/sys/kernel/ns_last_pid
	start "$fixtures/manual/cart"
	((last < 4242)) || echo "$last" >/proc/sys/kernel/ns_last_pid
	same "$started" 4242
	eventually file_has /proc/4242/comm cart
}

@test "every page that has examples is run" {
	local page runs
	runs=$(grep run_examples "$BATS_TEST_FILENAME")
	cd "$checkout/docs"
	while read -r page; do
		# The cookbook has a suite of its own, and debuginfod's examples need a public server.
		[[ $page == @(cookbook|debuginfod).md || $runs == *[/\ ]"${page%.md}"[.\;\ ]* ]] ||
			fail "nothing runs $page"
	done < <(grep -lE "$example_pattern" -- *.md)
}

@test "the README and the man page" {
	start_cart_as_4242
	serve_in runc web
	run_examples README.md
	contains "$printed" 'filename="/etc/hostname"' 'path="/api/cart" name="Accept"' \
		'length=9 consumed=9 retries=1' 'name="a name that is too long to be kept in place"'
	run_examples packaging/xprobe.8
	contains "$printed" 'path="/index.html" length=11' 'main'
}

@test "the language, and coming from other tools" {
	run_examples docs/language.md
	contains "$printed" 'path="/index.html" size=512' 'max(req->len)'
	run_examples docs/coming-from.md
	contains "$printed" 'p:probe_server/handle' parse_request
}

@test "points, filters, returns and marks" {
	local page
	mkdir -p src/server
	cp "$checkout"/tests/fixtures/manual/*.[ch] src/server
	HOME=$PWD run_examples docs/points.md prints_as_shown
	contains "$printed" 'retries=0'
	for page in filters marks returns; do run_examples "docs/$page.md"; done
	contains "$printed" 'kind=TOKEN_END *consumed=9 before=4'
}

@test "pages that show their output" {
	local page
	cp "$fixtures/shop-gcc" shop
	cp "$fixtures"/{numbers,stacks} .
	for page in aggregates looking stacks; do run_examples "docs/$page.md" prints_as_shown; done
}

@test "C++, Rust and Go" {
	cp "$fixtures/languages/g++-O2" shop
	run_examples docs/cpp.md
	contains "$printed" 'text="ink" count=5'
	install -D "$fixtures/languages/rust-O0" target/debug/shop
	run_examples docs/rust.md
	contains "$printed" 'number=3'
	cp "$fixtures/manual/go-server" server
	ln -s "$("$checkout/tools/readers")/promtool" .
	run_examples docs/go.md
	contains "$printed" 'name="index" size=512' 'a=1024 b=2 quotient=512'
}

@test "running processes and containers" {
	serve_in runc web
	run_examples docs/containers.md
	mkdir /sys/fs/cgroup/postgresql.service
	cp /usr/bin/openssl nginx
	mkfifo input
	start ./nginx base64 -in input
	eventually file_has "/proc/$started/maps" libssl
	run_examples docs/processes.md
	rmdir /sys/fs/cgroup/postgresql.service
}

@test "tracepoints, markers and tracefs" {
	echo 'all:' >Makefile
	run_examples docs/tracepoints.md
	contains "$printed" 'filename="Makefile"' block_rq_issue
	ln -s /usr/lib/debug/boot/vmlinux-* vmlinux
	run_examples docs/tracefs.md
	contains "$printed" 'buf_ustring=+0(%si):ustring'
	cp "$shop" shop
	echo 'import json' >app.py
	run_examples docs/usdt.md
	contains "$printed" 'module="json"'
}

@test "files, formats, modules and other kernels" {
	local page
	mkdir -p unpacked/usr/lib/debug /var/lib/prometheus/node-exporter ppc64le
	ln -s "$(guest_root ppc64le-6.1)"/usr/lib/debug/boot/vmlinux-* ppc64le/vmlinux
	ln -s "$checkout/tools" "$(modinfo -n loop)" .
	for page in architectures files formats modules without-dwarf; do run_examples "docs/$page.md"; done
	contains "$(<app.folded)" 'main;load_index;new_buffer;malloc 300000'
	contains "$(</var/lib/prometheus/node-exporter/reads.prom)" '# TYPE'
}

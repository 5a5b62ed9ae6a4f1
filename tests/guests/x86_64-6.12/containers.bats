#!/usr/bin/env bats
# --container with plain runc and crun, on overlays of one image.
# shellcheck disable=SC2016,SC2154 # the probes have $ words; helpers.bash sets variables

load ../../helpers
load ../../results
load ../../live
load ../../containers

setup_file() {
	install_runtimes
}

teardown_file() {
	remove_runtimes
}

teardown() {
	remove_containers
	end_background
}

@test "of two containers from one image only the chosen one counts, once, with what is exec'd into it" {
	serve_in runc web
	serve_in crun web2
	attach --container web -p 'request => count() by tag' -x libgreet -p 'greeted => count() by tag, version' \
		-x libplug -p 'plug => count() by $event' --kernel -p '%syscalls:getppid => count() by $comm'
	order web2 call=100 sync load=libplug.so
	order web call=2 fork=3 sync sync load=libplug.so
	runc exec web /app/service tag=visitor call=4 >/dev/null
	echo exit >web.in
	ends_with 0 "$tracer"
	same "$(results 'select(.key["$comm"] // "service" == "service") | [.key[], .count] | join(" ")' | sort | xargs)" \
		'child 1 3 child 3 plug 1 service 2 visitor 1 4 visitor 4 web 1 2 web 2'
	contains "$(<stderr)" 'container web has stopped; if it is restarted, run xprobe again' \
		'container web has not loaded'
}

@test "pids in two containers from one image count once, and so does a kernel function" {
	serve_in runc one
	serve_in crun two
	attach --pid "$(<one.pid),$(<two.pid)" --follow-forks -x libgreet -p 'greeted => count() by tag'
	order one call=2
	order two call=3
	detach
	same "$(counts)" 'one 2, two 3'
	attach --container tw -p 'sys_getppid => count() by $pid'
	order one sync
	order two sync sync
	detach
	same "$(counts)" "$(<two.pid) 2"
}

@test "an image's links and library list cannot lead to a file of the host" {
	serve_in runc hostile
	install_service /opt/host
	local root=$bundle/rootfs
	ln -s /opt/host/service "$root/app/absolute"
	ln -s ../../../../../../../../opt/host/service "$root/app/relative"
	ln -s /proc/1/root/../../opt/host/service "$root/app/magic"
	ln -sf /opt/host/libplug.so "$root/opt/own/libplug.so"
	local name
	for name in /app/absolute relative /app/magic /../../opt/host/service libplug; do
		refused 1 "$xprobe" --container hostile -x "$name" -F
		contains "$stderr" 'container hostile has no'
	done
	# The same link is followed once it leads somewhere inside.
	install_service "$root/opt/host" 2
	run -0 "$xprobe" --container hostile -x /app/absolute -n -p request --format json
	cmp "$(jq -r .object <<<"$output")" "$live/2/service"
	refused 1 "$xprobe" --container hostile -L request
	contains "$stderr" 'cannot find the source file'
	run -0 "$xprobe" --container hostile -s / -L request
	contains "$output" 'return version;'
}

@test "a musl image works, with its debug file on the host" {
	image=/var/tmp/containers/musl
	mkdir -p "$image"/{app,etc,lib,opt/own} debug
	cp -L /lib/ld-musl-x86_64.so.1 "$image/lib"
	cp "$live"/musl/lib{greet.so.1,plug.so} "$image/opt/own"
	echo /opt/own >"$image/etc/ld-musl-x86_64.path"
	objcopy --only-keep-debug "$live/musl/service" debug/service.debug
	objcopy --strip-all "$live/musl/service" "$image/app/service"
	serve_in runc alpine
	attach --container alpine --debug-dir debug -p 'request => count() by tag, version' \
		-x libc -p 'getppid => count() by $event' -x libplug -p 'plug => count() by $event'
	order alpine call=2 sync sync sync load=libplug.so
	detach
	same "$(counts)" 'alpine 3 2, getppid 3, plug 1'
}

@test "Kubernetes's names and cgroups find a container, and an unclear name lists the choices" {
	local a=ab1 b=ab2
	a+=$(printf '%061d' 0) b+=$(printf '%061d' 0)
	serve_in runc "$a" '.linux.cgroupsPath = "/kubepods/cri-containerd-'"$a"'.scope" | .annotations =
		{"io.kubernetes.cri.container-name": "api", "io.kubernetes.cri.sandbox-name": "shop-1"}'
	serve_in crun "$b" '.linux.cgroupsPath = "/kubepods/crio-'"$b"'.scope" | .annotations =
		{"io.kubernetes.container.name": "api", "io.kubernetes.pod.name": "shop-2"}'
	serve_in 'runc --root /run/elsewhere' aside
	local name
	for name in "crio-conmon-$b.scope" "$b-1f.service"; do
		mkdir "/sys/fs/cgroup/$name"
		start sleep 600
		echo "$started" >"/sys/fs/cgroup/$name/cgroup.procs"
	done
	for name in shop-1/api:"$a" shop-2/api:"$b" ab2:"$b" aside:aside; do
		run -0 "$xprobe" --container "${name%:*}" -n -p request
		contains "$output" "/proc/$(<"${name#*:}.pid")/root/app/service"
	done
	for name in api ab; do
		refused 1 "$xprobe" --container "$name" -p request
		contains "$stderr" "'$name' could be any of 2 containers" "--container $a  (shop-1/api" "--container $b"
	done
	refused 1 "$xprobe" --container shop-1/apu -p request
	contains "$stderr" "no running container is called 'shop-1/apu'" "did you mean 'shop-1/api'?"
}

@test "a container without a cgroup of its own is told by its PID namespace" {
	serve_in 'crun --cgroup-manager disabled' bare
	serve_in 'crun --cgroup-manager disabled' other
	attach --container bare -p 'request => count() by tag'
	order other call=100
	order bare call=2 fork=1
	detach
	same "$(counts)" 'bare 2, child 1'
}

@test "--target-ns only finds the file, and a copy that overlayfs has made since is reported" {
	serve_in runc one
	serve_in runc two
	attach --target-ns "$(<one.pid)" -x service -p 'request => count() by tag'
	order one call=1
	order two call=2
	detach
	same "$(counts)" 'one 1, two 2'
	touch "$bundle/rootfs/opt/own/libgreet.so.1"
	attach --container two -x libgreet -p 'greeted => count() by tag'
	detach
	contains "$(<stderr)" 'the kernel has set no probe in the copy of'
}

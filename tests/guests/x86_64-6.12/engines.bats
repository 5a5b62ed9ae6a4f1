#!/usr/bin/env bats
# --container with Docker, containerd and Podman, and xprobe itself in a container.
# shellcheck disable=SC2016,SC2034,SC2154 # the probes have $ words; the helpers set and use variables

load ../../helpers
load ../../results
load ../../live
load ../../containers

store=/var/tmp/containers
docker=(/usr/bin/docker --host "unix://$store/docker.sock")
podman=(podman --root "$store/podman" --storage-driver overlay --cgroup-manager cgroupfs --events-backend none)
ctr=(ctr --address "$store/containerd.sock")

setup_file() {
	install_runtimes
	tar -C "$image" -cf "$store/image.tar" .
}

teardown_file() {
	remove_runtimes
}

teardown() {
	remove_containers
	end_background
}

# serve_by NAME ENGINE...
serve_by() {
	mkfifo "$1.in"
	"${@:2}" run --detach --name "$1" --network none --ulimit nofile=1024:1024 --ulimit nproc=1024:1024 \
		--volume "$PWD:/work" --workdir /work localhost/service \
		/app/service "tag=$1" "log=$1.out" "serve=$1.in" >"$1.id" 3>&-
	containers=("${*:2} rm --force $1" "${containers[@]}")
	eventually file_has "$1.out" 'did serve'
}

# counts_only_web ENGINE...
counts_only_web() {
	serve_by web "$@"
	serve_by db "$@"
	attach --container web -p 'request => count() by tag' -x libgreet -p 'greeted => count() by version'
	order db call=100
	order web call=2
	"$@" exec web /app/service tag=visitor call=3 >/dev/null
	detach
	same "$(counts)" '1 5, visitor 3, web 2'
	run -0 "$xprobe" --container "$(head -c 10 db.id)" -n -p request
	contains "$output" "/proc/$("$@" inspect --format '{{.State.Pid}}' db)/root/app/service"
}

@test "Docker and containerd: by name and by id, until a restart" {
	start containerd --address "$store/containerd.sock" --root "$store/containerd" 2>containerd.log
	eventually test -S "$store/containerd.sock"
	start dockerd --host "unix://$store/docker.sock" --containerd "$store/containerd.sock" \
		--data-root "$store/docker" --storage-driver overlay2 --bridge none --iptables=false 2>docker.log
	eventually file_has docker.log 'API listen on'
	"${docker[@]}" import "$store/image.tar" localhost/service
	counts_only_web "${docker[@]}"

	attach --container web -p 'request => count() by tag'
	"${docker[@]}" restart --time 0 web
	ends_with 0 "$tracer"
	contains "$(<stderr)" 'container web has stopped; if it is restarted, run xprobe again'

	make_bundle task . /app/service tag=task log=task.out serve=task.in
	jq --arg root "$bundle/rootfs" '.root.path = $root' "$bundle/config.json" >task.json
	mkfifo task.in
	"${ctr[@]}" run --detach --null-io --config task.json task 3>&-
	containers+=("${ctr[*]} task rm --force task")
	eventually file_has task.out 'did serve'
	attach --container task -p 'request => count() by tag'
	order db call=100
	order task call=2
	detach
	same "$(counts)" 'task 2'
}

@test "Podman: by name and by id, and from a privileged container" {
	"${podman[@]}" import --quiet "$store/image.tar" localhost/service
	counts_only_web "${podman[@]}"

	# This machine's files stand in for an image that has xprobe.
	local toolbox=("${podman[@]}" run --rm --privileged --network none --ulimit nofile=1024:1024
		--ulimit nproc=1024:1024 --volume /usr:/usr --volume "$checkout:$checkout" --volume "$PWD:$PWD" --workdir "$PWD")
	mkdir "$store/toolbox"
	ln -s usr/{bin,lib,lib64} "$store/toolbox"
	launcher=("${toolbox[@]}" --pid host --rootfs "$store/toolbox")
	attach --container web -p 'request tag' -c 1
	order db call=1
	order web call=1
	ends_with 0 "$tracer"
	same "$(events '[.pid, .args.tag] | join(" ")')" "$("${podman[@]}" inspect --format '{{.State.Pid}}' web) web"

	install_service bin
	mkfifo inner.in
	serve outer bin/service
	rm trace
	start "${toolbox[@]}" --rootfs "$store/toolbox" bash -c 'bin/service tag=inner log=inner.out serve=inner.in &
		echo $! >inner.pid; until [[ -s inner.out ]]; do sleep 0.1; done
		exec "$0" --format json -o trace --pid $! -p "request tag" -x libc -p getppid --kernel -p sys_getppid' "$xprobe"
	tracer=$started
	eventually is_ready
	order outer call=1 sync
	order inner call=1 sync
	echo exit >inner.in
	ends_with 0 "$tracer"
	same "$(events '[.pid, .event, .args[]] | join(" ")' | xargs)" \
		"$(<inner.pid) request inner $(<inner.pid) getppid $(<inner.pid) sys_getppid"
}

# shellcheck shell=bash
# Debian's container runtimes in an x86 guest, and an image for them. Load it after live.
# shellcheck disable=SC2034,SC2154 # the suites use these variables; helpers.bash sets others

image=/var/tmp/containers/image
patience=120

# For setup_file. The guest's root is an overlay itself, and so cannot hold the layers of another.
install_runtimes() {
	require_guest || return
	local software
	software=$("$checkout/tools/software" runtimes)
	mount -t overlay -o "lowerdir=/usr:$software/usr" runtimes /usr
	cp -rn "$software/etc/containers" /etc
	mkdir -p /var/tmp/containers
	mount -t tmpfs containers /var/tmp/containers
	build_image
}

remove_runtimes() {
	in_guest || return 0
	umount --lazy /var/tmp/containers /usr
}

# It has no shell. The program is stripped, with its debug file in the image, and only the image's
# ld.so.cache knows where the libraries are.
build_image() {
	local id
	mkdir -p "$image"/{app,etc,lib64,lib/x86_64-linux-gnu,opt/own}
	cp -L /lib64/ld-linux-x86-64.so.2 "$image/lib64"
	cp -L /lib/x86_64-linux-gnu/libc.so.6 "$image/lib/x86_64-linux-gnu"
	cp "$live"/1/lib{greet.so.1,plug.so} "$image/opt/own"
	id=$(readelf -n "$live/1/service" | sed -n 's/.*Build ID: //p')
	mkdir -p "$image/usr/lib/debug/.build-id/${id:0:2}"
	objcopy --only-keep-debug "$live/1/service" "$image/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	objcopy --strip-all "$live/1/service" "$image/app/service"
	ldconfig -r "$image" /opt/own
}

# make_bundle NAME JQ_FILTER ARGUMENT...: an overlay of $image, and a config.json that runs the
# arguments in the test's folder.
make_bundle() {
	bundle=/var/tmp/containers/$1-$BATS_TEST_NUMBER
	mkdir -p "$bundle"/{rootfs,upper,work}
	mount -t overlay -o "lowerdir=$image,upperdir=$bundle/upper,workdir=$bundle/work" image "$bundle/rootfs"
	jq -n --arg work "$PWD" '{
		ociVersion: "1.0.2", root: {path: "rootfs"},
		process: {args: $ARGS.positional, cwd: "/work", env: ["PATH=/app:/usr/bin"], user: {uid: 0, gid: 0}},
		mounts: [{destination: "/proc", type: "proc", source: "proc"},
			{destination: "/dev", type: "tmpfs", source: "tmpfs"},
			{destination: "/work", type: "bind", source: $work, options: ["bind"]}],
		linux: {namespaces: [{type: "pid"}, {type: "mount"}, {type: "network"}]}
	} | '"$2" --args -- "${@:3}" >"$bundle/config.json"
}

# serve_in RUNTIME NAME [JQ_FILTER]: like serve, in a container of that name.
serve_in() {
	make_bundle "$2" "${3:-.}" /app/service "tag=$2" "serve=$2.in"
	mkfifo "$2.in"
	# shellcheck disable=SC2086 # the runtime may have options
	$1 run --detach --bundle "$bundle" --pid-file "$PWD/$2.pid" "$2" >"$2.out" 3>&-
	containers+=("$1 delete --force $2")
	eventually file_has "$2.out" 'did serve'
}

remove_containers() {
	local removal
	for removal in "${containers[@]}"; do $removal || true; done
}

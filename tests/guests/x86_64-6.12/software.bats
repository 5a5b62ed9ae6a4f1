#!/usr/bin/env bats
# The commands of docs/cookbook.md that trace Debian's own programs.
# shellcheck disable=SC2016,SC2034,SC2154 # the filters have $ words; the helpers set and use variables

load ../../helpers
load ../../results
load ../../cookbook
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

# Tracing the whole guest would slow its shell scripts, and show them too.
only() {
	recipe "$1"
	gather "${words[@]}" -- "${@:2}"
}

@test "commands typed in any bash" {
	recipe 'Commands typed in any bash'
	attach "${words[@]}"
	bash --norc -i <<<$'echo "two  words"\nexit' >typed 2>&1
	detach
	same "$(events .args.line)" $'echo "two  words"\nexit'
}

@test "allocation sizes by process" {
	only 'Allocation sizes by process' /usr/bin/python3 -S -c 'blocks = [b"x" * n for n in [40 << 20] * 3]'
	same "$(results '[.key["$comm"], .buckets[-1][]]')" "[\"python3\",$((32 << 20)),$((64 << 20)),3]"
}

@test "name lookups" {
	only 'Name lookups' /usr/bin/python3 -S -c 'if True:
		import _socket
		_socket.getaddrinfo("127.0.0.1", "80")
		try:
			_socket.getaddrinfo("no.number", None, 0, 0, 0, _socket.AI_NUMERICHOST)
		except OSError as error:
			print(error.errno)'
	same "$(events '.args | [.name, ."$retval"]')" "[\"127.0.0.1\",0]"$'\n'"[\"no.number\",$(<stdout)]"
	same "$(events '.args.service' | head -1)" 80
}

@test "what a program sends over TLS" {
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab -keyout key -out certificate 2>/dev/null
	start openssl s_server -www -accept 127.0.0.1:4433 -key key -cert certificate >server
	eventually file_has server ACCEPT
	only 'What a program sends over TLS' curl -sk -o /dev/null -A lab https://127.0.0.1:4433/secret
	same "$(events '.args.text | @json')" \
		'"GET /secret HTTP/1.1\r\nHost: 127.0.0.1:4433\r\nUser-Agent: lab\r\nAccept: */*\r\n\r\n"'
}

@test "modules that Python imports" {
	only 'Modules that Python imports' /usr/bin/python3 -S -X importtime -c 'import colorsys, bisect'
	contains "$(events .args.module)" $'colorsys\nbisect'
	same "$(events .args.module | sort)" "$(sed -nE 's/^import time: +[0-9].*\| +//p' stderr | sort)"
}

@test "keys that Redis sets, in a container, under load" {
	image=$("$checkout/tools/software" redis)
	local name
	for name in redis other; do
		make_bundle "$name" . /usr/bin/redis-server --save '' --bind 127.0.0.1
		runc run --detach --bundle "$bundle" "$name" >"$name.out" 3>&-
		containers+=("runc delete --force $name")
		eventually file_has "$name.out" 'Ready to accept'
	done
	recipe 'Keys that Redis sets, in a container'
	attach "${words[@]}"
	start runc exec other redis-benchmark -n 500 set elsewhere 1 >other.load
	runc exec redis redis-benchmark -n 3000 -c 20 set hot 1 >redis.load
	ends_with 0 "$started"
	runc exec redis redis-cli mset hot 2 cold 3
	detach
	same "$(results 'select(.function == "count") | [.key.key, .count]')" $'["hot",3001]\n["cold",1]'
	same "$(results 'select(.function == "hist") | .count')" \
		"$(runc exec redis redis-cli info stats | sed -nE 's/^total_commands_processed:([0-9]+).*/\1/p')"
}

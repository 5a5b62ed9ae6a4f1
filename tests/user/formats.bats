#!/usr/bin/env bats
# Each format, read back by a program that is not ours.
# shellcheck disable=SC2016,SC2154 # $comm and the like are xprobe's or jq's; helpers.bash sets variables
# bats file_tags=any-kernel

load ../helpers
load ../results

setup_file() {
	PATH=$("$checkout/tools/readers"):$PATH
}

# print FORMAT ARGUMENT...: leaves the file `out`.
print() {
	"$xprobe" --format "$1" -o out "${@:2}" >stdout 2>stderr </dev/null || fail "$(<stderr)"
}

# columns NAME...: prints them for each row of `out`, as JSON.
columns() {
	python3 -c 'import csv, json, sys
for row in csv.DictReader(open("out", newline="", encoding="utf-8"), strict=True):
    assert None not in row and None not in row.values()
    print(json.dumps([row[name] for name in sys.argv[1:]]))' "$@"
}

# in_terminal COLUMNS ARGUMENT...
in_terminal() {
	TERM=xterm python3 "$checkout/tests/lib/in_terminal.py" "$1" "$xprobe" -q "${@:2}"
}

@test "text has aligned tables and bars" {
	print text -p 'number => count(), avg(n) by parity' -p 'number => hist(n), lhist(n, 0, 1000, 500)' \
		-- "$numbers" list 600 1025 1027 1029 2000
	expect "$(<out)" <<-'EOF'
		number
		count()   avg(n)  parity
		      3  1027.00  ODD
		      2  1300.00  EVEN

		number_1  hist(n)
		[512, 1K)      1 |@@@@@@@@@@                              |
		[1K, 2K)       4 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@|

		number_1  lhist(n, 0, 1000, 500)
		[500, 1000)      1 |@@@@@@@@@@                              |
		[1000, ...)      4 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@|
	EOF
}

@test "averages are exact, an operand is named once, and a long run of empty buckets is one row" {
	print text -p 'number => stats(n), hist(n)' -- "$numbers" list 1 0x4000000000000000 0x4000000000000000
	expect "$(<out)" <<-'EOF'
		number  n
		count  min                  max                     avg                  sum
		    3    1  4611686018427387904  3074457345618258603.00  9223372036854775809

		number  hist(n)
		[1, 2)        1 |@@@@@@@@@@@@@@@@@@@@                    |
		[2, 4E)       0 |                                        |
		[4E, 8E)      2 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@|
	EOF
}

@test "a line that is too wide for the view says that it is cut" {
	contains "$(NO_COLOR=1 in_terminal 24 -i 50ms --cumulative -p 'tick => sum(i * 0 + 1000000000000), min(i + 123456789)' \
		-- "$numbers" paced 4 100)" $'\nsum(i * 0 + 10000000000…'
}

@test "durations have units in text, and stay nanoseconds in JSON" {
	local probes=(-p 'main%return $duration' -p 'main%return => lhist($duration, 0, 60s, 100ms), max($duration)')
	print text "${probes[@]}" -- "$numbers" paced 1 200
	matches "$(<out)" '\$duration=[0-9.]+m?s.*max\(\$duration\)[^0-9]+[0-9.]+m?s.*\[[0-9.]+m?s, [0-9.]+m?s\) +1 '
	gather "${probes[@]}" -- "$numbers" paced 1 200
	same "$(events '.args."$duration" > 2e8')" true
}

@test "bars fit the terminal" {
	local width
	for width in 30 61 100; do
		same "$(NO_COLOR=1 in_terminal "$width" -p 'number => hist(n)' -- "$numbers" list 1 2 2 | grep '|' | wc -L)" $((width - 1))
	done
}

@test "colour is for terminals, unless it is asked for or turned off" {
	local job=(-p 'number => hist(n)' -- "$numbers" list 1)
	unset NO_COLOR
	contains "$(in_terminal 80 "${job[@]}")" $'\e[32m@'
	contains "$("$xprobe" -q --color always "${job[@]}")" $'\e[32m@'
	same "$({
		NO_COLOR=1 in_terminal 80 "${job[@]}"
		in_terminal 80 --color never "${job[@]}"
		"$xprobe" -q "${job[@]}"
	} | tee all | tr -d -c '\033')" ''
	same "$(grep -c '@|' all)" 3
}

@test "with -i a terminal shows one view, which is redrawn" {
	local tmux=(tmux -S "$PWD/socket" -f /dev/null)
	"${tmux[@]}" new-session -d -x 70 -y 20 \
		"'$xprobe' -q -i 50ms --cumulative -p 'tick => count()' -- '$numbers' paced 12 50; echo ended; sleep 60"
	# shellcheck disable=SC2317 # eventually calls it
	has_ended() { "${tmux[@]}" capture-pane -p -S - >screen && file_has screen ended; }
	eventually has_ended
	"${tmux[@]}" kill-server
	same "$(grep -v '^$' screen | tail -n 4 | xargs)" 'tick count() 12 ended'
	same "$(grep -c 'count()' screen)" 1
	print text -i 50ms -p 'tick => count()' -- "$numbers" paced 12 50
	(($(grep -c 'count()' out) > 5)) || fail "a file keeps every interval:" "$(<out)"
}

@test "a key never reaches the terminal as an escape" {
	local format
	for format in text csv folded prometheus perfetto json; do
		print "$format" -p 'text => count(), hist(note->length) by s' -- "$numbers" texts $'a\e[2J\x9b\xe2\x80\xaeb'
		same "$(LC_ALL=C tr -d ' -~\r\n' <out)" ''
		contains "$(<out)" '[2J'
	done
}

@test "CSV has a row for each event, and no formulas" {
	print csv -p 'text s pid=note->length' -- "$numbers" texts 'a,"b"' '=1+1' '-2' '@x' é NULL
	expect "$(columns event s args.pid errors)" <<-'EOF'
		["text", "a,\"b\"", "2", ""]
		["text", "'=1+1", "2", ""]
		["text", "'-2", "1", ""]
		["text", "'@x", "1", ""]
		["text", "\u00e9", "1", ""]
		["text", "<null pointer>", "2", "{\"s\":\"null pointer\"}"]
	EOF
	same "$(grep -c $'\r$' out)" 7
}

@test "CSV has a row for each key and bucket" {
	print csv -p 'number => sum(n), hist(n) by parity' -- "$numbers" list -3 1 4 6
	expect "$(columns function parity count value low high)" <<-'EOF'
		["sum", "EVEN", "2", "10", "", ""]
		["hist", "EVEN", "2", "", "4", "8"]
		["sum", "ODD", "2", "-2", "", ""]
		["hist", "ODD", "1", "", "", "0"]
		["hist", "ODD", "1", "", "1", "2"]
	EOF
}

@test "a folded line has its other keys in front, and a key cannot split a frame" {
	print folded -p 'text => sum(note->length) by s, $ustack' -- "$numbers" texts $'a;b c\n'
	matches "$(<out)" '^a[^;]+b c[^;]+;_start;.*;main;run_texts;text 3$'
}

@test "Perfetto has instants for events and slices for returns, which nest" {
	print perfetto -p 'leaf n' -p 'descend%return depth' -- "$stacks" deep 2
	same "$(python3 -c 'import json
hit, inner, outer = (e for e in json.load(open("out"))["traceEvents"] if e["ph"] != "M")
print(hit["ph"], hit["args"], inner["ph"], inner["args"], outer["args"], hit["tid"] == outer["tid"],
      outer["ts"] < inner["ts"] < hit["ts"] < inner["ts"] + inner["dur"] < outer["ts"] + outer["dur"])')" \
		"i {'n': 0} X {'depth': 1} {'depth': 2} True True"
}

@test "promtool accepts every action, and any text as a label" {
	print prometheus -p 'text n=note->length => count(), sum(n), min(n), max(n), avg(n), stats(n), hist(n), lhist(n, 0, 4, 2),
		quantiles(n) by s, $comm, event=n' -p 'main%return => hist($duration), stats($duration), sum($duration)' \
		-- "$numbers" texts $'a"b\\\n' $'\xff' '' NULL
	promtool check metrics <out
	same "$(grep '^xprobe_count_total' out | sort -u | wc -l)" 4
}

@test "Prometheus buckets are cumulative, and their bounds inclusive" {
	print prometheus -p 'number => lhist(n, 0, 10, 5)' -- "$numbers" list -1 4 5 9 10
	expect "$(grep '^xprobe_lhist' out)" <<-'EOF'
		xprobe_lhist_bucket{event="number",expr="n",le="-1"} 1
		xprobe_lhist_bucket{event="number",expr="n",le="4"} 2
		xprobe_lhist_bucket{event="number",expr="n",le="9"} 4
		xprobe_lhist_bucket{event="number",expr="n",le="+Inf"} 5
		xprobe_lhist_sum{event="number",expr="n"} 27
		xprobe_lhist_count{event="number",expr="n"} 5
	EOF
}

@test "the Prometheus file is whole whenever it is read, and its totals only grow" {
	mkdir folder
	start "$xprobe" -q --format prometheus -o folder/x.prom -i 2ms -p 'tick => count(), hist(i)' -- "$numbers" paced 300 3
	eventually test -e folder/x.prom
	until is_gone "$started"; do
		awk '/^xprobe_count_total/ { count = $2 } END { print count, $1 }' folder/x.prom
	done >seen
	ends_with 0 "$started"
	sort -snc seen
	same "$(cut -d ' ' -f 2 seen | uniq)" 'xprobe_dropped_hits_total{event="tick"}'
	same "$(ls -A folder)" x.prom
	contains "$(<folder/x.prom)" 'xprobe_count_total{event="tick"} 300'
}

@test "node_exporter serves the file" {
	mkdir folder
	"$xprobe" -q --format prometheus -o folder/x.prom -p 'number => count(), hist(n), quantiles(n) by parity' \
		-p 'main%return => stats($duration)' -- "$numbers" list 1 2 3
	unshare --net bash -c 'python3 -c "$0" | grep -E "^(xprobe_count|node_textfile_scrape_error)"' '
import fcntl, socket, struct, subprocess, time, urllib.request
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))  # SIOCSIFFLAGS, IFF_UP
server = subprocess.Popen(["prometheus-node-exporter", "--web.listen-address=127.0.0.1:9100", "--log.level=error",
    "--collector.disable-defaults", "--collector.textfile", "--collector.textfile.directory=folder"])
while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", 9100)):
    time.sleep(0.05)
try:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    print(opener.open("http://127.0.0.1:9100/metrics").read().decode())
finally:
    server.kill()' >served
	expect "$(<served)" <<-'EOF'
		node_textfile_scrape_error 0
		xprobe_count_total{event="number",parity="EVEN"} 1
		xprobe_count_total{event="number",parity="ODD"} 2
	EOF
}

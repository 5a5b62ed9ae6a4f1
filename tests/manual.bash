# shellcheck shell=bash
# Runs the manual's examples as they stand there. Load it after helpers.
# shellcheck disable=SC2154 # helpers.bash sets variables

example_pattern='^    ([#$] )?(([A-Z_]+=[^ ]+ )?xprobe [^[].*)'

# The programs that several pages name, under those names.
install_manual_programs() {
	cp "$fixtures"/manual/{server,libcache.so} "$fixtures/cookbook/app" .
}

# page_text PAGE: prints it with continued lines joined. The man page's examples look like the others.
page_text() {
	if [[ $1 == *.8 ]]; then
		sed -n '/^\.SH EXAMPLES/,/^\.fi/{s/\\(aq/'\''/g; s/\\-/-/g; s/^/    /p}' "$checkout/$1"
	else
		sed ':join; /\\$/{N; s/\\\n *//; b join}' "$checkout/$1"
	fi
}

# examples PAGE: prints each command without its prompt.
examples() {
	page_text "$1" | sed -nE "s/$example_pattern/\\2/p"
}

# shown_output PAGE EXAMPLE: prints the block that follows it, if it has a prompt.
shown_output() {
	page_text "$1" | EXAMPLE=$2 awk '
		/^    [#$] / { inside = substr($0, 7) == ENVIRON["EXAMPLE"]; next }
		/^[^ ]/ { inside = 0 }
		inside { print substr($0, 5) }'
}

# What the examples call. A trace that would wait for Ctrl-C gets a time limit.
xprobe() {
	local words=" $* " limit=()
	[[ $words != *' -'[pP]' '* || $words == *' '@(-n|--|--for)' '* ]] || limit=(--for 300ms)
	"$xprobe" "${limit[@]}" "$@"
}

# run_examples PAGE: each succeeds, and one that traces a COMMAND sees something. All that they
# printed is left in $printed.
run_examples() {
	local example count=0
	printed=
	while IFS= read -r example; do
		eval "$example" >stdout 2>stderr </dev/null || fail "$example" "$(<stderr)" || return
		[[ $example != *' -- '* || $example == *' -o '* || $(wc -l <stdout) -gt 1 ]] ||
			fail "$example" 'saw nothing' "$(<stderr)" || return
		[[ ! ${2-} ]] || "$2" "$1" "$example" || return
		printed+=$(<stdout)$'\n'
		((++count))
	done < <(examples "$1")
	((count)) || fail "$1 has no example"
}

# For run_examples: the output is what the page shows, but for folders, offsets and padding.
prints_as_shown() {
	local shown plain=(sed -E 's/\+0x[0-9a-f]+//; s,[^ @]*/,,g; s/  +/ /g')
	shown=$(shown_output "$1" "$2")
	[[ ! $shown ]] || same "$("${plain[@]}" stdout)" "$("${plain[@]}" <<<"$shown")"
}

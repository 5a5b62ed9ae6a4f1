#!/usr/bin/env bats
# The man page, and the completions in each real shell.
# shellcheck disable=SC2016,SC2154 # the shells expand their own words; helpers.bash sets variables

load ../helpers

packaging=$checkout/packaging

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	PATH=${xprobe%/*}:$PATH
	export HOME=$PWD
	cp "$fixtures/flood" "$fixtures/hazards" .
	cp "$packaging/xprobe.zsh" _xprobe
}

# completes LINE WORDS: with a Tab at the ^ of LINE, bash and zsh give xprobe these words.
completes() {
	local typist=(python3 "$checkout/tests/lib/complete.py")
	same "$("${typist[@]}" bash ". ${packaging@Q}/xprobe.bash" "$1")" "$2" || fail "that was bash" || return
	same "$("${typist[@]}" zsh 'bindkey -e; fpath+=$PWD; autoload compinit; compinit -uD' "$1")" "$2" ||
		fail "that was zsh"
}

fish_offers() {
	fish --no-config -c 'source $argv[1]; complete -C $argv[2]' "$packaging/xprobe.fish" "$1" | cut -f1
}

@test "a function is completed from the file that -x names" {
	completes 'xprobe -x ./hazards -p harm^' '-x ./hazards -p harmless'
	completes "xprobe -x ./flood -p hit -x ./hazards -L 'starts_l^'" '-x ./flood -p hit -x ./hazards -L starts_locked'
	completes 'xprobe -p hi^ -- ./flood 5' '-p hit -- ./flood 5'
	same "$(fish_offers 'xprobe -x ./hazards -p starts_')" $'starts_locked\nstarts_with_avx'
	same "$(fish_offers "xprobe -x ./flood -p hit -x ./hazards --vars 'harm")" harmless
}

@test "a function is completed from the kernel" {
	ln -s "$XPROBE_TEST_VMLINUX" vmlinux
	completes 'xprobe -k vmlinux -p tcp_sendmsg_lo^' '-k vmlinux -p tcp_sendmsg_locked'
	same "$(fish_offers 'xprobe -k vmlinux -p tcp_sendmsg_lo')" tcp_sendmsg_locked
}

@test "options, their values and files are completed" {
	completes 'xprobe --no-mo^' --no-move
	completes 'xprobe --format pro^' '--format prometheus'
	completes 'xprobe -x haz^' '-x hazards'
	same "$(fish_offers 'xprobe --no-mo')" --no-move
	same "$(fish_offers 'xprobe --format pro')" prometheus
}

@test "a function's name is never run as a command" {
	objcopy --strip-debug --redefine-sym 'hit=hit$(>ran)' flood
	python3 "$checkout/tests/lib/complete.py" bash ". ${packaging@Q}/xprobe.bash" 'xprobe -x ./flood -p hi^'
	python3 "$checkout/tests/lib/complete.py" zsh 'bindkey -e; fpath+=$PWD; autoload compinit; compinit -uD' \
		'xprobe -x ./flood -p hi^'
	[ ! -e ran ]
}

@test "the man page formats without a warning, and has every option" {
	run -0 --separate-stderr groff -man -ww -Tascii -P-cbou "$packaging/xprobe.8"
	same "$stderr" ''
	local option
	while read -r option; do
		matches "$output" $'\n +(-., )?'"--$option"$'[ \n]'
	done < <(sed -nE 's/^ +\{"([a-z-]+)", [a-z]+_argument.*/\1/p' "$checkout/src/cli/option_words.c")
}

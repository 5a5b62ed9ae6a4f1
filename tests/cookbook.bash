# shellcheck shell=bash
# Reads the commands of docs/cookbook.md, as they stand there.
# shellcheck disable=SC2154 # helpers.bash sets variables

# recipe TITLE: sets $words to its arguments.
recipe() {
	local line
	line=$(sed -n "\|^## $1\$|,/^    /s/^    xprobe //p" "$checkout/docs/cookbook.md")
	[[ $line ]] || fail "the cookbook has no recipe '$1'" || return
	eval "words=($line)"
}

# shellcheck shell=bash
# Completes xprobe's options, and function names in the file or kernel that the line names.

# Prints the functions that start with $1. A name that the shell would act on is left out.
_xprobe_functions() {
	local i word target=() others=()
	for ((i = 1; i < ${#COMP_WORDS[@]}; i++)); do
		word=${COMP_WORDS[i + 1]-}
		[[ $word != = ]] || word=${COMP_WORDS[i + 2]-}
		word=${word//[\"\']/}
		word=${word/#\~\//$HOME/}
		case ${COMP_WORDS[i]} in
		-x | --exec | -m | --module)
			if ((i < COMP_CWORD || !${#target[@]})); then target=("${COMP_WORDS[i]}" "$word"); fi
			;;
		--kernel) ((i > COMP_CWORD)) || target=(--kernel) ;;
		-k | --vmlinux | --pid | --container | --debug-dir | --symfs) others+=("${COMP_WORDS[i]}" "$word") ;;
		--)
			((${#target[@]})) || target=(-x "$word")
			break
			;;
		esac
	done
	"${COMP_WORDS[0]}" --no-debuginfod "${others[@]}" "${target[@]}" -F "$1*" 2>/dev/null |
		grep -x '[[:alnum:]_.]*'
}

_xprobe() {
	local current=$2 previous=$3 i choices=
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
		return
	done
	case $previous in
	-[pPLVDaF] | --probe | --probe-everywhere | --line | --vars | --definition | --add | --funcs)
		compopt +o default -o nospace 2>/dev/null
		[[ $current == *[![:alnum:]_.]* ]] || mapfile -t COMPREPLY < <(_xprobe_functions "$current")
		return
		;;
	--format) choices='text json csv folded perfetto prometheus' ;;
	--attach) choices='auto fentry multi perf' ;;
	--color) choices='auto always never' ;;
	*) [[ $current != -* ]] || choices=$("$1" --help | sed -nE 's/^ +(-., )?(--[a-z][a-z-]*).*/\2/p') ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _xprobe xprobe

#compdef xprobe
# Completes xprobe's options, and function names in the file or kernel that the line names.

local -a target others names
local i word

for ((i = 2; i <= $#words; i++)); do
	word=${${(Q)words[i + 1]}/#\~\//$HOME/}
	case $words[i] in
	-x | --exec | -m | --module) ((i < CURRENT || !$#target)) && target=($words[i] $word) ;;
	--kernel) ((i < CURRENT)) && target=(--kernel) ;;
	-k | --vmlinux | --pid | --container | --debug-dir | --symfs) others+=($words[i] $word) ;;
	--)
		if ((i < CURRENT)); then
			shift $i words
			((CURRENT -= i))
			_normal
			return
		fi
		(($#target || i == CURRENT)) || target=(-x $word)
		break
		;;
	esac
done

case $words[CURRENT-1] in
-[pPLVDaF] | --probe | --probe-everywhere | --line | --vars | --definition | --add | --funcs)
	[[ $PREFIX != *[^[:alnum:]_.]* ]] || return 1
	names=(${(f)"$($words[1] --no-debuginfod $others $target -F "$PREFIX*" 2>/dev/null)"})
	compadd -S '' -a names
	;;
--format) compadd text json csv folded perfetto prometheus ;;
--attach) compadd auto fentry multi perf ;;
--color) compadd auto always never ;;
--pid | --target-ns) _pids ;;
*)
	if [[ $PREFIX == -* ]]; then
		compadd -- $($words[1] --help | sed -nE 's/^ +(-., )?(--[a-z][a-z-]*).*/\2/p')
	else
		_files
	fi
	;;
esac

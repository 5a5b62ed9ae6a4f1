# Completes xprobe's options, and function names in the file or kernel that the line names.

function __xprobe_functions
    set -l prefix (commandline -ct | string trim -l -c "'\"" | string replace -r '^--[a-z-]+=' '')
    string match -qr '^[[:alnum:]_.]*$' -- "$prefix"; or return
    set -l words (commandline -op) ''
    set -l cursor (count (commandline -opc))
    set -l target
    set -l others
    for i in (seq 2 (math (count $words) - 1))
        set -l word (string replace -r '^~/' "$HOME/" -- $words[(math $i + 1)])
        switch $words[$i]
            case -x --exec -m --module
                if test $i -le $cursor; or not set -q target[1]
                    set target $words[$i] $word
                end
            case --kernel
                test $i -le $cursor; and set target --kernel
            case -k --vmlinux --pid --container --debug-dir --symfs
                set -a others $words[$i] $word
            case --
                set -q target[1]; or set target -x $word
                break
        end
    end
    $words[1] --no-debuginfod $others $target -F "$prefix*" 2>/dev/null
end

for option in p:probe P:probe-everywhere L:line V:vars D:definition a:add F:funcs
    set -l names (string split : $option)
    complete -c xprobe -s $names[1] -l $names[2] -x -a '(__xprobe_functions)'
end
complete -c xprobe -l format -x -a 'text json csv folded perfetto prometheus'
complete -c xprobe -l attach -x -a 'auto fentry multi perf'
complete -c xprobe -l color -x -a 'auto always never'
complete -c xprobe -l pid -l target-ns -x -a '(__fish_complete_pids)'
for option in (xprobe --help | string replace -rf '^ +(?:-., )?--([a-z][a-z-]*).*' '$1')
    complete -c xprobe -l $option
end

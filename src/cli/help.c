/* -h and --version. */
#include "cli/actions.h"

#include "output/sink.h"

static const char probe_help[] =
    "Usage: xprobe [OPTION]... -p PROBE [-- COMMAND [ARG]...]\n"
    "  or:  xprobe [OPTION]... -L RANGE | -V POINT | -F [FILTER] | -D PROBE\n"
    "  or:  xprobe [OPTION]... -a PROBE | -d GLOB | -l [GLOB]\n"
    "Print or aggregate variables at a function or a line, in the kernel or in a program.\n"
    "\n"
    "  xprobe -p 'do_sys_open filename:string'\n"
    "  xprobe -p 'vfs_read%return if $retval > 0 => hist($retval) by $comm' -i 1s\n"
    "  xprobe -p 'parse.c:88 request->path length' -- ./server --port 8080\n"
    "  xprobe -x ./libcache.so -p 'cache_* $params' --for 10s --format json\n"
    "  xprobe -x ./server -L handle\n"
    "\n"
    "A PROBE is [[GROUP:]EVENT=]POINT [VALUE]... [if EXPR] [=> ACTION,... [by EXPR,...]]\n"
    "A POINT is:\n"
    "  FUNC[@SRC]              each call, inlined ones too; FUNC may be a glob or {a,b}\n"
    "  FUNC[@SRC]:N, SRC:N     N lines into the function; line N of the file\n"
    "  FUNC;TEXT, SRC;TEXT     each line that matches TEXT, a glob that ignores spaces\n"
    "  FUNC+OFFSET, 0xADDRESS  exactly that instruction\n"
    "  FUNC%return             each return, with $retval, $duration and the parameters\n"
    "  %GROUP:NAME             a tracepoint of the kernel, such as %sched:sched_switch\n"
    "  %PROVIDER:NAME          a program's USDT marker, with $arg1..; -F '%*' lists them\n"
    "  %syscalls:NAME[%return] a system call, with its parameters by name\n"
    "A VALUE is $params, $vars or [NAME=]EXPR[:TYPE][@user]:\n"
    "  EXPR                    C, with variables, -> . [] * &, casts and arithmetic;\n"
    "                          also $arg1, %di, @SYMBOL, +8(%si), $stack3, $entry(EXPR),\n"
    "                          $pid $tid $ppid $uid $comm $cpu $cgroup $task $target $event\n"
    "                          $func $kstack $ustack, and $in(FUNC) while inside FUNC.\n"
    "                          Strings compare with ==, != and ~ (a glob)\n"
    "  TYPE                    u8..u64 s8..s64 x8..x64 u s x bW@O/C char string ustring\n"
    "                          string(LEN) bytes(LEN) TYPE[N] symbol errno signal syscall\n"
    "                          be16 be32 ipv4 ipv6 sockaddr argv path\n"
    "An ACTION runs in the kernel, in place of an event:\n"
    "  count() sum(X) min(X) max(X) avg(X) stats(X) quantiles(X)\n"
    "  hist(X), lhist(X, LOW, HIGH, STEP)  power-of-two and linear buckets\n"
    "  mark(KEY,...)           keep the time and the named values; another probe reads\n"
    "                          them as $since(EVENT, KEY,...) and EVENT.NAME\n"
    "\n";

/* C promises only 4,095 characters in one literal. */
static const char actions_help[] =
    "What to do (-n, -L, -V, -F and -D read files only, and attach nothing):\n"
    "  -p, --probe PROBE       trace it; may be repeated\n"
    "  -P, --probe-everywhere PROBE  the same, but for every process\n"
    "      --probes FILE       trace a PROBE from each line of FILE; - is stdin\n"
    "  -n, --dry-run           print each site and where its values live; attach nothing.\n"
    "                          With -a or -d: change nothing\n"
    "  -L, --line RANGE        show source, and number the lines that can be probed;\n"
    "                          RANGE is FUNC[@SRC] or SRC, then :N, :N+COUNT or :N-LAST\n"
    "  -V, --vars POINT        list the variables that can be read there\n"
    "      --externs           with -V: globals too\n"
    "      --range             with -V: all in scope, and where each can be read\n"
    "  -F, --funcs [FILTER]    list the functions that can be probed (default '!_*')\n"
    "      --filter FILTER     with -F or -V: globs, joined by ! & | and parentheses\n"
    "  -D, --definition PROBE  print its lines for kprobe_events or uprobe_events\n"
    "  -a, --add PROBE         make it an event in tracefs, for perf record and ftrace\n"
    "  -f, --force             with -a: number the event if its name is taken\n"
    "  -d, --del GLOB          delete such events; GLOB is [GROUP:]EVENT\n"
    "  -l, --list [GLOB]       list such events, and where they are\n"
    "      --check             show what this kernel and these privileges allow\n"
    "  -h, --help              show this help\n"
    "      --version           show the version\n"
    "\n";

static const char options_help[] =
    "Where the code is (by default in the traced program if it has the point, else in the kernel):\n"
    "  -x, --exec FILE         a program or shared library, for the probes that follow\n"
    "  -m, --module NAME|PATH  a kernel module, for the probes that follow\n"
    "      --kernel            the kernel and its loaded modules, for the probes that follow\n"
    "  -k, --vmlinux FILE      the kernel's file with DWARF, if it is not in a usual place\n"
    "      --kallsyms FILE     the kernel's symbols, in place of /proc/kallsyms\n"
    "  -s, --source DIR        look for source files here first; may be repeated\n"
    "      --debug-dir DIR     look for debug files here too; may be repeated\n"
    "      --symfs DIR         look for files under DIR, as if it were /\n"
    "      --target-ns PID     look -x up as that process sees it\n"
    "      --no-debuginfod     download nothing, although DEBUGINFOD_URLS is set\n"
    "      --no-demangle       show C++ and Rust names as they are in the symbol table\n"
    "      --demangle          show them as they are in the source (the default)\n"
    "      --no-inlines        leave out inlined copies\n"
    "      --no-move           probe a function's first instruction, not a cheaper one behind it\n"
    "      --attach WAY        attach only through fentry, multi or perf (default auto)\n"
    "      --max-probes N      refuse a probe with more than N sites (default 100000)\n"
    "\n"
    "Whose calls count (by default every process but xprobe), and for how long:\n"
    "  -- COMMAND [ARG]...     run it, and trace it and its descendants until it exits\n"
    "      --pid PID[,PID]...  these processes, until they exit; -x takes the copy they map\n"
    "      --follow-forks      with --pid: their new children too\n"
    "      --container NAME    a container, by name or id; -x is looked up inside it\n"
    "      --cgroup PATH       that cgroup and those below it\n"
    "      --comm GLOB         threads of that name\n"
    "  -c, --count N           stop after N events; with only aggregates, N intervals\n"
    "      --for DURATION      stop after a time such as 10s, 500ms or 2m\n"
    "                          A COMMAND that is still running then gets SIGTERM.\n"
    "\n"
    "Output:\n"
    "  -o, --output FILE       write to FILE instead of stdout\n"
    "      --format FORMAT     text (the default), json, csv, folded, perfetto or prometheus\n"
    "  -i, --interval DURATION print the aggregates this often, and reset them\n"
    "      --cumulative        with -i: do not reset them\n"
    "      --top N             print only the N largest keys\n"
    "      --max-keys N        room for the keys of each probe (default up to 64K)\n"
    "      --color WHEN        auto (the default), always or never\n"
    "      --max-string N      cut strings after N bytes (default 256, at most 32K)\n"
    "      --buffer-size SIZE  room for events that wait to be printed (default 8M)\n"
    "  -q, --quiet             print only warnings and errors on stderr\n"
    "  -v, --verbose           say how the probes are attached\n"
    "\n"
    "Exit status: 0; 1 if xprobe could not do the job; 2 for a usage or syntax error;\n"
    "with a COMMAND that started, the command's own.\n";

static struct error *print(const char *first, const char *second, const char *third)
{
    CLEANUP(sink_deinit) struct sink sink = {0};
    TRY(sink_open(&sink, NULL));
    buffer_printf(&sink.pending, "%s%s%s", first, second, third);
    return sink_finish(&sink);
}

struct error *action_help(void)
{
    return print(probe_help, actions_help, options_help);
}

struct error *action_version(void)
{
    return print("xprobe ", XPROBE_VERSION, "\n");
}

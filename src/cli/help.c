/* -h and --version. */
#include "cli/actions.h"

#include "output/sink.h"

static const char help[] =
    "Usage: xprobe [OPTION]... -p PROBE [-- COMMAND [ARG]...]\n"
    "Print the arguments of each call to a function, in the kernel or in a program.\n"
    "\n"
    "  xprobe -p 'do_sys_open filename:string'\n"
    "  xprobe -p 'handle request->path length' -- ./server --port 8080\n"
    "  xprobe -x ./libcache.so -p 'cache_put $params' --for 10s --format json\n"
    "\n"
    "A PROBE is [EVENT=]FUNCTION, then any number of values:\n"
    "  $params                 every parameter\n"
    "  [NAME=]EXPR[:TYPE]      a parameter, with -> . [N] * and & as in C\n"
    "  TYPE                    u8..u64 s8..s64 x8..x64 u s x char string ustring\n"
    "\n"
    "Actions:\n"
    "  -p, --probe PROBE       trace it; may be repeated\n"
    "  -n, --dry-run           print each site and where its values live; attach nothing\n"
    "      --check             show what this kernel and these privileges allow\n"
    "  -h, --help              show this help\n"
    "      --version           show the version\n"
    "\n"
    "Where the code is (by default in COMMAND if it has the function, else in the kernel):\n"
    "  -x, --exec FILE         a program or shared library, for the probes that follow\n"
    "      --kernel            the kernel, for the probes that follow\n"
    "  -k, --vmlinux FILE      the kernel's file with DWARF, if it is not in a usual place\n"
    "\n"
    "Whose calls count (by default every process but xprobe), and for how long:\n"
    "  -- COMMAND [ARG]...     run it, and trace it and its descendants until it exits\n"
    "  -c, --count N           stop after N events\n"
    "      --for DURATION      stop after a time such as 10s, 500ms or 2m\n"
    "                          A COMMAND that is still running then gets SIGTERM.\n"
    "\n"
    "Output:\n"
    "  -o, --output FILE       write to FILE instead of stdout\n"
    "      --format FORMAT     text (the default) or json\n"
    "      --max-string N      cut strings after N bytes (default 256, at most 32K)\n"
    "      --buffer-size SIZE  room for events that wait to be printed (default 16M)\n"
    "  -q, --quiet             print only warnings and errors on stderr\n"
    "  -v, --verbose           say how the probes are attached\n"
    "\n"
    "Exit status: 0; 1 if xprobe could not do the job; 2 for a usage or syntax error;\n"
    "with a COMMAND that started, the command's own.\n";

static struct error *print(const char *text)
{
    CLEANUP(sink_deinit) struct sink sink = {0};
    TRY(sink_open(&sink, NULL));
    buffer_add_text(&sink.pending, text);
    return sink_finish(&sink);
}

struct error *action_help(void)
{
    return print(help);
}

struct error *action_version(void)
{
    return print("xprobe " XPROBE_VERSION "\n");
}

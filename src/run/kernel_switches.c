#include "run/kernel_switches.h"

#include "base/system.h"

#define KPROBES_SWITCH "/sys/kernel/debug/kprobes/enabled"

static bool is_off(const char *path)
{
    CLEANUP(buffer_deinit) struct buffer state = {0};
    return file_read(path, &state) && buffer_text(&state)[0] == '0';
}

static bool kernel_code_uses(const struct points *points, enum attach_way way)
{
    for (size_t i = 0; i < points->count; i++) {
        if (point_is_kernel_code(&points->items[i]) && points->items[i].way == way)
            return true;
    }
    return false;
}

void kernel_switches_check(const struct points *points, struct arena *arena,
                           struct strings *warnings)
{
    bool has_kprobes = kernel_code_uses(points, WAY_PERF);
    if (has_kprobes && is_off(KPROBES_SWITCH))
        strings_add(warnings, arena,
                    "kprobes are switched off on this machine, so none fires: "
                    "echo 1 >" KPROBES_SWITCH);
    /* A kprobe on ftrace's own instruction is served by ftrace. fentry is refused outright. */
    if ((has_kprobes || kernel_code_uses(points, WAY_MULTI)) &&
        is_off("/proc/sys/kernel/ftrace_enabled"))
        strings_add(warnings, arena,
                    "ftrace is switched off on this machine, so probes on the entry or return of "
                    "a kernel function may not fire: sysctl kernel.ftrace_enabled=1");
}

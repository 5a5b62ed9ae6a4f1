#include "run/kernel_switches.h"

#include <elf.h>

#include "base/system.h"

#define KPROBES_SWITCH "/sys/kernel/debug/kprobes/enabled"

/* In bytes. ftrace's instruction comes behind a landing pad, or the setup of the TOC pointer. */
enum {
    FURTHEST_FTRACE_OFFSET = 16
};

static bool is_off(const char *path)
{
    CLEANUP(buffer_deinit) struct buffer state = {0};
    return file_read(path, &state) && buffer_text(&state)[0] == '0';
}

/* Except on arm64, ftrace also serves a kprobe that is set on its instruction. */
static bool may_need_ftrace(const struct attacher *attacher, const struct point *point)
{
    if (!point_is_kernel_code(point) || point->sites[0]->symbol_offset > FURTHEST_FTRACE_OFFSET)
        return false;
    return point_object(point)->arch->elf_machine != EM_AARCH64 ||
           (attacher->features->kprobe_multi && attacher->way != WAY_PERF);
}

/* A warning would not do. On Linux 6.12, a kprobe that comes and goes while ftrace is off spoils
 * ftrace's records, and once it is on again, it shuts itself down until a reboot. */
struct error *kernel_switches_require_ftrace(const struct attacher *attacher,
                                             const struct points *points)
{
    bool is_needed = false;
    for (size_t i = 0; i < points->count; i++)
        is_needed |= may_need_ftrace(attacher, &points->items[i]);
    if (!is_needed || !is_off("/proc/sys/kernel/ftrace_enabled"))
        return NULL;
    return error_hint(error_create(ERROR_FAILED, "ftrace is switched off on this machine, so a "
                                                 "probe on a kernel function would not fire"),
                      "switch it on: sysctl kernel.ftrace_enabled=1");
}

void kernel_switches_check_kprobes(const struct points *points, struct arena *arena,
                                   struct strings *warnings)
{
    bool has_kprobes = false;
    for (size_t i = 0; i < points->count; i++)
        has_kprobes |= point_is_kernel_code(&points->items[i]) && points->items[i].way == WAY_PERF;
    if (has_kprobes && is_off(KPROBES_SWITCH))
        strings_add(warnings, arena,
                    "kprobes are switched off on this machine, so none fires: "
                    "echo 1 >" KPROBES_SWITCH);
}

#include "run/refusal.h"

#include <errno.h>
#include <unistd.h>

#include "base/path.h"
#include "run/features.h"

/* Internal to the kernel, yet it reaches user space. */
enum {
    KERNEL_ENOTSUPP = 524
};

#define PROBE_A_NEIGHBOUR "probe a function that calls it, or one that it calls"

static const struct refusal inside_instruction = {
    "the kernel finds no instruction that starts there",
    "take an offset that objdump -d shows, or probe the function by its name alone"};
static const struct refusal unprobeable_instruction = {
    "the kernel cannot probe that kind of instruction", "probe the instruction before or after it"};
static const struct refusal unprobeable_entry = {
    "the kernel cannot probe the kind of instruction that starts the function", PROBE_A_NEIGHBOUR};
static const struct refusal module_gone = {"its module has been unloaded",
                                           "load the module with modprobe, and run xprobe again"};
static const struct refusal blacklisted = {
    "the function is on the kernel's blacklist, as kprobes themselves depend on it",
    PROBE_A_NEIGHBOUR};
static const struct refusal notrace = {
    "the kernel forbids probes in a function that is built without tracing (notrace)",
    PROBE_A_NEIGHBOUR};
static const struct refusal patched_instruction = {
    "the kernel keeps that instruction for itself (a jump label, a static call, a BUG or the like)",
    "probe the instruction before or after it"};
static const struct refusal forbidden_function = {
    "the kernel forbids probes there (blacklisted, notrace or self-patching code)",
    PROBE_A_NEIGHBOUR};
static const struct refusal unknown_symbol = {"the running kernel has no such symbol",
                                              "check that the file is of the kernel that runs"};
static const struct refusal ambiguous_symbol = {
    "the kernel has several functions of that name",
    "install the kernel's debug symbols, or give the function's address"};
static const struct refusal busy = {"another tracer or a live patch holds that instruction",
                                    "stop the other tracer, or probe a later instruction"};
static const struct refusal other_semaphore = {
    "another tracer has a probe on that instruction, and disagrees about the marker's semaphore",
    "stop the other tracer, or give both probes to one xprobe"};
static const struct refusal tracepoint_gone = {"the kernel no longer has that tracepoint",
                                               "load its module with modprobe"};
static const struct refusal tracepoint_full = {
    "the tracepoint has as many BPF programs as the kernel allows", "stop another tracer"};
static const struct refusal tracepoint_closed = {"the kernel runs no BPF programs on that event",
                                                 "record it with perf or ftrace"};

bool refusal_is_about_site(const struct site *site, int number)
{
    if (site->object->kind == OBJECT_KERNEL &&
        (number == ENOENT || number == EADDRNOTAVAIL || number == E2BIG))
        return true;
    return number == EINVAL || number == EILSEQ || number == EBUSY || number == ENOEXEC ||
           number == EOPNOTSUPP || number == KERNEL_ENOTSUPP;
}

static bool module_is_gone(struct arena *arena, const char *module)
{
    return module && path_exists("/sys/module") &&
           !path_exists(arena_printf(arena, "/sys/module/%s/initstate", module));
}

static const struct refusal *explain_kprobe(struct kernel_lists *lists, const struct site *site,
                                            int number)
{
    if (module_is_gone(&lists->arena, site->object->module))
        return &module_gone;
    if (number == ENOENT)
        return &unknown_symbol;
    if (number == EADDRNOTAVAIL)
        return &ambiguous_symbol;
    if (number == EBUSY)
        return &busy;
    if (kernel_lists_blacklisted(lists, site->symbol))
        return &blacklisted;
    if (kernel_lists_notrace(lists, site->symbol))
        return &notrace;
    /* Without both lists, the function cannot be ruled out as the cause. */
    bool function_is_allowed = lists->blacklisted.is_known && lists->traceable.is_known;
    return function_is_allowed && !site->at_return ? &patched_instruction : &forbidden_function;
}

const struct refusal *refusal_explain(struct kernel_lists *lists, const struct site *site,
                                      int number)
{
    if (site->tracepoint && number == E2BIG)
        return &tracepoint_full;
    if (site->tracepoint)
        return number == ENOENT ? &tracepoint_gone : &tracepoint_closed;
    if (number == EILSEQ || site->address % site->object->arch->instruction_alignment)
        return &inside_instruction;
    if (site->object->kind == OBJECT_KERNEL)
        return explain_kprobe(lists, site, number);
    if (site->marker && number == EINVAL)
        return &other_semaphore;
    return site->starts_function ? &unprobeable_entry : &unprobeable_instruction;
}

struct error *refusal_error(const struct site *site, int number)
{
    if (refusal_is_about_site(site, number)) {
        CLEANUP(kernel_lists_deinit) struct kernel_lists lists = {0};
        const struct refusal *refusal = refusal_explain(&lists, site, number);
        return error_hint(
            error_create(ERROR_FAILED, "cannot probe %s: %s", site->name, refusal->cause), "%s",
            refusal->cure);
    }
    if (number == EPERM || number == EACCES)
        return error_not_permitted();
    bool in_kernel = site->object->kind == OBJECT_KERNEL;
    struct error *error = error_from_errno(number, "cannot attach to %s in %s", site->name,
                                           in_kernel ? "the kernel" : site->object->path);
    if (number == EMFILE)
        return error_hint(error, "each site can take one");
    if (number == ESRCH)
        return error_hint(error, "the process has exited meanwhile; give one that is running");
    if (number == ENOMEM)
        return error_hint(error, "free some memory, or probe fewer sites");
    if (in_kernel)
        return error_hint(error, "xprobe --check shows what this kernel lacks");
    return error_hint(error, "its file system may not support uprobes: try a copy on a local disk");
}

/* --check: what this kernel and these privileges allow, and how to mend what they do not. */
#include "cli/actions.h"

#include <stdlib.h>

#include "base/escape.h"
#include "base/system.h"
#include "cli/targets.h"
#include "image/btf_file.h"
#include "image/debuginfod.h"
#include "image/running_kernel.h"
#include "image/tracefs_mount.h"
#include "output/sink.h"

enum {
    NAME_WIDTH = 19,
    ANSWER_WIDTH = 9
};

static void add_row(struct buffer *out, const char *name, const char *answer, const char *detail)
{
    buffer_printf(out, "%-*s%-*s", NAME_WIDTH, name, ANSWER_WIDTH, answer);
    escape_plain(out, detail, strlen(detail));
    buffer_add_char(out, '\n');
}

/* Destroys `problem`, and returns whether there was none. */
static bool add_verdict(struct buffer *out, const char *name, struct error *problem,
                        const char *benefit)
{
    if (!problem) {
        add_row(out, name, "yes", benefit);
        return true;
    }
    add_row(out, name, "no", problem->message);
    for (size_t i = 0; i < problem->hints.count; i++)
        add_row(out, "", "", problem->hints.items[i]);
    error_destroy(problem);
    return false;
}

static void add_refinement(struct buffer *out, const struct features *features, const char *name,
                           bool present, const char *benefit, const char *without)
{
    if (features->load_errno)
        add_row(out, name, "unknown", "it cannot be tried without BPF programs");
    else
        add_row(out, name, present ? "yes" : "no", present ? benefit : without);
}

static struct error *require_live_probes(const struct features *features, enum object_kind kind)
{
    if (kind == OBJECT_KERNEL && features->is_locked_down)
        return features_require_probes(features, kind);
    TRY(features_require_perf_source(features, kind));
    if (features->load_errno)
        return error_create(ERROR_FAILED, "the kernel has them, but they need BPF programs");
    return NULL;
}

static bool add_ways_for_programs(struct buffer *out, const struct features *features)
{
    bool uprobes = add_verdict(out, "uprobes", require_live_probes(features, OBJECT_PROGRAM),
                               "programs and libraries can be traced");
    add_refinement(
        out, features, "sleepable uprobes", features->sleepable_uprobes,
        "memory that a program has not touched yet can be read",
        "memory that a program has not touched yet cannot be read; needs Linux 6.0 with BTF");
    add_refinement(out, features, "uprobe_multi", features->uprobe_multi,
                   "many sites attach and detach at once",
                   "sites attach and detach one by one, which is slower; needs Linux 6.6");
    return uprobes || features->uprobe_multi;
}

static struct error *require_tracepoints(const struct features *features)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    const char *tracefs;
    TRY(features_require_unlocked());
    TRY(tracefs_find(&arena, &tracefs));
    return features->load_errno ? error_create(ERROR_FAILED, "they need BPF programs") : NULL;
}

static bool add_ways_for_kernel(struct buffer *out, const struct features *features)
{
    bool kprobes = add_verdict(out, "kprobes", require_live_probes(features, OBJECT_KERNEL),
                               "kernel functions can be traced through perf events");
    bool is_open = !features->is_locked_down;
    bool fentry = is_open && features_has_fentry();
    bool multi = is_open && features->kprobe_multi;
    const char *locked = "lockdown forbids it";
    add_refinement(out, features, "fentry", fentry,
                   "functions' entries and returns are traced at less cost, and without kprobes",
                   is_open ? "needs BTF and CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS" : locked);
    add_refinement(out, features, "kprobe_multi", multi, "a glob's functions attach at once",
                   is_open
                       ? "a glob's functions attach one by one; needs Linux 5.18 with CONFIG_FPROBE"
                       : locked);
    add_verdict(out, "tracepoints", require_tracepoints(features),
                "tracepoints and system calls can be traced");
    return kprobes || fentry || multi;
}

static struct error *open_running_kernel(struct targets *targets, struct target **kernel)
{
    TRY(targets_kernel(targets, kernel));
    return (*kernel)->image->is_from_kallsyms
               ? NULL
               : running_kernel_check(&(*kernel)->image->file, &targets->arena);
}

static bool add_kernel_files(struct buffer *out, const struct options *options)
{
    CLEANUP(targets_deinit)
    struct targets targets = {
        .vmlinux = options->vmlinux, .kallsyms = options->kallsyms, .paths = &options->paths};
    struct target *kernel;
    struct error *problem = open_running_kernel(&targets, &kernel);
    const struct image *image = problem ? NULL : kernel->image;
    const char *path = problem ? "" : kernel->object.path;
    add_verdict(out, "kernel symbols", problem, path);
    if (image && image->dwarf) {
        add_row(out, "kernel DWARF", "yes", path);
    } else {
        add_row(out, "kernel DWARF", "no", "lines, locals and inlined calls cannot be traced");
        add_row(out, "", "", running_kernel_debug_package(&targets.arena));
    }
    for (size_t i = 0; image && i < image->warnings.count; i++)
        add_row(out, "", "", image->warnings.items[i]);
    bool has_btf = file_is_regular(BTF_FOLDER "/vmlinux");
    add_row(out, "kernel BTF", has_btf ? "yes" : "no",
            has_btf ? "parameters have names and types even without DWARF"
                    : "without DWARF, parameters are only $argN; needs CONFIG_DEBUG_INFO_BTF");
    return image != NULL;
}

static void add_servers(struct buffer *out, struct debuginfod *debuginfod)
{
    const char *servers = NULL;
    struct error *problem = debuginfod_check(debuginfod, &servers);
    if (add_verdict(out, "debuginfod", problem, servers))
        add_row(out, "", "",
                "DWARF and sources that are missing will be asked for; --check asks nothing");
}

struct error *action_check(const struct options *options, int *exit_status)
{
    CLEANUP(sink_deinit) struct sink sink = {0};
    TRY(sink_open(&sink, options->output));
    struct buffer *out = &sink.pending;
    struct features features;
    features_detect(&features);

    if (add_verdict(out, "privileges", features_require_privileges(&features),
                    "this user may load probe programs"))
        add_verdict(out, "BPF programs", features_require_bpf(&features),
                    "the kernel runs xprobe's programs");
    bool programs = add_ways_for_programs(out, &features);
    bool kernel = add_ways_for_kernel(out, &features);
    debuginfod_allow_asking(options->paths.debuginfod, false);
    bool symbols = add_kernel_files(out, options);
    add_servers(out, options->paths.debuginfod);

    if (!programs && !(kernel && symbols))
        *exit_status = EXIT_FAILURE;
    return sink_finish(&sink);
}

/* --check: what this kernel and these privileges allow, and how to mend what they do not. */
#include "cli/actions.h"

#include <stdlib.h>

#include "base/escape.h"
#include "cli/targets.h"
#include "image/running_kernel.h"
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
    TRY(features_require_probes(features, kind));
    if (features->load_errno)
        return error_create(ERROR_FAILED, "the kernel has them, but they need BPF programs");
    return NULL;
}

static bool add_kernel_dwarf(struct buffer *out, const struct options *options)
{
    CLEANUP(targets_deinit)
    struct targets targets = {.vmlinux = options->vmlinux, .paths = &options->paths};
    struct target *kernel;
    struct error *problem = targets_kernel(&targets, &kernel);
    if (!problem)
        problem = running_kernel_check(&kernel->image->file, &targets.arena);
    return add_verdict(out, "kernel DWARF", problem, problem ? "" : kernel->object.path);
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
    bool programs = add_verdict(out, "uprobes", require_live_probes(&features, OBJECT_PROGRAM),
                                "programs and libraries can be traced");
    add_refinement(
        out, &features, "sleepable uprobes", features.sleepable_uprobes,
        "memory that a program has not touched yet can be read",
        "memory that a program has not touched yet cannot be read; needs Linux 6.0 with BTF");
    add_refinement(out, &features, "uprobe_multi", features.uprobe_multi,
                   "many sites attach and detach at once",
                   "sites attach and detach one by one, which is slower; needs Linux 6.6");
    bool kprobes = add_verdict(out, "kprobes", require_live_probes(&features, OBJECT_KERNEL),
                               "kernel functions can be traced");
    bool dwarf = add_kernel_dwarf(out, options);

    if (!programs && !(kprobes && dwarf))
        *exit_status = EXIT_FAILURE;
    return sink_finish(&sink);
}

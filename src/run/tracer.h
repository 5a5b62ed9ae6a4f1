/* A plan, live in the kernel. Its programs stay idle until it is enabled, so that a trace starts
 * and stops at one instant however long attaching and detaching take. */
#pragma once

#include <stdatomic.h>

#include "image/kallsyms.h"
#include "plan/plan.h"
#include "plan/summary.h"
#include "run/links.h"
#include "run/programs.h"
#include "run/runtime.h"
#include "run/stores.h"
#include "run/turn.h"

struct tracer_options {
    const struct features *features;
    enum attach_way way;
    const struct kallsyms *kallsyms; /* the running kernel's, if they have been read */
    size_t ring_size;                /* 0 for the default */
    struct store_options stores;
    const struct kernel_scope *scope;
    bool is_verbose;
    atomic_size_t *sites_done; /* grows as they are attached */
};

/* A zeroed struct can be given to tracer_deinit. */
struct tracer {
    struct arena arena;
    struct points points;
    struct kernel_scope scope;
    struct runtime runtime;
    size_t ring_size;
    size_t largest_record;
    struct store *stores; /* in command-line order */
    size_t store_count;
    struct turn turn;
    struct programs programs;
    struct links links;
    struct strings warnings; /* about the sites that the kernel refused, or will not fire */
};

/* Fails if the kernel refuses every site of a probe. */
MUST_CHECK struct error *tracer_init(struct tracer *tracer, const struct plan *plan,
                                     const struct tracer_options *options);
void tracer_deinit(struct tracer *tracer);

void tracer_set_enabled(struct tracer *tracer, bool enabled);

/* With a NULL `probe`, of all probes. */
size_t tracer_attached_sites(const struct tracer *tracer, const struct probe *probe);
uint64_t tracer_lost_events(const struct tracer *tracer);
/* Sets what the kernel has counted. */
void tracer_summarize(const struct tracer *tracer, struct summary *summary);

/* Decides whether a point in the kernel can be served through ftrace, by fentry or kprobe_multi,
 * with the same events that a kprobe would give. Each test returns what stands in the way, as a
 * clause, or NULL. */
#pragma once

#include "run/kernel_btf.h"
#include "run/kernel_lists.h"
#include "run/kernel_names.h"
#include "run/points.h"

/* A zeroed struct is ready. */
struct ftrace_facts {
    struct kernel_lists lists;
    struct kernel_names names;
    struct kernel_btf btf;
};

void ftrace_facts_deinit(struct ftrace_facts *facts);

bool ftrace_has_fentry(struct ftrace_facts *facts);

/* The part of both tests that needs no facts. */
const char *ftrace_obstacle(const struct point *point);

const char *kprobe_multi_obstacle(struct ftrace_facts *facts, const struct point *point);
const char *fentry_obstacle(struct ftrace_facts *facts, const struct point *point,
                            struct prototype *prototype);

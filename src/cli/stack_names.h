/* Gives the formats the frames that a number in a record stands for. Files and their DWARF are read
 * only when one of their frames is printed. */
#pragma once

#include "cli/kernel_frames.h"
#include "run/tracer.h"
#include "stacks/learner.h"

/* A zeroed struct can be given to stack_names_deinit. */
struct stack_names {
    const struct tracer *tracer;
    struct learner *learner; /* NULL if no probe has a stack or a symbol */
    struct arena arena;
    struct kernel_frames kernel;
    struct table stacks; /* by located stack */
    struct table frames; /* by located frame */
    struct table images; /* by code file */
    struct image **opened;
    size_t opened_count;
};

MUST_CHECK struct error *stack_names_init(struct stack_names *names, const struct tracer *tracer,
                                          struct targets *targets, bool command_only);
void stack_names_deinit(struct stack_names *names);

struct frame_namer stack_names_namer(struct stack_names *names);

/* Gives the formats the frames that a number in a record stands for. */
#pragma once

#include "cli/kernel_frames.h"
#include "cli/user_frames.h"
#include "run/tracer.h"
#include "stacks/learner.h"

/* A zeroed struct can be given to stack_names_deinit. */
struct stack_names {
    const struct tracer *tracer;
    struct learner *learner; /* NULL if no probe has a stack or a symbol */
    struct arena arena;
    struct kernel_frames kernel;
    struct user_frames user;
    struct table stacks;            /* by located stack */
    struct named_stack *changeable; /* those with generated code whose map is still open */
    int64_t tidied_ns;
    bool has_warned; /* of a lack of descriptors */
};

MUST_CHECK struct error *stack_names_init(struct stack_names *names, const struct tracer *tracer,
                                          struct targets *targets, bool command_only);
void stack_names_deinit(struct stack_names *names);

/* Call it often. Now and then it names the new stacks, and lets go of their files. */
void stack_names_tidy(struct stack_names *names);

struct frame_namer stack_names_namer(struct stack_names *names);

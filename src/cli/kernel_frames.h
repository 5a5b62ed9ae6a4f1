/* Names the kernel's addresses, and evens out the tops of its stacks. */
#pragma once

#include "cli/targets.h"
#include "stacks/image_frames.h"
#include "stacks/located.h"

/* The caller sets the first two; the rest starts zeroed. */
struct kernel_frames {
    struct targets *targets;
    struct arena *arena;
    bool is_ready;
    struct kernel_name *names; /* all of kallsyms, by address */
    size_t count;
    uint64_t state_of_modules; /* when `names` was read */
    uint64_t anchor;
    size_t deepest_stack;
    struct table by_address;
    struct table by_module;
    struct table tried;
};

struct stack_frames kernel_frames_at(struct kernel_frames *kernel, uint64_t address, bool is_exact);

/* `site` is where the stack was taken. Sets `*end` if it has to cut the stack short. */
struct stack_frames kernel_frames_of(struct kernel_frames *kernel,
                                     const struct located_stack *stack, const struct site *site,
                                     uint32_t *end);

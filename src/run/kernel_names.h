/* What the running kernel makes of a function's name: fentry goes by name, and kprobe_multi by
 * run-time address. The symbols are read when they are first asked about. */
#pragma once

#include "base/table.h"
#include "image/kallsyms.h"
#include "plan/plan.h"

/* The caller may set `kallsyms`; the rest starts zeroed. */
struct kernel_names {
    const struct kallsyms *kallsyms; /* the running kernel's, if they have been read */
    bool was_read;
    struct arena arena;
    struct table by_name;
};

void kernel_names_deinit(struct kernel_names *names);

bool kernel_names_has(struct kernel_names *names, const char *name);
/* Whether one symbol has this name, and no clone of a function has it for its stem. */
bool kernel_names_is_unique(struct kernel_names *names, const char *name);
/* The site's address in the running kernel; 0 if the kernel hides it. */
uint64_t kernel_names_address(struct kernel_names *names, const struct site *site);

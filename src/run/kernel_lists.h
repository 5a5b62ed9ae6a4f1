/* The kernel's own lists of the functions that kprobes must stay out of, and of those that ftrace
 * knows. Each is read when it is first asked about. */
#pragma once

#include "base/table.h"

struct kernel_list {
    bool was_read;
    struct table names;
};

/* A zeroed struct is ready. */
struct kernel_lists {
    struct arena arena;
    struct kernel_list blacklisted;
    struct kernel_list traceable;
};

void kernel_lists_deinit(struct kernel_lists *lists);

/* Both are false if the list cannot be read. */
bool kernel_lists_blacklisted(struct kernel_lists *lists, const char *function);
bool kernel_lists_notrace(struct kernel_lists *lists, const char *function);

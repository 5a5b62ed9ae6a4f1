/* The kernel's own lists of the functions that kprobes must stay out of, and of those that ftrace
 * knows. Each is read when it is first asked about. */
#pragma once

#include "base/table.h"

struct kernel_list {
    bool was_read;
    bool is_known;
    struct table names;
};

/* A zeroed struct is ready. */
struct kernel_lists {
    struct arena arena;
    struct kernel_list blacklisted;
    struct kernel_list traceable;
    unsigned readings;
};

void kernel_lists_deinit(struct kernel_lists *lists);

/* All are false if the list cannot be read. */
bool kernel_lists_blacklisted(struct kernel_lists *lists, const char *function);
bool kernel_lists_notrace(struct kernel_lists *lists, const char *function);
/* For a function that fentry was just attached to: ftrace does not have it after all. */
bool kernel_lists_lacks_hook(struct kernel_lists *lists, const char *function);

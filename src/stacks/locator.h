/* Ties a message's addresses to files, and finishes a walk that a program could not. */
#pragma once

#include "arch/arch.h"
#include "stacks/located.h"
#include "stacks/processes.h"

/* The caller sets the first two and what `processes` needs; the rest starts zeroed. */
struct locator {
    const struct arch *arch;
    int rules_fd;
    struct processes processes;
    struct code_files files;
    struct arena arena;
    struct perf_map **perf_maps;
    size_t perf_map_count;
};

void locator_deinit(struct locator *locator);
/* Closes the files that no stack has needed since `time_ns`. */
void locator_release(struct locator *locator, uint64_t time_ns);

/* `pages` are the message's `page_count` copies of its stack. */
void locator_locate(struct locator *locator, const struct stack_message *message,
                    const struct page_message *pages, struct located_stack *stack);

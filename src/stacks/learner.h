/* Takes the programs' messages about stacks as they come, on a thread of its own: a process may be
 * about to exit, and until it has its rules, each of its hits sends a copy of its stack. */
#pragma once

#include "stacks/locator.h"

struct learner_options {
    const struct arch *arch;
    int messages_fd;
    int rules_fd;
    int spaces_fd;
    bool follows_processes; /* not for $kstack alone */
    bool follows_all;       /* and not only a COMMAND */
};

struct learner;

/* Call learner_destroy even if it fails. */
MUST_CHECK struct error *learner_create(const struct learner_options *options,
                                        struct learner **learner);
/* Takes NULL too. */
void learner_destroy(struct learner *learner);

/* NULL if no program has told of it. It lasts as long as the learner, and equal stacks are one. */
const struct located_stack *learner_find(struct learner *learner, uint64_t number);

/* How many numbers it was told for user code. Each may have taken a key beside an equal stack's. */
uint64_t learner_user_numbers(struct learner *learner);

/* The stacks that are new since the last call. */
const struct located_stack *const *learner_take_fresh(struct learner *learner, size_t *count);
/* Closes the files that no stack has needed since `time_ns`. Older stacks can no longer be named.
 */
void learner_release(struct learner *learner, uint64_t time_ns);

/* Ends an interval at one instant for all aggregates. Programs move on to the other generation of
 * counters, and the old one can be read once those that were under way have finished. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "bpf/gather.h"

struct turn {
    volatile struct turns *shared;
    unsigned resting;     /* the generation that programs no longer pick */
    unsigned epochs_left; /* 0 if nothing is awaited */
    size_t lane;
};

/* From now on, hits go to the other generation. */
void turn_begin(struct turn *turn);
/* For a trace that was disabled: afterwards, both generations are at rest. */
void turn_begin_last(struct turn *turn);
/* Never waits: a program can be held up by a page fault for any time. */
bool turn_is_complete(struct turn *turn);

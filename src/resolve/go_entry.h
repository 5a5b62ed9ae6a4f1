/* Where a call of a Go function is counted. Most begin by checking their stack, and start again
 * once it has grown or the goroutine has been preempted, so only what follows runs once. */
#pragma once

#include "image/image.h"
#include "resolve/instance.h"

/* The first instruction after that check; `start` if there is none, or the code is not Go's. */
uint64_t go_after_stack_check(const struct image *image, uint64_t start);
/* In Go code, the first from `address` on that can be probed, with the arguments and the stack as
 * they were. */
uint64_t go_first_site(const struct image *image, uint64_t address);
/* The last instruction of a run from `address` that preemption would start again; else `address`.
 * Those before it change no variable. */
uint64_t go_past_restartable(const struct image *image, uint64_t address);

/* Removes the wrappers whose calls go on to another of `instances`, under the same name. */
void go_drop_wrappers(const struct image *image, struct instances *instances);

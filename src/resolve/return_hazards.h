/* What could go wrong if a function in a program had its return address replaced, as far as names
 * and machine code can tell. A function is given by the address of its symbol. */
#pragma once

#include "resolve/flow.h"

struct file_hazards {
    bool is_known;
    bool has_go;
    bool is_library;    /* so its callers and its callbacks are not known */
    const char *hazard; /* what it does that may pass through any of its frames, or NULL */
};

struct file_hazards file_hazards_of(struct image *image);

/* Why its returns cannot be traced in any way, or NULL. */
const char *function_return_refusal(const struct image *image, uint64_t start);
/* Why its own code rules out a uretprobe, or NULL. */
const char *function_uretprobe_hazard(const struct image *image, uint64_t start);
/* Whether all that it can run is known, and none of that unwinds, switches stacks, enters the
 * kernel or recurses. */
bool function_is_quiet(const struct image *image, uint64_t start);

/* The slot that a call or jump takes its target from, directly or by way of the PLT; or 0. */
uint64_t branch_slot(const struct image *image, const struct step *branch);
/* Whether it goes to one of the library functions that never unwind their caller. */
bool branch_goes_to_quiet_import(const struct image *image, const struct step *branch);

/* False if the step cannot be decoded. */
bool code_transfer_at(const struct image *image, const struct step *step,
                      struct transfer *transfer);
/* True only where the unwind tables say that the function has moved the stack pointer. */
bool unwind_has_frame(const struct image *image, uint64_t address);

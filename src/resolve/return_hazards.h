/* What could go wrong if a function in a program had its return address replaced, as far as names
 * and machine code can tell. A function is given by the address of its symbol. */
#pragma once

#include "resolve/flow.h"

struct file_hazards {
    bool is_known;
    bool has_go;
    bool is_library;            /* so its callers and its callbacks are not known */
    bool imports_caller_lookup; /* such as dlsym, where any jump that is not followed may lead */
    const char *hazard;         /* what it does that may pass through any of its frames, or NULL */
};

struct file_hazards file_hazards_of(struct image *image);

/* Why its returns cannot be traced in any way, or NULL. */
const char *function_return_refusal(const struct image *image, uint64_t start);
/* Why its own code, or code that it jumps to, rules out a uretprobe, or NULL. */
const char *function_uretprobe_hazard(const struct image *image, const struct file_hazards *file,
                                      uint64_t start);
/* Whether all that it can run is known, and none of that unwinds, switches stacks, enters the
 * kernel or recurses. */
bool function_is_quiet(const struct image *image, uint64_t start);

/* Whether a call or jump goes to one of the library functions that never unwind their caller. */
bool branch_goes_to_quiet_import(const struct image *image, const struct step *branch);

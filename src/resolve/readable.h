/* Whether a variable can be read at a site, and at which other instructions of the function. */
#pragma once

#include "resolve/scope.h"

/* STATUS_OK if a probe would get its value, or for a struct or an array, some of it. */
enum value_status readable_status(struct arena *arena, const struct variable *variable);

struct symbol_range {
    const struct symbol *symbol; /* NULL if there is none; the offsets are then addresses */
    uint64_t start;
    uint64_t end;
};

/* `variable` is one of the scope's. Asks at every instruction, because a location list also covers
 * those where only a debugger could get the value. */
struct symbol_range *readable_ranges(const struct scope *scope, const struct instance *instance,
                                     const struct variable *variable, size_t *count);

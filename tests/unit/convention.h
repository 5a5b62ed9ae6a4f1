/* Checks a calling convention against rows of text. */
#pragma once

#include "arch/arch.h"
#include "base/arena.h"

/* Types go by the names in convention.c. A slot is its registers joined by commas, with fN for the
 * Nth float register; +OFFSET on the stack; - for nothing; ? if unknown; and has a * in front if it
 * holds an address. */
struct convention_row {
    const char *result;
    const char *parameters;
    const char *slots;
};

void convention_check(struct arena *arena, const struct arch *arch,
                      const struct convention_row *rows, size_t row_count);
/* `slot` is where a result of `type` is. */
void convention_check_result(struct arena *arena, const struct arch *arch, const char *type,
                             const char *slot);

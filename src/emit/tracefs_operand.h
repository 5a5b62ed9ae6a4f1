/* One value as a fetch argument of kprobe_events or uprobe_events. tracefs can follow pointers at
 * fixed offsets and cut out unsigned bits, and nothing more. */
#pragma once

#include "emit/tracefs_place.h"

struct tracefs_operand {
    const char *fetch; /* such as +8(%di) */
    const char *type;  /* such as x64 */
};

/* Returns NULL, or why tracefs cannot read `value`. As in perf, an unsigned number is shown in
 * hexadecimal unless the user chose its type. */
const char *tracefs_operand_of(struct arena *arena, const struct site *site,
                               struct symbol_namer namer, const struct value *value,
                               bool type_was_chosen, struct tracefs_operand *operand);

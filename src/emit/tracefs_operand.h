/* One value as a fetch argument of kprobe_events or uprobe_events. tracefs can follow pointers at
 * fixed offsets and cut out unsigned bits, and nothing more. */
#pragma once

#include "plan/plan.h"

/* Gives a symbol that holds `address` and is the only one of its name, or NULL. */
struct symbol_namer {
    const char *(*name)(void *context, uint64_t address, uint64_t *offset);
    void *context;
};

struct tracefs_operand {
    const char *fetch; /* such as +8(%di) */
    const char *type;  /* such as x64 */
};

/* Returns NULL, or why tracefs cannot read `value`. As in perf, an unsigned number is shown in
 * hexadecimal unless the user chose its type. */
const char *tracefs_operand_of(struct arena *arena, const struct site *site,
                               struct symbol_namer namer, const struct value *value,
                               bool type_was_chosen, struct tracefs_operand *operand);

/* SYMBOL+OFFSET for a kernel's link-time address, from the anchor if `namer` has no better. */
const char *tracefs_kernel_address(struct arena *arena, const struct object *kernel,
                                   struct symbol_namer namer, uint64_t address);

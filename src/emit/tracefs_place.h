/* Where a site or a global is, as tracefs takes it. */
#pragma once

#include "base/error.h"
#include "plan/plan.h"

/* Gives a symbol that holds `address` and is the only one of its name, or NULL. */
struct symbol_namer {
    const char *(*name)(void *context, const struct object *object, uint64_t address,
                        uint64_t *offset);
    void *context;
};

/* PATH:0xOFFSET or [MODULE:]SYMBOL[+OFFSET]. Fails for what cannot be written safely. */
MUST_CHECK struct error *tracefs_site_place(struct arena *arena, const struct site *site,
                                            struct symbol_namer namer, const char **place);

/* What follows the @ for a link-time address. NULL if a module's has no name to go by. */
const char *tracefs_global_place(struct arena *arena, const struct site *site,
                                 struct symbol_namer namer, uint64_t address);

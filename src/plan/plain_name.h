/* Which names may stand in a line for tracefs. Any other could be read as a module, a number or
 * the next word. */
#pragma once

#include "base/text.h"

static inline bool is_plain_module(const char *name)
{
    return !name[strspn(name, TEXT_LETTERS TEXT_DIGITS ".")];
}

/* `name` may be NULL. */
static inline bool is_plain_symbol(const char *name)
{
    return name && strspn(name, TEXT_LETTERS) && is_plain_module(name);
}

/* Goes through all that a site computes, for whoever has to know what that takes. */
#pragma once

#include "plan/plan.h"

enum {
    SITE_MOST_TERMS = 2 + SITE_MOST_OPERANDS + SITE_MOST_MARK_USES
};

/* The fetches that belong to no value: its filter, its operands and the keys of its marks. Some
 * are NULL. */
struct site_terms {
    const struct fetch *items[SITE_MOST_TERMS];
    size_t count;
};

struct site_terms site_terms(const struct site *site);

bool site_calls(const struct site *site, enum fetch_routine routine);
/* Whether a leaf or a part of a term is known beforehand to have `status`. */
bool site_has_status(const struct site *site, enum value_status status);

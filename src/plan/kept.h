/* What a return site needs from its call's entry. That is listed as the values of a site of its
 * own, `kept`, whose record waits in a map until the return. */
#pragma once

#include "plan/plan.h"

/* For a site whose reads have been chosen. */
void site_list_kept(struct site *site, struct arena *arena);

/* What is kept for FETCH_AT_ENTRY or FETCH_LOAD_BIAS. */
struct value value_kept_for(const struct fetch *fetch);
/* The one of `site->kept` that reads what `wanted` does, or NULL. */
const struct value *site_kept_value(const struct site *site, const struct value *wanted);

/* Turns a value for the entry into one for the return that shows the same. */
void value_move_to_entry(struct value *value, struct arena *arena);

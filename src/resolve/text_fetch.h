/* Fetches that test a string. `string` is a captured value: in memory, or in its children. */
#pragma once

#include "bpf/texts.h"
#include "plan/plan.h"

/* Of one in memory that may hold NULs. */
const struct fetch *text_fetch_length(struct arena *arena, const struct value *string);
/* Whether it starts with `length` given bytes, the last of which may be its NUL. */
const struct fetch *text_fetch_starts_with(struct arena *arena, const struct value *string,
                                           const char *bytes, size_t length);
/* Whether it matches from `offset` on, which it is known to reach. */
const struct fetch *text_fetch_matches(struct arena *arena, const struct value *string,
                                       size_t offset, const struct glob *glob, union glob_use use);
/* Equal strings have equal hashes, wherever they are. */
const struct fetch *text_fetch_hash(struct arena *arena, const struct value *string);

/* One leaf value, taken out of a record, and the spellings of numbers that all formats share. */
#pragma once

#include "base/buffer.h"
#include "plan/plan.h"

struct reading {
    enum value_status status;
    uint64_t low; /* extended to 64 bits as the value's kind says */
    uint64_t high;
    const char *text;
    size_t length;
    bool truncated;
};

struct reading reading_of(const struct value *value, const struct record *record);

/* NULL if no enumerator has this number. */
const char *reading_enumerator(const struct value *value, const struct reading *reading);
bool reading_is_finite(const struct value *value, const struct reading *reading);

/* Any kind but a character or string. A float gets the fewest digits that read back exactly. */
void reading_add_number(struct buffer *out, const struct value *value,
                        const struct reading *reading);

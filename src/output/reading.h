/* One value, taken out of a record, and the spellings of numbers that all formats share. */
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
    struct buffer gathered; /* holds text that was captured a byte at a time */
};

/* For any value but a struct or an array. */
struct reading reading_of(const struct value *value, const struct record *record);

static inline void reading_deinit(struct reading *reading)
{
    if (reading->gathered.data)
        buffer_deinit(&reading->gathered);
}

/* Adds a decimal integer that needs nothing more, as most values are. False for any other. */
static inline bool reading_add_if_plain(struct buffer *out, const struct value *value,
                                        const struct record *record)
{
    const char *bytes = (const char *)record;
    bool is_signed = value->kind == VALUE_SIGNED;
    if ((!is_signed && value->kind != VALUE_UNSIGNED) || value->style || value->block ||
        value->child_count || value->fetch_high || value->enumerator_count || value->site_names ||
        value->is_duration || value->fetch->status != STATUS_OK ||
        bytes[value->status_offset] != STATUS_OK)
        return false;
    uint64_t number;
    memcpy(&number, bytes + value->slot_offset, sizeof number);
    number = extend_bits(number, 8 * value->size, is_signed);
    if (is_signed)
        buffer_add_signed(out, (int64_t)number);
    else
        buffer_add_unsigned(out, number);
    return true;
}

/* NULL if no enumerator has this number. */
const char *reading_enumerator(const struct value *value, const struct reading *reading);
bool reading_is_finite(const struct value *value, const struct reading *reading);

/* Two hexadecimal digits for each byte. */
void reading_add_bytes(struct buffer *out, const struct reading *reading);
/* Any kind but a character or text. A float gets the fewest digits that read back exactly. */
void reading_add_number(struct buffer *out, const struct value *value,
                        const struct reading *reading);
/* For STYLE_IP and STYLE_SOCKADDR. It is not escaped. */
void reading_add_address(struct buffer *out, const struct value *value,
                         const struct reading *reading);

/* For STYLE_ARGV: takes the word at `*at`, which starts at 0. False after the last. */
bool reading_next_word(const struct reading *list, size_t *at, struct reading *word);
bool reading_lacks_words(const struct reading *list);

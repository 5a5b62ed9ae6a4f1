#include "output/reading.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "bpf/texts.h"
#include "output/address_text.h"
#include "output/numbers.h"

static inline struct reading reading_of_text(const struct value *value, const char *text,
                                             size_t length)
{
    bool is_string = value->kind == VALUE_STRING;
    length = is_string && !value->may_hold_nuls ? strnlen(text, length) : length;
    bool truncated = length > value->string_limit;
    if (truncated)
        length = is_string ? utf8_whole_length(text, value->string_limit) : value->string_limit;
    return (struct reading){.text = text, .length = length, .truncated = truncated};
}

static struct reading gather_text(const struct value *value, const struct record *record)
{
    struct buffer gathered = {0};
    enum value_status status = STATUS_OK;
    for (size_t i = 0; i < value->child_count; i++) {
        struct reading byte = reading_of(&value->children[i], record);
        status = byte.status;
        if (byte.status != STATUS_OK || (value->kind == VALUE_STRING && !byte.low))
            break;
        buffer_add(&gathered, &byte.low, value->children[i].size);
    }
    const char *start = buffer_text(&gathered);
    struct reading text = reading_of_text(value, start, gathered.length);
    text.status = status;
    text.gathered = gathered;
    return text;
}

static struct reading read_from_block(const struct value *value, const struct record *record)
{
    const struct record_block *block = (const void *)((const char *)record + value->block->offset);
    if (value->slot_offset + value->size > block->readable)
        return (struct reading){.status = block->status};
    uint64_t number = 0;
    memcpy(&number, block->bytes + value->slot_offset, value->size);
    return (struct reading){.low =
                                extend_bits(number, 8 * value->size, value->kind == VALUE_SIGNED)};
}

struct reading reading_of(const struct value *value, const struct record *record)
{
    if (value->block)
        return read_from_block(value, record);
    if (value->child_count)
        return gather_text(value, record);
    const char *bytes = (const char *)record;
    enum value_status status = value->fetch->status;
    if (status == STATUS_OK)
        status = (uint8_t)bytes[value->status_offset];
    if (status != STATUS_OK)
        return (struct reading){.status = status};
    if (value_is_text(value)) {
        struct record_string slot;
        memcpy(&slot, bytes + value->slot_offset, sizeof slot);
        return reading_of_text(value, bytes + slot.offset, slot.length);
    }
    uint64_t low;
    uint64_t high = 0;
    memcpy(&low, bytes + value->slot_offset, sizeof low);
    if (value->fetch_high)
        memcpy(&high, bytes + value->slot_offset + sizeof low, sizeof high);
    return (struct reading){.low = extend_bits(low, 8 * value->size, value->kind == VALUE_SIGNED),
                            .high = high};
}

const char *reading_enumerator(const struct value *value, const struct reading *reading)
{
    uint64_t number = extend_bits(reading->low, 8 * value->size, false);
    if (value->site_names && number - 1 < value->site_names->count)
        return value->site_names->items[number - 1];
    for (size_t i = 0; i < value->enumerator_count; i++) {
        if (value->enumerators[i].number == number)
            return value->enumerators[i].name;
    }
    return NULL;
}

/* The x87 format: a sign and 15 bits of exponent, above 64 bits that include the leading one. */
static long double extended_of(const struct reading *reading)
{
    enum {
        SIGN = 0x8000,
        NOT_FINITE = 0x7fff,
        BIAS = 16383 + 63
    };
    int exponent = (int)(reading->high & NOT_FINITE);
    long double magnitude = ldexpl((long double)reading->low, LARGER(exponent, 1) - BIAS);
    if (exponent == NOT_FINITE)
        magnitude = reading->low << 1 ? NAN : INFINITY;
    /* The processor refuses a number that lacks its leading one. */
    if (exponent && !(reading->low >> 63))
        magnitude = NAN;
    return reading->high & SIGN ? -magnitude : magnitude;
}

/* A sign and 15 bits of exponent, above 112 bits that leave the leading one out. */
static long double quad_of(const struct reading *reading)
{
    enum {
        HIGH_BITS = 48,
        NOT_FINITE = 0x7fff,
        BIAS = 16383 + HIGH_BITS
    };
    int exponent = (int)(reading->high >> HIGH_BITS & NOT_FINITE);
    long double fraction = (long double)extend_bits(reading->high, HIGH_BITS, false) +
                           ldexpl((long double)reading->low, -64);
    long double magnitude =
        ldexpl(fraction + (exponent ? ldexpl(1, HIGH_BITS) : 0), LARGER(exponent, 1) - BIAS);
    if (exponent == NOT_FINITE)
        magnitude = fraction > 0 ? NAN : INFINITY;
    return reading->high >> 63 ? -magnitude : magnitude;
}

static long double float_of(const struct value *value, const struct reading *reading)
{
    if (value->fetch_high)
        return value->is_quad ? quad_of(reading) : extended_of(reading);
    union {
        uint64_t bits;
        uint32_t single_bits;
        double wide;
        float single;
    } number = {.bits = reading->low};
    if (value->size == sizeof(double))
        return number.wide;
    number.single_bits = (uint32_t)reading->low;
    return number.single;
}

bool reading_is_finite(const struct value *value, const struct reading *reading)
{
    return value->kind != VALUE_FLOAT || isfinite(float_of(value, reading));
}

static long double read_back(const char *text, unsigned size)
{
    if (size == sizeof(float))
        return strtof(text, NULL);
    return size == sizeof(double) ? strtod(text, NULL) : strtold(text, NULL);
}

static void add_float(struct buffer *out, long double number, unsigned size)
{
    if (!isfinite(number)) {
        buffer_add_text(out, isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
        return;
    }
    char text[64];
    for (int digits = size == sizeof(float) ? FLT_DIG : DBL_DIG; digits <= LDBL_DECIMAL_DIG;
         digits++) {
        snprintf(text, sizeof text, "%.*Lg", digits, number);
        if (read_back(text, size) == number)
            break;
    }
    buffer_add_text(out, text);
}

static void add_wide(struct buffer *out, const struct value *value, const struct reading *reading)
{
    wide_unsigned number = (wide_unsigned)reading->high << 64 | reading->low;
    if (value->kind == VALUE_HEX) {
        buffer_printf(out, "0x%" PRIx64 "%016" PRIx64, reading->high, reading->low);
    } else if (value->kind == VALUE_SIGNED && (int64_t)reading->high < 0) {
        buffer_add_char(out, '-');
        number_add_unsigned(out, -number);
    } else {
        number_add_unsigned(out, number);
    }
}

void reading_add_bytes(struct buffer *out, const struct reading *reading)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < reading->length; i++) {
        uint8_t byte = (uint8_t)reading->text[i];
        buffer_add(out, (char[]){digits[byte >> 4], digits[byte & 0xf]}, 2);
    }
}

void reading_add_number(struct buffer *out, const struct value *value,
                        const struct reading *reading)
{
    if (value->kind == VALUE_FLOAT)
        add_float(out, float_of(value, reading), value->size);
    else if (reading->high)
        add_wide(out, value, reading);
    else if (value->kind == VALUE_SIGNED && !value->fetch_high)
        buffer_add_signed(out, (int64_t)reading->low);
    else if (value->kind == VALUE_HEX)
        buffer_add_hex(out, reading->low);
    else if (value->kind == VALUE_BOOL && reading->low <= 1)
        buffer_add_text(out, reading->low ? "true" : "false");
    else
        buffer_add_unsigned(out, reading->low);
}

void reading_add_address(struct buffer *out, const struct value *value,
                         const struct reading *reading)
{
    uint64_t words[] = {reading->low, reading->high};
    if (value_is_text(value))
        address_text_add(out, value->style, reading->text, reading->length);
    else
        address_text_add(out, value->style, (const char *)words, value->size);
}

bool reading_next_word(const struct reading *list, size_t *at, struct reading *word)
{
    if (*at >= list->length || list->text[*at] == ARGV_MORE)
        return false;
    enum value_status status = (uint8_t)list->text[(*at)++];
    const char *text = list->text + *at;
    size_t length = strnlen(text, list->length - *at);
    *at += length + 1;
    *word = (struct reading){.status = status, .text = text, .length = length};
    if (status == STATUS_TOO_LARGE)
        *word = (struct reading){
            .text = text, .length = utf8_whole_length(text, length), .truncated = true};
    return true;
}

bool reading_lacks_words(const struct reading *list)
{
    return list->length && list->text[list->length - 1] == ARGV_MORE;
}

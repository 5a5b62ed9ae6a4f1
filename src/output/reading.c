#include "output/reading.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"

__extension__ typedef unsigned __int128 uint128;

static void read_string(const struct value *value, const char *record, struct reading *reading)
{
    struct record_string slot;
    memcpy(&slot, record + value->slot_offset, sizeof slot);
    reading->text = record + slot.offset;
    size_t length = strnlen(reading->text, slot.length);
    reading->truncated = length > value->string_limit;
    reading->length =
        reading->truncated ? utf8_whole_length(reading->text, value->string_limit) : length;
}

struct reading reading_of(const struct value *value, const struct record *record)
{
    const char *bytes = (const char *)record;
    struct reading reading = {.status = value->fetch->status};
    if (reading.status == STATUS_OK)
        reading.status = (uint8_t)bytes[value->status_offset];
    if (reading.status != STATUS_OK)
        return reading;
    if (value->kind == VALUE_STRING) {
        read_string(value, bytes, &reading);
        return reading;
    }
    memcpy(&reading.low, bytes + value->slot_offset, sizeof reading.low);
    if (value->fetch_high)
        memcpy(&reading.high, bytes + value->slot_offset + sizeof reading.low, sizeof reading.high);
    reading.low = extend_bits(reading.low, 8 * value->size, value->kind == VALUE_SIGNED);
    return reading;
}

const char *reading_enumerator(const struct value *value, const struct reading *reading)
{
    uint64_t number = extend_bits(reading->low, 8 * value->size, false);
    for (size_t i = 0; i < value->enumerator_count; i++) {
        if (value->enumerators[i].number == number)
            return value->enumerators[i].name;
    }
    return NULL;
}

static double float_of(const struct value *value, const struct reading *reading)
{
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

static void add_float(struct buffer *out, double number, bool single)
{
    if (!isfinite(number)) {
        buffer_add_text(out, isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
        return;
    }
    char text[64];
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((single ? strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
    buffer_add_text(out, text);
}

static void add_wide_digits(struct buffer *out, uint128 number)
{
    const uint64_t nineteen_digits = UINT64_C(10000000000000000000);
    if (number <= UINT64_MAX) {
        buffer_add_unsigned(out, (uint64_t)number);
        return;
    }
    add_wide_digits(out, number / nineteen_digits);
    buffer_printf(out, "%019" PRIu64, (uint64_t)(number % nineteen_digits));
}

static void add_wide(struct buffer *out, const struct value *value, const struct reading *reading)
{
    uint128 number = (uint128)reading->high << 64 | reading->low;
    if (value->kind == VALUE_HEX) {
        buffer_printf(out, "0x%" PRIx64 "%016" PRIx64, reading->high, reading->low);
    } else if (value->kind == VALUE_SIGNED && (int64_t)reading->high < 0) {
        buffer_add_char(out, '-');
        add_wide_digits(out, -number);
    } else {
        add_wide_digits(out, number);
    }
}

void reading_add_number(struct buffer *out, const struct value *value,
                        const struct reading *reading)
{
    if (reading->high)
        add_wide(out, value, reading);
    else if (value->kind == VALUE_SIGNED && !value->fetch_high)
        buffer_add_signed(out, (int64_t)reading->low);
    else if (value->kind == VALUE_HEX)
        buffer_add_hex(out, reading->low);
    else if (value->kind == VALUE_FLOAT)
        add_float(out, float_of(value, reading), value->size == sizeof(float));
    else if (value->kind == VALUE_BOOL && reading->low <= 1)
        buffer_add_text(out, reading->low ? "true" : "false");
    else
        buffer_add_unsigned(out, reading->low);
}

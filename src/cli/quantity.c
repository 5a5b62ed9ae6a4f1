#include "cli/quantity.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>

#include "base/attributes.h"
#include "base/system.h"
#include "base/text.h"

struct unit {
    const char *suffix;
    uint64_t factor;
};

static bool scale(const char *whole, const char *fraction, uint64_t factor, uint64_t *result)
{
    uint64_t number = 0;
    for (; isdigit((unsigned char)*whole); whole++) {
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, *whole - '0', &number))
            return false;
    }
    /* From the last digit to the first, so that any number of them fits. */
    uint64_t part = 0;
    for (size_t i = strspn(fraction, TEXT_DIGITS); i-- > 0;)
        part = (part + (uint64_t)(fraction[i] - '0') * factor) / 10;
    return !__builtin_mul_overflow(number, factor, result) &&
           !__builtin_add_overflow(*result, part, result) && *result > 0 && *result <= INT64_MAX;
}

static bool parse(const char *text, const struct unit *units, size_t unit_count,
                  bool allow_fraction, uint64_t *result)
{
    const char *suffix = text + strspn(text, TEXT_DIGITS);
    const char *fraction = "";
    if (allow_fraction && *suffix == '.') {
        fraction = suffix + 1;
        suffix = fraction + strspn(fraction, TEXT_DIGITS);
    }
    for (size_t i = 0; i < unit_count; i++) {
        if (strcmp(suffix, units[i].suffix) == 0)
            return scale(text, fraction, units[i].factor, result);
    }
    return false;
}

bool quantity_parse_count(const char *text, uint64_t *count)
{
    return parse(text, &(struct unit){"", 1}, 1, false, count);
}

bool quantity_parse_size(const char *text, uint64_t *bytes)
{
    static const struct unit units[] = {
        {"", 1},        {"k", 1 << 10}, {"K", 1 << 10}, {"m", 1 << 20},
        {"M", 1 << 20}, {"g", 1 << 30}, {"G", 1 << 30},
    };
    return parse(text, units, ARRAY_LENGTH(units), false, bytes);
}

bool quantity_parse_duration(const char *text, uint64_t *ns)
{
    static const struct unit units[] = {
        {"ns", 1},
        {"us", 1000},
        {"ms", NS_PER_MS},
        {"s", NS_PER_SECOND},
        {"", NS_PER_SECOND},
        {"m", 60 * NS_PER_SECOND},
        {"h", 3600 * NS_PER_SECOND},
    };
    return parse(text, units, ARRAY_LENGTH(units), true, ns);
}

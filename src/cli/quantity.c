#include "cli/quantity.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>

#include "base/attributes.h"
#include "base/system.h"

struct unit {
    const char *suffix;
    uint64_t factor;
};

static bool take_digits(const char **text, uint64_t *number, uint64_t *scale)
{
    for (; isdigit((unsigned char)**text); ++*text) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **text - '0', number) ||
            (scale && __builtin_mul_overflow(*scale, 10, scale)))
            return false;
    }
    return true;
}

static bool parse(const char *text, const struct unit *units, size_t unit_count,
                  bool allow_fraction, uint64_t *result)
{
    uint64_t number = 0;
    uint64_t scale = 1;
    if (!take_digits(&text, &number, NULL))
        return false;
    if (allow_fraction && *text == '.') {
        text++;
        if (!take_digits(&text, &number, &scale))
            return false;
    }
    for (size_t i = 0; i < unit_count; i++) {
        if (strcmp(text, units[i].suffix) != 0 ||
            __builtin_mul_overflow(number, units[i].factor, result))
            continue;
        *result /= scale;
        return *result > 0 && *result <= INT64_MAX;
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

#include "output/numbers.h"

#include <inttypes.h>

static wide_int add_sign(struct buffer *out, wide_int number)
{
    buffer_add_text(out, number < 0 ? "-" : "");
    return number < 0 ? -number : number;
}

void number_add_unsigned(struct buffer *out, wide_unsigned number)
{
    const uint64_t nineteen_digits = UINT64_C(10000000000000000000);
    if (number <= UINT64_MAX) {
        buffer_add_unsigned(out, (uint64_t)number);
        return;
    }
    number_add_unsigned(out, number / nineteen_digits);
    buffer_printf(out, "%019" PRIu64, (uint64_t)(number % nineteen_digits));
}

void number_add(struct buffer *out, wide_int number)
{
    number_add_unsigned(out, (wide_unsigned)add_sign(out, number));
}

static wide_int power_of_ten(unsigned exponent)
{
    return exponent ? 10 * power_of_ten(exponent - 1) : 1;
}

void number_add_scaled(struct buffer *out, wide_int number, unsigned decimals)
{
    number = add_sign(out, number);
    for (; decimals && number % 10 == 0; decimals--)
        number /= 10;
    wide_int unit = power_of_ten(decimals);
    number_add(out, number / unit);
    if (decimals)
        buffer_printf(out, ".%0*" PRIu64, (int)decimals, (uint64_t)(number % unit));
}

void number_add_average(struct buffer *out, const struct result *result)
{
    if (result->sum % result->count == 0)
        number_add(out, result->sum / result->count);
    else
        buffer_printf(out, "%.17Lg", (long double)result->sum / (long double)result->count);
}

void number_add_short_average(struct buffer *out, const struct result *result)
{
    wide_int sum = add_sign(out, result->sum);
    wide_int count = result->count;
    wide_int hundredths = sum / count * 100 + (sum % count * 100 + count / 2) / count;
    number_add(out, hundredths / 100);
    buffer_printf(out, ".%02d", (int)(hundredths % 100));
}

void number_add_size(struct buffer *out, wide_int number)
{
    static const char *const units[] = {"", "K", "M", "G", "T", "P", "E"};
    size_t unit = 0;
    for (; number && number % 1024 == 0 && unit + 1 < ARRAY_LENGTH(units); unit++)
        number /= 1024;
    number_add(out, number);
    buffer_add_text(out, units[unit]);
}

void number_add_duration(struct buffer *out, wide_int ns, bool is_exact)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    ns = add_sign(out, ns);
    wide_int step = 1;
    while (!is_exact && ns / step >= 1000 && step < power_of_ten(9))
        step *= 10;
    ns = (ns + step / 2) / step * step;
    unsigned unit = 0;
    while (unit + 1 < ARRAY_LENGTH(units) && ns >= power_of_ten(3 * unit + 3))
        unit++;
    number_add_scaled(out, ns, 3 * unit);
    buffer_add_text(out, units[unit]);
}

const char *figure_name(enum figure figure)
{
    static const char *const names[] = {"value", "min", "max", "avg", "sum",
                                        "p50",   "p90", "p99", "p999"};
    return names[figure];
}

bool measure_has_figure(const struct measure *measure, enum figure figure)
{
    if (figure == FIGURE_VALUE)
        return measure->verb <= VERB_AVG;
    return measure->verb == (figure < FIGURE_QUANTILES ? VERB_STATS : VERB_QUANTILES);
}

bool figure_is_defined(const struct measure *measure, const struct result *result,
                       enum figure figure)
{
    return result->count || figure == FIGURE_SUM || measure->verb <= VERB_SUM;
}

bool figure_is_average(const struct measure *measure, enum figure figure)
{
    return figure == FIGURE_AVG || measure->verb == VERB_AVG;
}

wide_int figure_of(const struct measure *measure, const struct result *result, enum figure figure)
{
    static const enum verb verbs[] = {[FIGURE_MIN] = VERB_MIN,
                                      [FIGURE_MAX] = VERB_MAX,
                                      [FIGURE_AVG] = VERB_AVG,
                                      [FIGURE_SUM] = VERB_SUM};
    if (figure >= FIGURE_QUANTILES)
        return result->quantiles[figure - FIGURE_QUANTILES];
    return result_value(figure == FIGURE_VALUE ? measure->verb : verbs[figure], result);
}

void figure_add(struct buffer *out, const struct measure *measure, const struct result *result,
                enum figure figure)
{
    if (figure_is_average(measure, figure))
        number_add_average(out, result);
    else
        number_add(out, figure_of(measure, result, figure));
}

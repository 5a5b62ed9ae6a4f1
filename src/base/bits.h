/* Numbers that are narrower than a word. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t extend_bits(uint64_t number, unsigned bits, bool is_signed)
{
    if (bits == 0 || bits >= 64)
        return bits ? number : 0;
    uint64_t sign = UINT64_C(1) << (bits - 1);
    number &= 2 * sign - 1;
    return is_signed ? (number ^ sign) - sign : number;
}

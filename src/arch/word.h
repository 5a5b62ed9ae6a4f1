/* For processors whose instructions are little-endian words of 32 bits: reading one, and taking it
 * apart. Bits count from the least significant. */
#pragma once

#include "base/reader.h"

enum {
    WORD_LENGTH = 4
};

/* False if `code` ends before the word does. */
static inline bool word_read(struct bytes code, size_t offset, uint32_t *word)
{
    struct reader reader = {.bytes = code, .position = offset};
    *word = (uint32_t)reader_number(&reader, WORD_LENGTH);
    return !reader.overrun;
}

static inline uint32_t bits(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & UINT32_MAX >> (31 - (high - low));
}

static inline bool bit(uint32_t word, unsigned number)
{
    return word >> number & 1;
}

static inline int32_t signed_bits(uint32_t word, unsigned high, unsigned low)
{
    return (int32_t)bits(word, high, low) - (int32_t)(bit(word, high) ? 2U << (high - low) : 0);
}

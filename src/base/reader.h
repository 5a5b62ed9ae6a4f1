/* Bounds-checked reads from bytes that came out of a file. A read past the end gives 0 and sets
 * `overrun`, so a caller checks once, after a run of reads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct reader {
    struct bytes bytes;
    size_t position;
    bool overrun;
};

static inline uint8_t reader_byte(struct reader *reader)
{
    if (reader->position >= reader->bytes.size) {
        reader->overrun = true;
        return 0;
    }
    return reader->bytes.data[reader->position++];
}

static inline uint64_t reader_uleb128(struct reader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = reader_byte(reader);
        if (shift < 64)
            number |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return number;
    }
}

/* A little-endian number of up to 8 bytes. */
static inline uint64_t reader_number(struct reader *reader, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number |= (uint64_t)reader_byte(reader) << (8 * i);
    return number;
}

/* The next `size` bytes; none on an overrun. */
static inline struct bytes reader_bytes(struct reader *reader, size_t size)
{
    if (reader->position > reader->bytes.size || size > reader->bytes.size - reader->position) {
        reader->overrun = true;
        return (struct bytes){0};
    }
    reader->position += size;
    return (struct bytes){reader->bytes.data + reader->position - size, size};
}

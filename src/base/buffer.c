#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

void buffer_deinit(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_expand(struct buffer *buffer, size_t extra)
{
    buffer->capacity = 2 * (buffer->length + extra) + 64;
    buffer->data = memory_resize(buffer->data, buffer->capacity);
}

static unsigned count_digits(uint64_t number)
{
    static const uint64_t powers[] = {0,
                                      10,
                                      100,
                                      1000,
                                      10000,
                                      100000,
                                      1000000,
                                      10000000,
                                      100000000,
                                      1000000000,
                                      10000000000,
                                      100000000000,
                                      1000000000000,
                                      10000000000000,
                                      100000000000000,
                                      1000000000000000,
                                      10000000000000000,
                                      100000000000000000,
                                      1000000000000000000,
                                      10000000000000000000U};
    /* 1233 / 4096 is just above the decimal logarithm of 2. */
    unsigned estimate = (unsigned)(64 - __builtin_clzll(number | 1)) * 1233 >> 12;
    return estimate + (number >= powers[estimate]);
}

void buffer_add_unsigned(struct buffer *buffer, uint64_t number)
{
    unsigned count = count_digits(number);
    char *digits = buffer_room(buffer, count);
    buffer->length += count;
    for (; count > 1; count -= 2, number /= 100) {
        unsigned pair = (unsigned)(number % 100);
        digits[count - 1] = (char)('0' + pair % 10);
        digits[count - 2] = (char)('0' + pair / 10);
    }
    if (count)
        digits[0] = (char)('0' + number);
}

void buffer_add_signed(struct buffer *buffer, int64_t number)
{
    if (number < 0)
        buffer_add_char(buffer, '-');
    buffer_add_unsigned(buffer, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void buffer_add_hex(struct buffer *buffer, uint64_t number)
{
    buffer_add_text(buffer, "0x");
    unsigned count = (unsigned)(67 - __builtin_clzll(number | 1)) / 4;
    char *digits = buffer_room(buffer, count);
    buffer->length += count;
    for (; count; number /= 16)
        digits[--count] = "0123456789abcdef"[number % 16];
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list measuring;
    va_copy(measuring, arguments);
    int length = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);
    if (length < 0)
        return;
    vsnprintf(buffer_room(buffer, (size_t)length + 1), (size_t)length + 1, format, arguments);
    buffer->length += (size_t)length;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_text(struct buffer *buffer)
{
    *buffer_room(buffer, 1) = '\0';
    return buffer->data;
}

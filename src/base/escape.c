#include "base/escape.h"

#include <stdint.h>

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

/* The size that a first byte announces; 0 if it cannot start a character. */
static size_t announced_size(uint8_t byte)
{
    if (byte < 0x80)
        return 1;
    if (byte < 0xc2 || byte > 0xf4)
        return 0;
    return byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4;
}

/* Returns the size of the first character, or 0 if it is not valid UTF-8. */
static size_t decode(const char *text, size_t length, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t first = (uint8_t)text[0];
    size_t size = announced_size(first);
    if (size == 0 || size > length)
        return 0;
    uint32_t code = size == 1 ? first : first & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!is_continuation(text[i]))
            return 0;
        code = code << 6 | ((uint8_t)text[i] & 0x3f);
    }
    if (code < smallest[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 0;
    *character = code;
    return size;
}

/* C0 and C1 controls, line separators, and the marks that change the direction of text. */
static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character <= 0x9f) || character == 0x61c ||
           character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* It needs no thought in any format. */
static bool is_ordinary(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* The same for eight bytes. A borrow or a carry starts only at a byte that is not. */
static bool are_ordinary(uint64_t word)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    return !((word | (word + ones) | (word - ' ' * ones) | ((word ^ '"' * ones) - ones) |
              ((word ^ '\\' * ones) - ones)) &
             0x80 * ones);
}

/* Copies the leading bytes that are ordinary, and returns how many there are. */
static inline size_t add_ordinary(struct buffer *out, const char *text, size_t length)
{
    char *room = buffer_room(out, length);
    size_t run = 0;
    for (uint64_t word; run + sizeof word <= length; run += sizeof word) {
        memcpy(&word, text + run, sizeof word);
        if (!are_ordinary(word))
            break;
        memcpy(room + run, &word, sizeof word);
    }
    for (; run < length && is_ordinary(text[run]); run++)
        room[run] = text[run];
    out->length += run;
    return run;
}

static const char *short_escape(uint32_t character)
{
    switch (character) {
    case '\n':
        return "\\n";
    case '\r':
        return "\\r";
    case '\t':
        return "\\t";
    case '"':
        return "\\\"";
    case '\\':
        return "\\\\";
    default:
        return NULL;
    }
}

enum style {
    STYLE_PLAIN,
    STYLE_QUOTED,
    STYLE_JSON,
    STYLE_JSON_BYTES
};

/* Writes the first character of `text`, and returns how many bytes it took. */
static size_t escape_one(struct buffer *out, const char *text, size_t length, enum style style)
{
    bool json = style == STYLE_JSON || style == STYLE_JSON_BYTES;
    uint32_t character = 0;
    size_t size = decode(text, length, &character);
    if (size == 0 || (style == STYLE_JSON_BYTES && character == '\\')) {
        buffer_printf(out, "%sx%02x", json ? "\\\\" : "\\", (uint8_t)text[0]);
        return 1;
    }
    const char *spelling = short_escape(character);
    if (spelling && (style != STYLE_PLAIN || is_control(character)))
        buffer_add_text(out, spelling);
    else if (!is_control(character))
        buffer_add(out, text, size);
    else if (json || size > 1)
        buffer_printf(out, "\\u%04x", character);
    else
        buffer_printf(out, "\\x%02x", character);
    return size;
}

/* From a byte that is not ordinary. */
static void escape_rest(struct buffer *out, const char *text, size_t length, enum style style)
{
    for (size_t at = 0; at < length;) {
        at += escape_one(out, text + at, length - at, style);
        at += add_ordinary(out, text + at, length - at);
    }
}

static bool is_utf8(const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        uint32_t character;
        size_t size = (uint8_t)text[at] < 0x80 ? 1 : decode(text + at, length - at, &character);
        if (size == 0)
            return false;
        at += size;
    }
    return true;
}

void escape_plain(struct buffer *out, const char *text, size_t length)
{
    size_t run = add_ordinary(out, text, length);
    if (run < length)
        escape_rest(out, text + run, length - run, STYLE_PLAIN);
}

void escape_quoted(struct buffer *out, const char *text, size_t length)
{
    buffer_add_char(out, '"');
    size_t run = add_ordinary(out, text, length);
    if (run < length)
        escape_rest(out, text + run, length - run, STYLE_QUOTED);
    buffer_add_char(out, '"');
}

bool escape_json(struct buffer *out, const char *text, size_t length)
{
    buffer_add_char(out, '"');
    size_t run = add_ordinary(out, text, length);
    bool valid = run == length || is_utf8(text + run, length - run);
    if (run < length)
        escape_rest(out, text + run, length - run, valid ? STYLE_JSON : STYLE_JSON_BYTES);
    buffer_add_char(out, '"');
    return !valid;
}

size_t utf8_whole_length(const char *text, size_t length)
{
    for (size_t tail = 1; tail <= 3 && tail <= length; tail++) {
        char byte = text[length - tail];
        if (!is_continuation(byte))
            return announced_size((uint8_t)byte) > tail ? length - tail : length;
    }
    return length;
}

size_t utf8_count_characters(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += !is_continuation(text[i]);
    return count;
}

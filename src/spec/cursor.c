#include "spec/cursor.h"

#include <ctype.h>
#include <string.h>

#define SPACES " \t\r\n\f\v"

bool is_identifier_character(char character)
{
    unsigned char byte = (unsigned char)character;
    return isalnum(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

char cursor_peek(const struct cursor *cursor)
{
    return cursor->text[cursor->position];
}

bool cursor_take(struct cursor *cursor, const char *token)
{
    size_t length = strlen(token);
    if (strncmp(cursor->text + cursor->position, token, length) != 0)
        return false;
    cursor->position += length;
    return true;
}

bool cursor_take_keyword(struct cursor *cursor, const char *keyword)
{
    size_t start = cursor->position;
    if (cursor_take(cursor, keyword) && !is_identifier_character(cursor_peek(cursor)))
        return true;
    cursor->position = start;
    return false;
}

void cursor_skip_spaces(struct cursor *cursor)
{
    cursor->position += strspn(cursor->text + cursor->position, SPACES);
}

bool cursor_at_word_end(const struct cursor *cursor)
{
    return !cursor_peek(cursor) || strchr(SPACES, cursor_peek(cursor));
}

const char *cursor_take_identifier(struct cursor *cursor)
{
    size_t start = cursor->position;
    if (isdigit((unsigned char)cursor_peek(cursor)))
        return NULL;
    while (is_identifier_character(cursor_peek(cursor)))
        cursor->position++;
    if (cursor->position == start)
        return NULL;
    return arena_strndup(cursor->arena, cursor->text + start, cursor->position - start);
}

const char *cursor_take_qualified(struct cursor *cursor)
{
    size_t start = cursor->position;
    size_t end = start;
    cursor_take(cursor, "::");
    while (cursor_take_identifier(cursor)) {
        end = cursor->position;
        if (!cursor_take(cursor, "::"))
            break;
    }
    cursor->position = end;
    return end == start ? NULL : arena_strndup(cursor->arena, cursor->text + start, end - start);
}

struct span cursor_span_from(const struct cursor *cursor, size_t start)
{
    return (struct span){cursor->text, start, cursor->position - start};
}

struct span cursor_rest_of_word(const struct cursor *cursor)
{
    return (struct span){cursor->text, cursor->position,
                         strcspn(cursor->text + cursor->position, SPACES)};
}

struct error *cursor_expected(const struct cursor *cursor, const char *what)
{
    struct span next = {cursor->text, cursor->position, cursor_peek(cursor) ? 1 : 0};
    return error_at(ERROR_USAGE, next, "syntax error: expected %s", what);
}

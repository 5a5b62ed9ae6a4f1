/* A position in the text of a probe, and the small steps that the parsers take from it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"
#include "base/error.h"

struct cursor {
    struct arena *arena;
    const char *text;
    size_t position;
};

char cursor_peek(const struct cursor *cursor);
/* Steps over `token` if it comes next. */
bool cursor_take(struct cursor *cursor, const char *token);
/* The same, unless it is only the start of a longer identifier. */
bool cursor_take_keyword(struct cursor *cursor, const char *keyword);
void cursor_skip_spaces(struct cursor *cursor);
bool cursor_at_word_end(const struct cursor *cursor);
/* Steps over a C identifier and returns it; NULL if none comes next. */
const char *cursor_take_identifier(struct cursor *cursor);
/* The same with the namespaces and classes before it, as in ns::count. */
const char *cursor_take_qualified(struct cursor *cursor);

struct span cursor_span_from(const struct cursor *cursor, size_t start);
struct span cursor_rest_of_word(const struct cursor *cursor);

/* "expected WHAT", with a caret on the next character. */
NEVER_NULL MUST_CHECK struct error *cursor_expected(const struct cursor *cursor, const char *what);

bool is_identifier_character(char character);

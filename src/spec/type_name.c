/* The type in a C cast or in sizeof, and telling one from a value in parentheses. */
#include <string.h>

#include "base/text.h"
#include "spec/parser.h"

enum specifier {
    SPECIFIER_SIGNED = 1 << 0,
    SPECIFIER_UNSIGNED = 1 << 1,
    SPECIFIER_CHAR = 1 << 2,
    SPECIFIER_SHORT = 1 << 3,
    SPECIFIER_INT = 1 << 4,
    SPECIFIER_LONG = 1 << 5,
    SPECIFIER_SECOND_LONG = 1 << 6,
    SPECIFIER_FLOAT = 1 << 7,
    SPECIFIER_DOUBLE = 1 << 8,
    SPECIFIER_VOID = 1 << 9,
    SPECIFIER_REPEATED = 1 << 10,
};

static void skip_qualifiers(struct cursor *cursor)
{
    do
        cursor_skip_spaces(cursor);
    while (cursor_take_keyword(cursor, "const") || cursor_take_keyword(cursor, "volatile") ||
           cursor_take_keyword(cursor, "restrict") || cursor_take_keyword(cursor, "__user"));
}

/* Adds the next of C's own words for a type to `specifiers`. */
static bool take_specifier(struct cursor *cursor, unsigned *specifiers)
{
    static const char *const words[] = {"signed", "unsigned", "char",  "short",  "int",
                                        "long",   "long",     "float", "double", "void"};
    for (unsigned i = 0; i < ARRAY_LENGTH(words); i++) {
        unsigned bit = 1U << i;
        if ((bit == SPECIFIER_LONG && (*specifiers & bit)) ||
            !cursor_take_keyword(cursor, words[i]))
            continue;
        *specifiers |= *specifiers & bit ? SPECIFIER_REPEATED : bit;
        return true;
    }
    return false;
}

/* NULL if the words make no type. */
static const char *name_of_specifiers(unsigned specifiers)
{
    static const struct {
        unsigned needed;
        unsigned allowed;
        const char *name;
    } types[] = {
        {SPECIFIER_VOID, 0, "void"},
        {SPECIFIER_FLOAT, 0, "float"},
        {SPECIFIER_DOUBLE, 0, "double"},
        {SPECIFIER_DOUBLE | SPECIFIER_LONG, 0, "long double"},
        {SPECIFIER_CHAR, 0, "char"},
        {SPECIFIER_CHAR | SPECIFIER_SIGNED, 0, "signed char"},
        {SPECIFIER_CHAR | SPECIFIER_UNSIGNED, 0, "unsigned char"},
        {SPECIFIER_SHORT, SPECIFIER_SIGNED | SPECIFIER_INT, "short"},
        {SPECIFIER_SHORT | SPECIFIER_UNSIGNED, SPECIFIER_INT, "unsigned short"},
        {0, SPECIFIER_SIGNED | SPECIFIER_INT, "int"},
        {SPECIFIER_UNSIGNED, SPECIFIER_INT, "unsigned int"},
        {SPECIFIER_LONG, SPECIFIER_SIGNED | SPECIFIER_INT | SPECIFIER_SECOND_LONG, "long"},
        {SPECIFIER_LONG | SPECIFIER_UNSIGNED, SPECIFIER_INT | SPECIFIER_SECOND_LONG,
         "unsigned long"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
        if ((specifiers & ~types[i].allowed) == types[i].needed)
            return types[i].name;
    }
    return NULL;
}

static const char *take_tag_keyword(struct cursor *cursor)
{
    static const char *const keywords[] = {"struct", "union", "enum", "class"};
    for (size_t i = 0; i < ARRAY_LENGTH(keywords); i++) {
        size_t start = cursor->position;
        if (!cursor_take_keyword(cursor, keywords[i]))
            continue;
        /* In C, `class` is often a variable. */
        cursor_skip_spaces(cursor);
        if (is_identifier_character(cursor_peek(cursor)))
            return keywords[i];
        cursor->position = start;
    }
    return NULL;
}

/* Whether `(name)`, which the cursor is after, has to be read as a type. */
static bool is_type_here(struct parser *parser, const char *name, bool after_sizeof)
{
    parser_skip_spaces(parser);
    const char *next = parser->cursor->text + parser->cursor->position;
    if (strings_have(parser->types, name))
        return true;
    if (!after_sizeof) {
        if (!*next || text_starts_with(next, "!=") || text_starts_with(next, "@user") ||
            text_starts_with(next, "->"))
            return false;
        if (is_identifier_character(*next) || strchr("(~!'\"@\\", *next) ||
            starts_memory_operand(next))
            return true;
        if (!strchr("+-*&%", *next))
            return false;
        parser->names_registers |= *next == '%';
    }
    strings_add(&parser->maybe_types, parser->cursor->arena, name);
    return false;
}

struct error *try_type_name(struct parser *parser, bool after_sizeof, struct type_name *type)
{
    struct cursor *cursor = parser->cursor;
    size_t bracket = cursor->position;
    if (!cursor_take(cursor, "("))
        return NULL;
    skip_qualifiers(cursor);
    size_t start = cursor->position;
    size_t end = start;
    unsigned specifiers = 0;
    for (; take_specifier(cursor, &specifiers); skip_qualifiers(cursor))
        end = cursor->position;
    struct type_name found = {.keyword = specifiers ? NULL : take_tag_keyword(cursor)};
    found.name = specifiers ? name_of_specifiers(specifiers) : cursor_take_qualified(cursor);
    found.span = (struct span){cursor->text, start, (specifiers ? end : cursor->position) - start};
    for (skip_qualifiers(cursor); cursor_take(cursor, "*"); skip_qualifiers(cursor))
        found.stars++;

    bool closed = cursor_take(cursor, ")");
    end = cursor->position;
    if (specifiers || found.keyword) {
        if (!found.name)
            return error_at(ERROR_USAGE, found.span, "syntax error: '%.*s' is not a type",
                            SPAN_TEXT(found.span));
        if (!closed)
            return cursor_expected(cursor, "'*' or ')' after the type");
    } else if (!closed || !found.name || found.name[0] == '$' ||
               !(found.stars || is_type_here(parser, found.name, after_sizeof))) {
        cursor->position = bracket;
        return NULL;
    }
    cursor->position = end;
    *type = found;
    return NULL;
}

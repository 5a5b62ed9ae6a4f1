#include "spec/name.h"

#include "base/text.h"

#define OPERATOR "operator"

void name_deinit(struct name *name)
{
    buffer_deinit(&name->plain);
    buffer_deinit(&name->escaped);
}

size_t name_bracket_length(const char *text)
{
    static const char pairs[] = "()<>[]{}";
    const char *pair = *text ? strchr(pairs, *text) : NULL;
    size_t depth = 0;
    for (size_t i = 0; pair && (pair - pairs) % 2 == 0 && text[i]; i++) {
        /* Rust writes a function's type with an arrow. */
        if (text_starts_with(text + i, "->"))
            i++;
        else if (text[i] == pair[0])
            depth++;
        else if (text[i] == pair[1] && --depth == 0)
            return i + 1;
    }
    return 0;
}

size_t name_operator_length(const char *text)
{
    /* Each comes before those that it starts with. */
    static const char *const signs[] = {
        " new[]", " new", " delete[]", " delete", "<=>", "<<=", ">>=", "->*", "()", "[]", "->",
        "++",     "--",   "<<",        ">>",      "<=",  ">=",  "==",  "!=",  "&&", "||", "+=",
        "-=",     "*=",   "/=",        "%=",      "&=",  "|=",  "^=",  "+",   "-",  "*",  "/",
        "%",      "&",    "|",         "^",       "~",   "!",   "=",   "<",   ">",  ","};
    if (!text_starts_with(text, OPERATOR))
        return 0;
    const char *rest = text + strlen(OPERATOR);
    for (size_t i = 0; i < ARRAY_LENGTH(signs); i++) {
        /* A C function may be called "operator", and have an offset or a return. */
        if (text_starts_with(rest, signs[i]))
            return is_identifier_character(rest[strlen(signs[i])])
                       ? 0
                       : strlen(OPERATOR) + strlen(signs[i]);
    }
    return 0;
}

static void take_character(struct cursor *cursor, struct name *name, bool is_literal)
{
    char character = cursor->text[cursor->position++];
    if (is_literal && strchr("*?[]{},\\", character))
        buffer_add_char(&name->escaped, '\\');
    buffer_add_char(&name->escaped, character);
    buffer_add_char(&name->plain, character);
}

static struct error *take_quoted_name(struct cursor *cursor, struct name *name)
{
    while (!cursor_take(cursor, "\"")) {
        cursor_take(cursor, "\\");
        if (!cursor_peek(cursor))
            return cursor_expected(cursor, "a closing '\"'");
        take_character(cursor, name, true);
    }
    return NULL;
}

/* With what a method's may have behind it. */
static size_t signature_length(const char *text)
{
    size_t length = name_bracket_length(text);
    size_t space = length && text[length] == ' ';
    const char *word = text + length + space;
    if (length && text_starts_with(word, "const") &&
        !is_identifier_character(word[strlen("const")]))
        length += space + strlen("const");
    return length ? length + strspn(text + length, "&") : 0;
}

/* `taken` is the name so far. Alone, operator* is a glob that C programs may need. */
static size_t operator_length(const struct buffer *taken, const char *next)
{
    const char *last = taken->length ? taken->data + taken->length - 1 : "";
    size_t length = strchr(":{,", *last) ? name_operator_length(next) : 0;
    if (*last != ':')
        return length && next[length - 1] == '*' ? 0 : length;
    /* A conversion, whose type follows. */
    return !length && text_starts_with(next, OPERATOR " ") ? strlen(OPERATOR " ") : length;
}

/* How many characters at `next` are a language's own, and mean nothing to a probe or a glob. */
static size_t literal_length(const struct buffer *taken, const char *next, bool *in_receiver)
{
    bool after_dot = taken->length && taken->data[taken->length - 1] == '.';
    if (*in_receiver ? *next == ')' : *next == '(' && after_dot) {
        *in_receiver = !*in_receiver;
        return text_starts_with(next, "(*") ? 2 : 1;
    }
    if (*next == '(')
        return taken->length || text_starts_with(next, "(anonymous ") ? signature_length(next) : 0;
    if (*next == '<' || text_starts_with(next, "{{closure") || text_starts_with(next, "[abi:") ||
        text_starts_with(next, "{lambda(") ||
        (*next == '{' && next[1 + strcspn(next + 1, ",{}#")] == '#'))
        return name_bracket_length(next);
    if (text_starts_with(next, "::"))
        return 2;
    /* Go's linker writes a dot in the last part of an import path so. */
    return text_starts_with(next, "%2e") ? strlen("%2e") : operator_length(taken, next);
}

static struct error *take_bare_name(struct cursor *cursor, struct name *name)
{
    bool in_receiver = false;
    for (unsigned depth = 0;;) {
        const char *next = cursor->text + cursor->position;
        size_t literal = literal_length(&name->plain, next, &in_receiver);
        if (literal) {
            while (literal--)
                take_character(cursor, name, true);
        } else if (cursor_take(cursor, "\\")) {
            if (!cursor_peek(cursor))
                return cursor_expected(cursor, "a character after '\\'");
            take_character(cursor, name, true);
        } else if (*next && (is_identifier_character(*next) || strchr(".<>~/-*?[{", *next) ||
                             (depth && strchr("]},!^", *next)))) {
            depth += *next == '[' || *next == '{';
            depth -= *next == ']' || *next == '}';
            take_character(cursor, name, false);
        } else {
            return NULL;
        }
    }
}

struct error *name_take(struct cursor *cursor, struct name *name, const char *what)
{
    TRY(cursor_take(cursor, "\"") ? take_quoted_name(cursor, name) : take_bare_name(cursor, name));
    return name->plain.length ? NULL : cursor_expected(cursor, what);
}

bool name_needs_quotes(const char *text)
{
    CLEANUP(name_deinit) struct name name = {0};
    struct cursor cursor = {.text = text};
    error_destroy(take_bare_name(&cursor, &name));
    const char *escaped = buffer_text(&name.escaped);
    for (; *escaped && !strchr("*?[{", *escaped); escaped++)
        escaped += *escaped == '\\';
    return *escaped || strcmp(buffer_text(&name.plain), text) != 0;
}

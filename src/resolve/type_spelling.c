#include "resolve/type_spelling.h"

#include <ctype.h>

#include "base/demangle.h"
#include "base/text.h"
#include "image/die_scopes.h"
#include "image/type.h"
#include "spec/cursor.h"

static bool is(const char *token, const char *text)
{
    return strcmp(token, text) == 0;
}

/* A word with all its namespaces, or one sign. */
static size_t token_length(const char *text)
{
    size_t length = 0;
    while (is_identifier_character(text[length]) || text[length] == ':')
        length++;
    return LARGER(length, (size_t)1);
}

/* A type's words in the order that a demangler has them: "long unsigned int" is "unsigned long". */
static size_t take_integer(struct arena *arena, const char *text, struct strings *tokens)
{
    static const char *const words[] = {"unsigned", "signed", "short", "long", "char", "int"};
    unsigned counts[ARRAY_LENGTH(words)] = {0};
    const char *next = text;
    for (size_t i = 0; i < ARRAY_LENGTH(words);) {
        if (token_length(next) != strlen(words[i]) || !text_starts_with(next, words[i])) {
            i++;
            continue;
        }
        counts[i]++;
        next += strlen(words[i]);
        next += strspn(next, " ");
        i = 0;
    }
    /* The rest is an int whether it says so or not, and signed unless it is a char. */
    counts[1] *= counts[4];
    if (next != text)
        strings_add(tokens, arena,
                    arena_printf(arena, "int %u %u %u %u %u", counts[0], counts[1], counts[2],
                                 counts[3], counts[4]));
    return (size_t)(next - text);
}

/* size_t, uint32_t and the like become the type that they stand for. */
static bool take_typedef(struct arena *arena, const char *word, struct strings *tokens)
{
    word += text_starts_with(word, "std::") ? strlen("std::") : 0;
    const char *suffix = strrchr(word, '_');
    const struct type *type = suffix && is(suffix, "_t") ? type_built_in(arena, word) : NULL;
    return type &&
           take_integer(arena, type_integer(arena, type->size, type->is_signed)->name, tokens);
}

/* Moves the last token to the start of its type: T const becomes const T. */
static void move_to_start(struct strings *tokens)
{
    size_t at = tokens->count - 1;
    const char *qualifier = tokens->items[at];
    for (size_t depth = 0; at > 0; at--) {
        char before = *tokens->items[at - 1];
        if (depth == 0 && strchr("<(,*)", before))
            break;
        depth += before == '>';
        depth -= before == '<';
        tokens->items[at] = tokens->items[at - 1];
    }
    tokens->items[at] = qualifier;
}

static struct strings tokens_of(struct arena *arena, const char *text)
{
    struct strings tokens = {0};
    text = demangle_shorten(arena, text_starts_with(text, "(void)")
                                       ? arena_printf(arena, "()%s", text + strlen("(void)"))
                                       : text);
    while (*(text += strspn(text, " "))) {
        size_t skipped = text_starts_with(text, ANONYMOUS_NAMESPACE "::")
                             ? strlen(ANONYMOUS_NAMESPACE "::")
                             : take_integer(arena, text, &tokens);
        text += skipped;
        if (skipped)
            continue;
        /* 3ul is 3. */
        size_t length =
            isdigit((unsigned char)*text) ? strspn(text, TEXT_DIGITS) : token_length(text);
        const char *token = arena_strndup(arena, text, length);
        text += token_length(text);
        if (!take_typedef(arena, token, &tokens))
            strings_add(&tokens, arena, token);
        if (is(token, "const"))
            move_to_start(&tokens);
    }
    return tokens;
}

static bool is_tail_of(const char *tail, const char *token)
{
    if (strlen(tail) > strlen(token))
        return false;
    const char *start = token + strlen(token) - strlen(tail);
    return is(start, tail) && (start == token || start[-1] == ':');
}

/* The '>' that ends the list which `at` is in. */
static size_t end_of_arguments(struct strings tokens, size_t at)
{
    for (size_t depth = 0; at < tokens.count; at++) {
        if (is(tokens.items[at], ">") && depth-- == 0)
            break;
        depth += is(tokens.items[at], "<");
    }
    return at;
}

bool type_spelling_matches(struct arena *arena, const char *wanted, const char *types)
{
    struct strings given = tokens_of(arena, wanted);
    struct strings actual = tokens_of(arena, types);
    size_t at = 0;
    for (size_t i = 0; i < given.count; i++, at++) {
        if (at < actual.count && is(given.items[i], ">") && is(actual.items[at], ","))
            at = end_of_arguments(actual, at);
        if (at == actual.count || !is_tail_of(given.items[i], actual.items[at]))
            return false;
    }
    return at == actual.count || (at > 0 && is(actual.items[at - 1], ")"));
}

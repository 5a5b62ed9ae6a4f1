/* The names that start with $. */
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "spec/name.h"
#include "spec/parser.h"

enum {
    LAST_ARGUMENT = 64,
    LAST_STACK_ENTRY = 2048,
};

static const struct {
    const char *name;
    enum expr_kind kind;
    enum built_in built_in;
} built_ins[] = {
    {"$pid", EXPR_BUILT_IN, BUILT_IN_PID},
    {"$tid", EXPR_BUILT_IN, BUILT_IN_TID},
    {"$ppid", EXPR_BUILT_IN, BUILT_IN_PPID},
    {"$uid", EXPR_BUILT_IN, BUILT_IN_UID},
    {"$comm", EXPR_BUILT_IN, BUILT_IN_COMM},
    {"$cpu", EXPR_BUILT_IN, BUILT_IN_CPU},
    {"$cgroup", EXPR_BUILT_IN, BUILT_IN_CGROUP},
    {"$task", EXPR_BUILT_IN, BUILT_IN_TASK},
    {"$target", EXPR_BUILT_IN, BUILT_IN_TARGET},
    {"$event", EXPR_BUILT_IN, BUILT_IN_EVENT},
    {"$func", EXPR_BUILT_IN, BUILT_IN_FUNC},
    {.name = "$kstack", .kind = EXPR_KERNEL_STACK},
    {.name = "$ustack", .kind = EXPR_USER_STACK},
    {.name = "$retval", .kind = EXPR_RESULT},
    {.name = "$duration", .kind = EXPR_DURATION},
    {.name = "$entry", .kind = EXPR_ENTRY},
    {.name = "$in", .kind = EXPR_IN},
    {.name = "$since", .kind = EXPR_SINCE},
    {.name = "$stack", .kind = EXPR_STACK},
};

static bool is_numbered(const char *name, const char *prefix, uint64_t *number)
{
    if (!text_starts_with(name, prefix))
        return false;
    const char *digits = name + strlen(prefix);
    char *end;
    *number = strtoull(digits, &end, 10);
    return end != digits && !*end;
}

/* A function's name may hold nearly anything, so it is taken as it stands, up to one of `ends`. */
static struct error *parse_name(struct cursor *cursor, const char *ends, const char *what,
                                struct expr *node)
{
    cursor_skip_spaces(cursor);
    const char *text = cursor->text + cursor->position;
    size_t length = 0;
    while (!strchr(ends, text[length]))
        length += text[length] == '(' ? LARGER(name_bracket_length(text + length), (size_t)1) : 1;
    while (length && text[length - 1] == ' ')
        length--;
    if (!length)
        return cursor_expected(cursor, what);
    node->name = arena_strndup(cursor->arena, text, length);
    node->name_span = (struct span){cursor->text, cursor->position, length};
    cursor->position += length;
    cursor_skip_spaces(cursor);
    return NULL;
}

static struct error *parse_keys(struct parser *parser, struct expr *node)
{
    struct cursor *cursor = parser->cursor;
    if (!cursor_take(cursor, ","))
        return cursor_expected(cursor, "',' and the mark's key, as in $since(EVENT, KEY)");
    const struct expr **keys = NULL;
    bool colon_was_taken = parser->colon_is_taken;
    parser->colon_is_taken = false;
    parser->open_brackets++;
    do {
        keys = arena_grow(cursor->arena, keys, node->key_count, sizeof(struct expr *));
        TRY(parser_count_operator(parser));
        TRY(expr_parse(parser, &keys[node->key_count++]));
        cursor_skip_spaces(cursor);
    } while (cursor_take(cursor, ","));
    parser->open_brackets--;
    parser->colon_is_taken = colon_was_taken;
    node->keys = keys;
    return NULL;
}

static struct error *parse_call(struct parser *parser, const char *name, struct expr *node)
{
    struct cursor *cursor = parser->cursor;
    if (!cursor_take(cursor, "("))
        return cursor_expected(cursor, arena_printf(cursor->arena, "'(' after %s", name));
    if (node->kind == EXPR_ENTRY)
        return parse_bracketed(parser, ")", &node->operand);
    TRY(parser_count_operator(parser));
    if (node->kind == EXPR_IN) {
        TRY(parse_name(cursor, ")", "the name of a function", node));
    } else {
        TRY(parse_name(cursor, ",)", "the name of the event that sets the mark", node));
        TRY(parse_keys(parser, node));
    }
    return cursor_take(cursor, ")") ? NULL : cursor_expected(cursor, "')'");
}

static struct error *explain_unknown(struct arena *arena, const char *name, struct span span)
{
    if (strcmp(name, "$params") == 0 || strcmp(name, "$vars") == 0)
        return error_hint(
            error_at(ERROR_USAGE, span, "syntax error: %s stands alone, as a whole word", name),
            "in an expression or a key, name the variables");
    struct strings known = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(built_ins); i++)
        strings_add(&known, arena, built_ins[i].name);
    static const char *const others[] = {"$stack0", "$arg1", "$params", "$vars"};
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
        strings_add(&known, arena, others[i]);
    return suggest_among(error_at(ERROR_USAGE, span, "no built-in variable '%s'", name), name,
                         "Built in", &known);
}

static struct error *parse_numbered(const char *name, struct cursor *cursor, struct span span,
                                    struct expr *node)
{
    if (is_numbered(name, "$stack", &node->number)) {
        node->kind = EXPR_STACK_ENTRY;
        if (node->number > LAST_STACK_ENTRY)
            return error_at(ERROR_USAGE, span, "the stack's entries are $stack0 to $stack%d",
                            LAST_STACK_ENTRY);
    } else if (is_numbered(name, "$arg", &node->number)) {
        node->kind = EXPR_ARGUMENT;
        if (node->number < 1 || node->number > LAST_ARGUMENT)
            return error_at(ERROR_USAGE, span, "the arguments are $arg1 to $arg%d", LAST_ARGUMENT);
    } else {
        return explain_unknown(cursor->arena, name, span);
    }
    return NULL;
}

struct error *parse_built_in(struct parser *parser, struct expr *node)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    const char *name = cursor_take_identifier(cursor);
    for (size_t i = 0; i < ARRAY_LENGTH(built_ins); i++) {
        if (strcmp(name, built_ins[i].name) != 0)
            continue;
        node->kind = built_ins[i].kind;
        node->built_in = built_ins[i].built_in;
        parser->names_registers |= node->kind == EXPR_STACK;
        bool is_call =
            node->kind == EXPR_ENTRY || node->kind == EXPR_IN || node->kind == EXPR_SINCE;
        return is_call ? parse_call(parser, name, node) : NULL;
    }
    parser->names_registers = true;
    return parse_numbered(name, cursor, cursor_span_from(cursor, start), node);
}

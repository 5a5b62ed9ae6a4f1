#include "spec/spec.h"

#include <string.h>

#include "spec/argument.h"
#include "spec/clauses.h"

static bool take_word(struct cursor *cursor, const char *word)
{
    size_t start = cursor->position;
    if (cursor_take(cursor, word) && cursor_at_word_end(cursor))
        return true;
    cursor->position = start;
    return false;
}

static struct error *parse_arg(struct cursor *cursor, struct probe_spec *probe)
{
    size_t start = cursor->position;
    struct parser parser = {.cursor = cursor};
    struct arg_spec arg = {.with_locals = take_word(cursor, "$vars"), .may_be_named = true};
    if (!arg.with_locals && !take_word(cursor, "$params"))
        TRY(argument_parse(&parser, &arg));
    if (!cursor_at_word_end(cursor))
        return cursor_expected(cursor, "a space before the next value");
    arg.span = cursor_span_from(cursor, start);
    TRY(argument_refuse_taken_name(&arg, probe->args, probe->arg_count));
    probe->names_registers |= parser.names_registers;
    probe->args = arena_grow(cursor->arena, probe->args, probe->arg_count, sizeof arg);
    probe->args[probe->arg_count++] = arg;
    return NULL;
}

static void list_calls(struct arena *arena, const struct expr *expr, struct probe_spec *probe)
{
    if (!expr)
        return;
    if (expr->kind == EXPR_SINCE || expr->kind == EXPR_IN) {
        const struct expr ***list = expr->kind == EXPR_IN ? &probe->ins : &probe->sinces;
        size_t *count = expr->kind == EXPR_IN ? &probe->in_count : &probe->since_count;
        *list = arena_grow(arena, *list, *count, sizeof(struct expr *));
        (*list)[(*count)++] = expr;
    }
    for (size_t i = 0; i < expr->key_count; i++)
        list_calls(arena, expr->keys[i], probe);
    list_calls(arena, expr->condition, probe);
    list_calls(arena, expr->operand, probe);
    list_calls(arena, expr->right, probe);
    list_calls(arena, expr->cast.length, probe);
}

struct error *spec_parse(struct arena *arena, const char *text, struct probe_spec *probe)
{
    size_t length = strlen(text);
    if (length > SPEC_LONGEST_PROBE)
        return error_hint(error_create(ERROR_USAGE, "a probe has %zu bytes, and the limit is %d",
                                       length, SPEC_LONGEST_PROBE),
                          "split it over several -p options");

    *probe = (struct probe_spec){.text = arena_strdup(arena, text)};
    struct cursor cursor = {.arena = arena, .text = probe->text};
    /* A probe pasted from a file may bring its byte order mark. */
    cursor_take(&cursor, "\xef\xbb\xbf");
    cursor_skip_spaces(&cursor);
    TRY(point_parse(&cursor, &probe->point));
    for (cursor_skip_spaces(&cursor); cursor_peek(&cursor); cursor_skip_spaces(&cursor)) {
        TRY(clauses_come_next(&cursor) ? clauses_parse(&cursor, probe) : parse_arg(&cursor, probe));
    }
    for (size_t i = 0; i < spec_part_count(probe); i++) {
        list_calls(arena, spec_part(probe, i)->expr, probe);
        list_calls(arena, spec_part(probe, i)->cast.length, probe);
    }
    return NULL;
}

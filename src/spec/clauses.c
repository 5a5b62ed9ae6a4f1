#include "spec/clauses.h"

#include <string.h>

#include "base/suggest.h"
#include "spec/argument.h"

/* A variable may be named `if_index`, but not `if`. */
bool clauses_come_next(const struct cursor *cursor)
{
    struct cursor ahead = *cursor;
    return cursor_take(&ahead, "=>") ||
           (cursor_take_keyword(&ahead, "if") && cursor_peek(&ahead) != '=');
}

static bool take(struct cursor *cursor, const char *token)
{
    cursor_skip_spaces(cursor);
    return is_identifier_character(*token) ? cursor_take_keyword(cursor, token)
                                           : cursor_take(cursor, token);
}

static struct error *parse_term(struct cursor *cursor, struct probe_spec *probe, bool may_be_named)
{
    struct parser parser = {.cursor = cursor};
    struct arg_spec term = {.is_term = true, .may_be_named = may_be_named};
    TRY(argument_parse(&parser, &term));
    TRY(argument_refuse_taken_name(&term, probe->terms, probe->term_count));
    probe->names_registers |= parser.names_registers;
    probe->terms = arena_grow(cursor->arena, probe->terms, probe->term_count, sizeof term);
    probe->terms[probe->term_count++] = term;
    return NULL;
}

static struct error *parse_terms(struct cursor *cursor, struct probe_spec *probe, bool are_keys,
                                 struct term_range *range)
{
    *range = (struct term_range){.first = probe->term_count};
    do {
        TRY(parse_term(cursor, probe, are_keys));
        if (++range->count > SPEC_MOST_KEYS)
            return error_hint(error_at(ERROR_USAGE, probe->terms[probe->term_count - 1].span,
                                       "this list is too long: the limit is %d", SPEC_MOST_KEYS),
                              "leave some out, or split it over several probes");
    } while (take(cursor, ","));
    return NULL;
}

static struct error *parse_verb(struct cursor *cursor, enum verb *verb)
{
    cursor_skip_spaces(cursor);
    size_t start = cursor->position;
    const char *name = cursor_take_identifier(cursor);
    if (!name)
        return cursor_expected(cursor, "an action, such as count() or hist(VALUE)");
    struct strings known = {0};
    for (*verb = 0; *verb <= VERB_MARK; ++*verb) {
        if (strcmp(name, verb_name(*verb)) == 0)
            return NULL;
        strings_add(&known, cursor->arena, verb_name(*verb));
    }
    return suggest_among(
        error_at(ERROR_USAGE, cursor_span_from(cursor, start), "no action '%s'", name), name,
        "Actions", &known);
}

static struct error *check_operand_count(const struct action_spec *action)
{
    const char *name = verb_name(action->verb);
    size_t count = action->operands.count;
    if (action->verb == VERB_COUNT && count)
        return error_hint(error_at(ERROR_USAGE, action->span, "count() takes no value"),
                          "count() by VALUE counts each value, and sum(VALUE) adds them up");
    if (action->verb == VERB_LHIST && count != 4)
        return error_hint(error_at(ERROR_USAGE, action->span, "lhist takes four values"),
                          "write lhist(VALUE, LOW, HIGH, STEP), or hist(VALUE) for powers of two");
    if (action->verb == VERB_MARK && !count)
        return error_hint(error_at(ERROR_USAGE, action->span, "mark needs a key"),
                          "name what the later probe will know too, as in mark($tid)");
    if (action->verb != VERB_COUNT && action->verb != VERB_LHIST && action->verb != VERB_MARK &&
        count != 1)
        return error_hint(error_at(ERROR_USAGE, action->span, "%s takes one value", name),
                          "write %s(VALUE); keys follow the actions, as in %s(VALUE) by KEY", name,
                          name);
    return NULL;
}

static struct error *parse_action(struct cursor *cursor, struct probe_spec *probe)
{
    cursor_skip_spaces(cursor);
    size_t start = cursor->position;
    struct action_spec action = {0};
    TRY(parse_verb(cursor, &action.verb));
    if (!take(cursor, "("))
        return cursor_expected(cursor, "'(' after the name of the action");
    if (!take(cursor, ")")) {
        TRY(parse_terms(cursor, probe, false, &action.operands));
        if (!take(cursor, ")"))
            return cursor_expected(cursor, "')'");
    }
    action.span = cursor_span_from(cursor, start);
    TRY(check_operand_count(&action));
    if (action.verb == VERB_MARK && probe->mark.count)
        return error_hint(error_at(ERROR_USAGE, action.span, "a probe can set only one mark"),
                          "add a second probe on the same point, with a name of its own");
    if (action.verb == VERB_MARK) {
        probe->mark = action.operands;
        return NULL;
    }
    if (probe->action_count == SPEC_MOST_ACTIONS)
        return error_hint(error_at(ERROR_USAGE, action.span, "too many actions: the limit is %d",
                                   SPEC_MOST_ACTIONS),
                          "add a second probe on the same point");
    probe->actions = arena_grow(cursor->arena, probe->actions, probe->action_count, sizeof action);
    probe->actions[probe->action_count++] = action;
    return NULL;
}

static struct error *parse_actions(struct cursor *cursor, struct probe_spec *probe)
{
    do
        TRY(parse_action(cursor, probe));
    while (take(cursor, ","));
    size_t start = cursor->position;
    if (!take(cursor, "by"))
        return NULL;
    if (!probe->action_count)
        return error_hint(
            error_at(ERROR_USAGE, cursor_span_from(cursor, start), "a mark has no use for 'by'"),
            "its keys go in the brackets, as in mark(KEY, KEY)");
    return parse_terms(cursor, probe, true, &probe->keys);
}

static struct error *explain_rest(struct cursor *cursor, const struct probe_spec *probe)
{
    struct cursor ahead = *cursor;
    struct span span = cursor_rest_of_word(cursor);
    if (take(&ahead, "if"))
        return error_hint(
            error_at(ERROR_USAGE, span, "a probe has one filter, between its values and '=>'"),
            "write POINT VALUE... if A && B => ACTION");
    if (cursor_peek(cursor) == '=')
        return error_hint(error_at(ERROR_USAGE, span, "syntax error: unexpected '='"),
                          "compare with ==, and put the actions after one =>");
    if (probe->keys.count)
        return cursor_expected(cursor, "',' and another key, or the end of the probe");
    if (spec_has_actions(probe))
        return cursor_expected(cursor, "',' and another action, 'by', or the end of the probe");
    return error_hint(cursor_expected(cursor, "an operator, '=>', or the end of the probe"),
                      "values go before 'if', and conditions are joined with && and ||");
}

struct error *clauses_parse(struct cursor *cursor, struct probe_spec *probe)
{
    size_t start = cursor->position;
    if (take(cursor, "if")) {
        probe->filter.count = 1;
        TRY(parse_term(cursor, probe, false));
    }
    if (take(cursor, "=>"))
        TRY(parse_actions(cursor, probe));
    probe->clauses = cursor_span_from(cursor, start);
    cursor_skip_spaces(cursor);
    return cursor_peek(cursor) ? explain_rest(cursor, probe) : NULL;
}

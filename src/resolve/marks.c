#include "resolve/marks.h"

#include <string.h>

#include "base/suggest.h"
#include "plan/keys.h"
#include "resolve/aliases.h"
#include "resolve/built_in.h"
#include "resolve/evaluate.h"
#include "resolve/resolve.h"
#include "resolve/text_fetch.h"
#include "resolve/texts.h"

struct error *marks_declare(const struct resolve_request *request, const struct probe *probe)
{
    struct built_in_state *state = request->built_ins;
    const struct probe_spec *spec = request->spec;
    if (!spec->mark.count)
        return NULL;
    for (size_t i = 0; spec->point.event && i < state->mark_count; i++) {
        struct mark *mark = state->latest_mark = state->marks[i];
        if (strcmp(mark->probe->event, spec->point.event) != 0)
            continue;
        if (!mark->is_used && mark->key_count == spec->mark.count)
            return NULL;
        return error_hint(
            error_at(ERROR_USAGE, spec->clauses, "the mark '%s' is %s", spec->point.event,
                     mark->is_used ? "already used by an earlier probe"
                                   : "set with another number of keys too"),
            "probes with one name set one mark: put them first, and give them the same keys");
    }
    struct arena *arena = &request->plan->arena;
    struct mark mark = {.probe = probe, .index = state->mark_count, .key_count = spec->mark.count};
    state->marks = arena_grow(arena, state->marks, state->mark_count, sizeof(struct mark *));
    state->latest_mark = state->marks[state->mark_count++] = arena_copy(arena, &mark, sizeof mark);
    return NULL;
}

/* NULL unless the probe that is being resolved sets one. */
static struct mark *own_mark(const struct resolve_request *request)
{
    return request->spec->mark.count ? request->built_ins->latest_mark : NULL;
}

/* Numbers meet by their value, whatever their types, and strings by their text. */
static struct error *resolve_key(const struct evaluation *evaluation, const struct expr *expr,
                                 const struct fetch **key, bool *is_string)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct value value;
    TRY(texts_capture(evaluation, expr, &value));
    *is_string = value.kind == VALUE_STRING;
    if (*is_string) {
        *key = text_fetch_hash(arena, &value);
        return NULL;
    }
    if (!value_is_leaf(&value) || value_is_text(&value) || value.fetch_high ||
        value.style >= STYLE_SYMBOL)
        return error_hint(error_at(ERROR_FAILED, expr->span, "'%.*s' cannot be a mark's key",
                                   SPAN_TEXT(expr->span)),
                          "each key is an integer, a pointer or a string");
    *key = value.size ? fetch_extend(arena, value.fetch, 8 * value.size, value.kind == VALUE_SIGNED)
                      : value.fetch;
    return NULL;
}

static struct error *resolve_keys(const struct evaluation *evaluation, struct mark *mark,
                                  const struct expr *const *keys, size_t *index,
                                  const struct fetch **whole)
{
    struct arena *arena = evaluation_arena(evaluation);
    uint32_t string_keys = 0;
    for (*index = 0; *index < mark->key_count; ++*index) {
        const struct fetch *key = NULL;
        bool is_string = false;
        TRY(resolve_key(evaluation, keys[*index], &key, &is_string));
        string_keys |= (uint32_t)is_string << *index;
        if (mark->has_keys && is_string != (mark->string_keys >> *index & 1))
            return error_hint(error_at(ERROR_FAILED, keys[*index]->span,
                                       "this key is a %s, and the mark's is a %s",
                                       is_string ? "string" : "number",
                                       is_string ? "number" : "string"),
                              "to go by a string's address, cast it to (void *)");
        *whole = *index ? fetch_call(arena, (struct fetch){.routine = ROUTINE_WORD_HASH,
                                                           .left = *whole,
                                                           .right = key})
                        : key;
    }
    mark->string_keys = string_keys;
    mark->has_keys = true;
    return NULL;
}

/* So that the user of a mark can follow a pointer that was kept, and gives a register a type. */
static void note_type(const struct evaluation *evaluation, struct mark *mark,
                      const struct argument *argument)
{
    struct operand operand = {0};
    if (argument->variable)
        operand = operand_of_variable(evaluation, argument->variable);
    struct error *error =
        argument->variable ? NULL : evaluate(evaluation, argument->spec.expr, &operand);
    struct arena *arena = evaluation_arena(evaluation);
    if (!error && argument->spec.cast.kind == CAST_NONE &&
        (operand.type->kind == TYPE_POINTER || operand.is_untyped))
        *table_at(&mark->operands, arena, argument->name, strlen(argument->name)) =
            arena_copy(arena, &operand, sizeof operand);
    error_destroy(error);
}

struct error *marks_set(const struct evaluation *evaluation, const struct expr *const *keys,
                        size_t *failed)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct mark *mark = own_mark(evaluation->request);
    struct site *site = evaluation->site;
    site->marked = arena_alloc(arena, sizeof *site->marked);
    *site->marked = (struct site){.values = site->values, .value_count = site->value_count};
    site->value_count = 0;
    site->mark_index = mark->index;
    for (size_t i = 0; i < evaluation->values->count; i++)
        note_type(evaluation, mark, &evaluation->values->items[i]);
    struct error *error = resolve_keys(evaluation, mark, keys, failed, &site->mark_key);
    if (error)
        site->mark_key = fetch_unavailable(arena, STATUS_NOT_AT_THIS_SITE);
    return error;
}

void marks_lay_out(const struct resolve_request *request, struct site *site)
{
    struct mark *mark = own_mark(request);
    site_lay_out_keys(site->marked, &request->plan->arena);
    keys_find_shape(site->marked, &request->plan->arena, &mark->shapes, &mark->shape_count);
}

struct mark *marks_find(const struct evaluation *evaluation, const char *event)
{
    const struct built_in_state *state = evaluation->request->built_ins;
    for (size_t i = 0; i < state->mark_count; i++) {
        struct mark *mark = state->marks[i];
        if (mark != own_mark(evaluation->request) && strcmp(mark->probe->event, event) == 0)
            return mark;
    }
    return NULL;
}

static struct error *explain_unknown(const struct evaluation *evaluation, const struct expr *since)
{
    const struct built_in_state *state = evaluation->request->built_ins;
    struct error *error = error_at(ERROR_USAGE, since->name_span,
                                   "no other probe sets a mark called '%s'", since->name);
    struct strings names = {0};
    for (size_t i = 0; i < state->mark_count; i++) {
        if (state->marks[i] != own_mark(evaluation->request))
            strings_add(&names, evaluation_arena(evaluation), state->marks[i]->probe->event);
    }
    if (names.count)
        suggest_among(error, since->name, "Marks", &names);
    return error_hint(
        error, "a mark has its probe's name, as in -p '%s=FUNC => mark(KEY)'%s", since->name,
        evaluation->request->spec->mark.count ? "; put that probe before this one" : "");
}

static struct error *add_use(const struct evaluation *evaluation, const struct expr *since,
                             size_t index, const struct fetch *key, const struct fetch **record)
{
    struct site *site = evaluation->site;
    for (size_t i = 0; i < site->mark_use_count; i++) {
        *record = site->mark_uses[i];
        if ((*record)->number == index && fetch_equal((*record)->left, key))
            return NULL;
    }
    if (site->mark_use_count == SITE_MOST_MARK_USES)
        return error_hint(error_at(ERROR_USAGE, since->span, "a probe can use at most %d marks",
                                   SITE_MOST_MARK_USES),
                          "use the others in a second probe");
    *record = fetch_mark(evaluation_arena(evaluation), index, (unsigned)site->mark_use_count, key);
    site->mark_uses[site->mark_use_count++] = *record;
    return NULL;
}

struct error *marks_use(const struct evaluation *evaluation, const struct expr *since,
                        const struct fetch **record)
{
    if (evaluation->is_entry_of_return)
        return error_hint(
            error_at(ERROR_USAGE, since->span, "a mark cannot be used inside $entry()"),
            "use it at the return, or in a probe on the entry");
    struct mark *found = marks_find(evaluation, since->name);
    if (!found)
        return explain_unknown(evaluation, since);
    found->is_used = true;
    struct mark mark = *found;
    if (since->key_count != mark.key_count)
        return error_hint(error_at(ERROR_USAGE, since->span, "the mark '%s' has %zu key%s, not %zu",
                                   since->name, mark.key_count, mark.key_count == 1 ? "" : "s",
                                   since->key_count),
                          "give $since the keys that mark() has, in the same order");
    const struct expr *keys[SPEC_MOST_KEYS];
    for (size_t i = 0; i < mark.key_count; i++)
        keys[i] = aliases_replace_in_key(evaluation_arena(evaluation), evaluation->values,
                                         since->keys[i]);
    const struct fetch *key = NULL;
    size_t failed;
    struct evaluation inner = *evaluation;
    inner.values = NULL;
    if (++inner.mark_depth > SITE_MOST_MARK_USES)
        return error_at(ERROR_USAGE, since->span,
                        "the key of this mark depends on the mark itself");
    TRY(resolve_keys(&inner, &mark, keys, &failed, &key));
    return add_use(evaluation, since, mark.index, key, record);
}

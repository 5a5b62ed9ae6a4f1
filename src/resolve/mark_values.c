#include "resolve/mark_values.h"

#include <string.h>

#include "base/suggest.h"
#include "resolve/marks.h"
#include "resolve/resolve.h"

/* One value, as each shape of the mark has it; NULL where one does not. */
struct versions {
    struct arena *arena;
    const struct fetch *record;
    const struct value **items;
    size_t count;
};

static const struct expr *find_since(const struct probe_spec *spec, const char *event)
{
    for (size_t i = 0; i < spec->since_count; i++) {
        if (strcmp(spec->sinces[i]->name, event) == 0)
            return spec->sinces[i];
    }
    return NULL;
}

static const struct expr *root_of(const struct expr *expr)
{
    return expr->kind == EXPR_MEMBER ? root_of(expr->operand) : expr;
}

bool mark_values_include(const struct evaluation *evaluation, const struct expr *expr)
{
    return expr->kind == EXPR_MEMBER && root_of(expr)->kind == EXPR_VARIABLE &&
           find_since(evaluation->request->spec, root_of(expr)->name);
}

static const struct fetch *load_at(const struct versions *versions, size_t offset, unsigned size)
{
    return fetch_load(versions->arena,
                      fetch_with_constant(versions->arena, FETCH_ADD, versions->record, offset),
                      size, SPACE_BY_ADDRESS);
}

enum part {
    PART_NUMBER,
    PART_HIGH,
    PART_TEXT,
    PART_LENGTH
};

static const struct fetch *read_part(const struct versions *versions, const struct value *leaf,
                                     enum part part)
{
    struct arena *arena = versions->arena;
    if (leaf->fetch->op == FETCH_UNAVAILABLE)
        return leaf->fetch;
    size_t slot = leaf->slot_offset;
    if (part == PART_HIGH)
        return load_at(versions, slot + RECORD_SLOT_SIZE, sizeof(uint64_t));
    if (part == PART_LENGTH)
        return load_at(versions, slot + offsetof(struct record_string, length), sizeof(uint32_t));
    const struct fetch *contents = part == PART_NUMBER
                                       ? load_at(versions, slot, sizeof(uint64_t))
                                       : fetch_binary(arena, FETCH_ADD, versions->record,
                                                      load_at(versions, slot, sizeof(uint32_t)));
    const struct fetch *check =
        fetch_call(arena, (struct fetch){.routine = ROUTINE_STATUS_CHECK,
                                         .left = load_at(versions, leaf->status_offset, 1)});
    return fetch_binary(arena, FETCH_ADD, check, contents);
}

static bool is_like(const struct value *a, const struct value *b)
{
    return a->kind == b->kind && a->style == b->style && a->size == b->size &&
           a->child_count == b->child_count && a->has_selector == b->has_selector;
}

static const struct fetch *read_any_shape(const struct versions *versions,
                                          const struct value *model, enum part part)
{
    struct arena *arena = versions->arena;
    const struct fetch *otherwise = fetch_unavailable(arena, STATUS_NOT_AT_THIS_SITE);
    struct fetch_case *cases = arena_alloc(arena, versions->count * sizeof *cases);
    for (size_t i = 0; i < versions->count; i++) {
        const struct value *leaf = versions->items[i];
        bool reads = leaf && value_is_leaf(leaf) &&
                     (is_like(leaf, model) || leaf->fetch->op == FETCH_UNAVAILABLE);
        cases[i] = (struct fetch_case){i, reads ? read_part(versions, leaf, part) : otherwise};
    }
    if (versions->count == 1)
        return cases->value;
    return fetch_switch(arena, load_at(versions, offsetof(struct record, site), sizeof(uint32_t)),
                        cases, versions->count, otherwise);
}

/* The one that says the most. */
static const struct value *model_of(const struct versions *versions)
{
    const struct value *model = NULL;
    for (size_t i = 0; i < versions->count; i++) {
        const struct value *value = versions->items[i];
        if (value && (!model || (value_is_leaf(model) && model->fetch->op == FETCH_UNAVAILABLE)))
            model = value;
    }
    return model;
}

static struct value copy_out(const struct versions *versions, const struct value *model)
{
    struct value value = *model;
    value.is_kept = false;
    value.enumerator_count = model->site_names ? 0 : model->enumerator_count;
    value.children = arena_alloc(versions->arena, model->child_count * sizeof value);
    for (size_t i = 0; i < model->child_count; i++) {
        struct versions inner = *versions;
        inner.items = arena_alloc(versions->arena, versions->count * sizeof(struct value *));
        for (size_t j = 0; j < versions->count; j++) {
            if (versions->items[j] && is_like(versions->items[j], model))
                inner.items[j] = &versions->items[j]->children[i];
        }
        value.children[i] = copy_out(&inner, model_of(&inner));
    }
    if (!value_is_leaf(model))
        return value;
    value.fetch = read_any_shape(versions, model, value_is_text(model) ? PART_TEXT : PART_NUMBER);
    value.fetch_high = model->fetch_high ? read_any_shape(versions, model, PART_HIGH) : NULL;
    value.fetch_length = value_is_text(model) ? read_any_shape(versions, model, PART_LENGTH) : NULL;
    value.string_space = SPACE_BY_ADDRESS;
    value.is_from_mark = true;
    return value;
}

static const struct value *find_named(const struct value *values, size_t count, const char *name,
                                      struct arena *arena, struct strings *others)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i].name && strcmp(values[i].name, name) == 0)
            return &values[i];
        if (values[i].name && others)
            strings_add(others, arena, values[i].name);
    }
    return NULL;
}

static struct error *select_versions(const struct mark *mark, const struct expr *expr,
                                     struct versions *versions)
{
    bool is_top = expr->operand->kind == EXPR_VARIABLE;
    if (!is_top)
        TRY(select_versions(mark, expr->operand, versions));
    struct strings others = {0};
    for (size_t i = 0; i < versions->count; i++) {
        const struct value *whole = versions->items[i];
        struct strings *list = others.count ? NULL : &others;
        if (is_top)
            versions->items[i] = find_named(mark->shapes[i]->values, mark->shapes[i]->value_count,
                                            expr->name, versions->arena, list);
        else if (whole)
            versions->items[i] =
                find_named(whole->children, whole->child_count, expr->name, versions->arena, list);
    }
    if (model_of(versions))
        return NULL;
    struct error *error =
        error_at(ERROR_USAGE, expr->name_span, "'%.*s' keeps no value called '%s'",
                 SPAN_TEXT(expr->operand->span), expr->name);
    if (others.count)
        suggest_among(error, expr->name, "Kept", &others);
    return error_hint(error, "name it in the probe that sets the mark: FUNC %s=EXPR => mark(KEY)",
                      expr->name);
}

static struct error *check_one_type(const struct versions *versions, const struct expr *expr)
{
    const struct value *model = model_of(versions);
    for (size_t i = 0; i < versions->count; i++) {
        const struct value *other = versions->items[i];
        if (!other || (value_is_leaf(other) && other->fetch->op == FETCH_UNAVAILABLE))
            continue;
        bool has_names = other->enumerator_count || model->enumerator_count;
        if (is_like(other, model) &&
            (!has_names || strcmp(other->type_name, model->type_name) == 0))
            continue;
        return error_hint(error_at(ERROR_FAILED, expr->span,
                                   "this value is kept as '%s' at one site, and as '%s' at another",
                                   model->type_name, other->type_name),
                          "give it one type where the mark is set, as in %s=EXPR:s64", expr->name);
    }
    return NULL;
}

static struct operand operand_of(struct arena *arena, const struct value *value,
                                 const struct operand *as_kept)
{
    struct operand operand = {.shown = arena_copy(arena, value, sizeof *value),
                              .is_duration = value->is_duration,
                              .is_untyped = as_kept && as_kept->is_untyped,
                              .in_hex = value->kind == VALUE_HEX};
    bool is_number = value_is_leaf(value) && !value_is_text(value) && !value->style &&
                     !value->fetch_high && value->kind != VALUE_FLOAT && !value->site_names;
    if (!is_number)
        operand.type = type_simple(arena, TYPE_OTHER, value->type_name, 0);
    else if (as_kept)
        operand.type = as_kept->type;
    else
        operand.type = type_integer(arena, value->size ? value->size : sizeof(uint64_t),
                                    value->kind == VALUE_SIGNED);
    operand.place = is_number ? place_of_value(arena, value->fetch)
                              : place_unavailable(arena, STATUS_UNSUPPORTED_TYPE);
    return operand;
}

struct error *mark_values_operand(const struct evaluation *evaluation, const struct expr *expr,
                                  struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    const struct expr *since = expr->kind == EXPR_SINCE
                                   ? expr
                                   : find_since(evaluation->request->spec, root_of(expr)->name);
    struct versions versions = {.arena = arena};
    TRY(marks_use(evaluation, since, &versions.record));
    if (expr == since) {
        *operand = operand_of_number(
            arena, type_built_in(arena, "u64"),
            load_at(&versions, offsetof(struct record, time_ns), sizeof(uint64_t)));
        operand->is_duration = true;
        return NULL;
    }
    const struct mark *mark = marks_find(evaluation, since->name);
    versions.count = mark->shape_count;
    versions.items = arena_alloc(arena, versions.count * sizeof(struct value *));
    TRY(select_versions(mark, expr, &versions));
    TRY(check_one_type(&versions, expr));
    struct value value = copy_out(&versions, model_of(&versions));
    *operand = operand_of(arena, &value,
                          expr->operand->kind == EXPR_VARIABLE
                              ? table_get(&mark->operands, expr->name, strlen(expr->name))
                              : NULL);
    return NULL;
}

struct error *mark_values_hint(const struct evaluation *evaluation, const struct expr *expr,
                               struct error *error)
{
    if (evaluation->request && marks_find(evaluation, expr->name))
        error_hint(
            error,
            "for a value of that mark, write %s.NAME, and give its key with $since(%s, KEY) anywhere in this probe",
            expr->name, expr->name);
    return error;
}

#include "resolve/operand.h"

#include <inttypes.h>
#include <string.h>

#include "base/suggest.h"

static struct arena *arena_of(const struct evaluation *evaluation)
{
    return evaluation->scope->frame.arena;
}

const struct fetch *operand_number(struct arena *arena, struct operand operand)
{
    unsigned bits = operand.bit_size ? operand.bit_size : 8 * (unsigned)operand.type->size;
    if (bits == 0 || bits > 64)
        return fetch_unavailable(arena, STATUS_UNSUPPORTED_TYPE);
    return fetch_extend(arena, place_read(arena, operand.place, bits), bits,
                        operand.type->is_signed);
}

static struct operand pointed_to(const struct evaluation *evaluation, struct operand pointer)
{
    struct arena *arena = arena_of(evaluation);
    return (struct operand){
        .type = pointer.type->target,
        .place = place_in_memory(arena, operand_number(arena, pointer), evaluation->space)};
}

static struct operand through_reference(const struct evaluation *evaluation, struct operand operand)
{
    return operand.type->kind == TYPE_REFERENCE ? pointed_to(evaluation, operand) : operand;
}

struct operand operand_of_variable(const struct evaluation *evaluation,
                                   const struct variable *variable)
{
    return through_reference(
        evaluation, (struct operand){.type = variable->type, .place = variable->location.place});
}

struct operand operand_member(struct operand whole, const struct member *member)
{
    return (struct operand){member->type, place_advance(whole.place, member->bit_offset),
                            member->bit_size};
}

struct operand operand_element(struct operand array, uint64_t index)
{
    struct type *element = array.type->target;
    return (struct operand){.type = element,
                            .place = place_advance(array.place, 8 * index * element->size)};
}

static struct error *complete_at(struct type *type, struct span span)
{
    struct error *error = type_complete(type);
    return error ? error_underline(error, span) : NULL;
}

static struct error *find_variable(const struct evaluation *evaluation, const struct expr *expr,
                                   struct operand *operand)
{
    const struct variable *variable;
    TRY(scope_find(evaluation->scope, expr->name, expr->name_span, evaluation->where, &variable));
    *operand = operand_of_variable(evaluation, variable);
    return NULL;
}

static struct error *find_member(const struct evaluation *evaluation, const struct expr *expr,
                                 struct operand *operand)
{
    struct member *members;
    size_t count;
    struct error *error = type_named_members(operand->type, arena_of(evaluation), &members, &count);
    if (error)
        return error_underline(error, expr->name_span);
    struct strings names = {0};
    for (size_t i = 0; i < count; i++) {
        if (strcmp(members[i].name, expr->name) == 0) {
            *operand = through_reference(evaluation, operand_member(*operand, &members[i]));
            return NULL;
        }
        strings_add(&names, arena_of(evaluation), members[i].name);
    }
    return suggest_among(error_at(ERROR_NOT_FOUND, expr->name_span, "no member '%s' in %s",
                                  expr->name, operand->type->name),
                         expr->name, "Members", &names);
}

static struct error *wrong_type(const struct expr *expr, const struct type *type,
                                const char *consequence)
{
    return error_at(ERROR_FAILED, expr->span, "'%.*s' has type '%s', so %s", SPAN_TEXT(expr->span),
                    type->name, consequence);
}

static bool points_at(const struct type *type, enum type_kind kind)
{
    return (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) && type->target->kind == kind;
}

static struct error *dereference(const struct evaluation *evaluation, const struct expr *pointer,
                                 struct operand *operand)
{
    const struct type *type = operand->type;
    if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
        return error_hint(wrong_type(pointer, type, "it points to nothing"),
                          "'*' and '[]' need a pointer or an array");
    if (points_at(type, TYPE_VOID) || points_at(type, TYPE_FUNCTION))
        return error_hint(wrong_type(pointer, type, "what it points to has no value"),
                          "print the pointer itself, or read it as text with :string");
    *operand =
        type->kind == TYPE_ARRAY ? operand_element(*operand, 0) : pointed_to(evaluation, *operand);
    return NULL;
}

static struct error *select_member(const struct evaluation *evaluation, const struct expr *expr,
                                   struct operand *operand)
{
    bool arrow = expr->kind == EXPR_ARROW;
    bool is_struct = operand->type->kind == TYPE_STRUCT;
    bool is_pointer = points_at(operand->type, TYPE_STRUCT);
    if (!is_struct && !is_pointer)
        return error_hint(wrong_type(expr->operand, operand->type, "it has no members"),
                          "'->' needs a pointer to a struct or union, and '.' the struct itself");
    if (arrow != is_pointer)
        return error_hint(wrong_type(expr->operand, operand->type,
                                     arrow ? "'->' does not apply" : "'.' does not apply"),
                          "did you mean '%.*s%s%s'?", SPAN_TEXT(expr->operand->span),
                          arrow ? "." : "->", expr->name);
    if (arrow)
        TRY(dereference(evaluation, expr->operand, operand));
    return find_member(evaluation, expr, operand);
}

static struct error *check_bounds(const struct expr *index, const struct type *array)
{
    if (index->kind != EXPR_NUMBER || array->kind != TYPE_ARRAY || array->open_ended ||
        (uint64_t)index->number < array->element_count)
        return NULL;
    return error_hint(error_at(ERROR_FAILED, index->span, "index %" PRId64 " is outside '%s'",
                               index->number, array->name),
                      "its elements are 0 to %" PRIu64, array->element_count - 1);
}

static struct error *select_element(const struct evaluation *evaluation, const struct expr *expr,
                                    struct operand *operand)
{
    struct arena *arena = arena_of(evaluation);
    struct operand whole = *operand;
    struct operand index = *operand;
    TRY(dereference(evaluation, expr->operand, operand));
    TRY(complete_at(operand->type, expr->operand->span));
    TRY(operand_of_expr(evaluation, expr->index, &index));
    TRY(check_bounds(expr->index, whole.type));
    if (!type_is_integral(index.type))
        return wrong_type(expr->index, index.type, "it cannot be an index");
    if (operand->type->size == 0)
        return wrong_type(expr->operand, whole.type, "the size of its elements is not known");

    enum address_space space = evaluation->space;
    const struct fetch *position = operand_number(arena, index);
    const struct fetch *base = place_address(arena, operand->place, whole.type->size, &space);
    if (base) {
        const struct fetch *offset =
            fetch_with_constant(arena, FETCH_MULTIPLY, position, operand->type->size);
        operand->place =
            place_in_memory(arena, fetch_binary(arena, FETCH_ADD, base, offset), space);
    } else if (position->op == FETCH_CONSTANT) {
        *operand = operand_element(whole, position->number);
    } else {
        operand->place = place_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    }
    return NULL;
}

static struct error *take_address(const struct evaluation *evaluation, const struct expr *expr,
                                  struct operand *operand)
{
    struct arena *arena = arena_of(evaluation);
    enum address_space space;
    const struct fetch *address =
        operand->bit_size ? NULL : place_address(arena, operand->place, 0, &space);
    if (!address)
        return error_hint(error_at(ERROR_FAILED, expr->span, "'%.*s' has no address at %s",
                                   SPAN_TEXT(expr->span), evaluation->where),
                          "it is a bitfield, or it is not in memory there");
    *operand = (struct operand){.type = type_pointer_to(arena, operand->type),
                                .place = place_of_value(arena, address)};
    return NULL;
}

static struct operand literal(struct arena *arena, int64_t number)
{
    struct type type = {.kind = TYPE_INTEGER, .name = "long", .size = 8, .is_signed = true};
    return (struct operand){.type = arena_copy(arena, &type, sizeof type),
                            .place =
                                place_of_value(arena, fetch_constant(arena, (uint64_t)number))};
}

struct error *operand_of_expr(const struct evaluation *evaluation, const struct expr *expr,
                              struct operand *operand)
{
    if (expr->kind == EXPR_VARIABLE)
        return find_variable(evaluation, expr, operand);
    if (expr->kind == EXPR_NUMBER) {
        *operand = literal(arena_of(evaluation), expr->number);
        return NULL;
    }
    TRY(operand_of_expr(evaluation, expr->operand, operand));
    switch (expr->kind) {
    case EXPR_INDEX:
        return select_element(evaluation, expr, operand);
    case EXPR_DEREFERENCE:
        return dereference(evaluation, expr->operand, operand);
    case EXPR_ADDRESS:
        return take_address(evaluation, expr->operand, operand);
    default:
        return select_member(evaluation, expr, operand);
    }
}

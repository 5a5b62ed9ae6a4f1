#include "resolve/operand.h"

#include <inttypes.h>
#include <string.h>

#include "image/die.h"
#include "resolve/member.h"
#include "resolve/sequence.h"

const struct fetch *operand_number(struct arena *arena, struct operand operand)
{
    uint64_t size = operand.bit_size ? operand.bit_size : 8 * operand.type->size;
    unsigned bits = (unsigned)SMALLER(size, 64U);
    if (bits == 0)
        return fetch_unavailable(arena, STATUS_UNSUPPORTED_TYPE);
    return fetch_extend(arena, place_read(arena, operand.place, bits), bits,
                        operand.type->is_signed);
}

const struct fetch *operand_length(struct operand operand)
{
    return operand.type->kind == TYPE_ARRAY ? place_length(operand.place) : NULL;
}

struct operand operand_of_number(struct arena *arena, struct type *type, const struct fetch *number)
{
    return (struct operand){.type = type, .place = place_of_value(arena, number)};
}

struct type *evaluation_char_type(const struct evaluation *evaluation)
{
    struct type *type = type_built_in(evaluation_arena(evaluation), "char");
    type->is_signed = evaluation->scope->frame.image->arch->char_is_signed;
    return type;
}

struct operand operand_of_text(const struct evaluation *evaluation, const char *text, size_t length)
{
    struct arena *arena = evaluation_arena(evaluation);
    return (struct operand){
        .type = type_array_of(arena, evaluation_char_type(evaluation), length + 1, false),
        .place = place_of_bytes(arena, (struct bytes){(const uint8_t *)text, length + 1})};
}

struct operand operand_untyped(struct arena *arena, struct place place)
{
    return (struct operand){
        .type = type_built_in(arena, "u64"), .place = place, .is_untyped = true, .in_hex = true};
}

struct place operand_target(const struct evaluation *evaluation, struct operand operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct place target = operand.place;
    if (operand.type->kind == TYPE_ARRAY || place_implicit_target(operand.place, &target))
        return target;
    return place_in_memory(arena, operand_number(arena, operand), evaluation->space);
}

static struct operand pointed_to(const struct evaluation *evaluation, struct operand pointer)
{
    return (struct operand){.type = pointer.type->target,
                            .place = operand_target(evaluation, pointer)};
}

struct operand operand_referent(const struct evaluation *evaluation, struct operand operand)
{
    while (operand.type->kind == TYPE_REFERENCE) {
        bool is_borrowed = operand.type->language == LANGUAGE_RUST;
        operand = pointed_to(evaluation, operand);
        operand.is_borrowed = is_borrowed;
    }
    return operand;
}

struct operand operand_of_variable(const struct evaluation *evaluation,
                                   const struct variable *variable)
{
    struct operand operand = {.type = variable->type, .place = variable->location.place};
    if (variable->kind == VARIABLE_ENUMERATOR) {
        uint64_t number = operand_number(evaluation_arena(evaluation), operand)->number;
        operand.is_int_constant = number == extend_bits(number, 32, true) &&
                                  (operand.type->is_signed || number <= INT32_MAX);
    }
    return operand_referent(evaluation, operand);
}

struct operand operand_member(struct operand whole, const struct member *member)
{
    return (struct operand){.type = member->type,
                            .place = place_advance(whole.place, member->bit_offset),
                            .bit_size = member->bit_size};
}

struct operand operand_element(struct operand array, uint64_t index)
{
    struct type *element = array.type->target;
    return (struct operand){.type = element,
                            .place = place_advance(array.place, 8 * index * element->size)};
}

struct error *type_complete_at(struct type *type, struct span span)
{
    struct error *error = type_complete(type);
    return error ? error_underline(error, span) : NULL;
}

struct error *operand_wrong_type(const struct expr *expr, struct operand operand,
                                 const char *consequence)
{
    if (operand.is_untyped)
        return error_at(ERROR_FAILED, expr->span, "'%.*s' has no type, so %s",
                        SPAN_TEXT(expr->span), consequence);
    return error_at(ERROR_FAILED, expr->span, "'%.*s' has type '%s', so %s", SPAN_TEXT(expr->span),
                    operand.type->name, consequence);
}

static bool points_at(const struct type *type, enum type_kind kind)
{
    return (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) && type->target->kind == kind;
}

struct operand operand_within(struct arena *arena, struct operand array, uint64_t index,
                              struct operand element)
{
    enum address_space space;
    uint64_t size = element.type->size;
    if (!operand_length(array) || size == 0)
        return element;
    const struct fetch *fits =
        fetch_binary(arena, FETCH_LESS_UNSIGNED, fetch_constant(arena, (index + 1) * size - 1),
                     operand_length(array));
    const struct fetch *address = place_address(arena, element.place, size, &space);
    address =
        fetch_select(arena, fits, address, fetch_unavailable(arena, STATUS_INDEX_OUT_OF_RANGE));
    element.place = place_in_memory(arena, address, space);
    return element;
}

static struct error *follow(const struct evaluation *evaluation, const struct expr *expr,
                            struct operand *operand)
{
    const struct type *type = operand->type;
    if (operand->is_untyped)
        return error_hint(operand_wrong_type(expr, *operand, "what it points to is not known"),
                          "cast it, as in *(int *)%.*s, or write +0(%.*s):s32",
                          SPAN_TEXT(expr->span), SPAN_TEXT(expr->span));
    if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
        return error_hint(operand_wrong_type(expr, *operand, "it points to nothing"),
                          "'*' and '[]' need a pointer or an array");
    if (points_at(type, TYPE_VOID) || points_at(type, TYPE_FUNCTION))
        return error_hint(operand_wrong_type(expr, *operand, "what it points to has no value"),
                          "cast it, as in *(int *)%.*s, or read it with :string or :bytes(LEN)",
                          SPAN_TEXT(expr->span));
    *operand = pointed_to(evaluation, *operand);
    return NULL;
}

struct error *operand_dereference(const struct evaluation *evaluation, const struct expr *expr,
                                  struct operand *operand)
{
    struct operand whole = *operand;
    if (operand->is_borrowed && operand->type->kind != TYPE_POINTER)
        return NULL;
    TRY(follow(evaluation, expr, operand));
    *operand = operand_within(evaluation_arena(evaluation), whole, 0, *operand);
    return NULL;
}

struct error *operand_select_member(const struct evaluation *evaluation, const struct expr *expr,
                                    struct operand *operand)
{
    /* In Rust and Go, '.' goes through pointers. */
    bool arrow = operand->is_borrowed || operand->type->language >= LANGUAGE_RUST
                     ? operand->type->kind == TYPE_POINTER
                     : expr->kind == EXPR_ARROW;
    bool is_struct = operand->type->kind == TYPE_STRUCT;
    bool is_pointer = points_at(operand->type, TYPE_STRUCT);
    if (operand->is_untyped || points_at(operand->type, TYPE_VOID))
        return error_hint(operand_wrong_type(expr->operand, *operand, "it has no members"),
                          "cast it: ((struct NAME *)%.*s)->%s", SPAN_TEXT(expr->operand->span),
                          expr->name);
    if (!is_struct && !is_pointer)
        return error_hint(operand_wrong_type(expr->operand, *operand, "it has no members"),
                          "'->' needs a pointer to a struct or union, and '.' the struct itself");
    if (arrow != is_pointer)
        return error_hint(operand_wrong_type(expr->operand, *operand,
                                             arrow ? "'->' does not apply" : "'.' does not apply"),
                          "did you mean '%.*s%s%s'?", SPAN_TEXT(expr->operand->span),
                          arrow ? "." : "->", expr->name);
    if (arrow)
        *operand = pointed_to(evaluation, *operand);
    TRY(member_find(evaluation, expr->name, expr->name_span, operand));
    *operand = operand_referent(evaluation, *operand);
    return NULL;
}

static struct error *keep_in_bounds(struct arena *arena, const struct expr *index,
                                    struct operand whole, const struct fetch **position)
{
    const struct type *array = whole.type;
    if (operand_length(whole)) {
        const struct fetch *count =
            fetch_with_constant(arena, FETCH_DIVIDE, operand_length(whole), array->target->size);
        *position = fetch_select(arena, fetch_binary(arena, FETCH_LESS_UNSIGNED, *position, count),
                                 *position, fetch_unavailable(arena, STATUS_INDEX_OUT_OF_RANGE));
    }
    if (array->kind != TYPE_ARRAY || array->open_ended)
        return NULL;
    if ((*position)->op == FETCH_CONSTANT && (*position)->number >= array->element_count &&
        expr_is_written_out(index))
        return error_hint(error_at(ERROR_FAILED, index->span, "index %" PRId64 " is outside '%s'",
                                   (int64_t)(*position)->number, array->name),
                          "its elements are 0 to %" PRIu64, array->element_count - 1);
    *position = fetch_below(arena, *position, array->element_count, STATUS_INDEX_OUT_OF_RANGE);
    return NULL;
}

/* For an array that is spread over registers and constants. */
static struct place pick_element(struct arena *arena, struct operand array,
                                 const struct fetch *position)
{
    uint64_t size = array.type->target->size;
    size_t count = array.type->element_count;
    if (array.type->kind != TYPE_ARRAY || size > sizeof(uint64_t) || count > EXPR_MOST_ELEMENTS)
        return place_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    struct fetch_case cases[EXPR_MOST_ELEMENTS];
    for (size_t i = 0; i < count; i++)
        cases[i] = (struct fetch_case){
            i, place_read(arena, operand_element(array, i).place, 8 * (unsigned)size)};
    return place_of_value(arena, fetch_switch(arena, position, cases, count,
                                              fetch_unavailable(arena, STATUS_OPTIMIZED_OUT)));
}

struct error *operand_select_element(const struct evaluation *evaluation, const struct expr *expr,
                                     struct operand index, bool is_read, struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    TRY(sequence_to_array(evaluation, operand));
    struct operand whole = *operand;
    TRY(follow(evaluation, expr->operand, operand));
    TRY(type_complete_at(operand->type, expr->operand->span));
    TRY(type_complete_at(whole.type, expr->operand->span));
    if (!type_is_integral(index.type) || index.type->size > sizeof(uint64_t))
        return operand_wrong_type(expr->right, index, "it cannot be an index");
    uint64_t size = operand->type->size;
    if (size == 0)
        return error_hint(
            operand_wrong_type(expr->operand, whole, "the size of its elements is not known"),
            "for a variable-length array, compute the place: ((int *)m)[i*columns+j]");
    const struct fetch *position = operand_number(arena, index);
    if (is_read)
        TRY(keep_in_bounds(arena, expr->right, whole, &position));

    enum address_space space = evaluation->space;
    uint64_t extent = whole.type->kind == TYPE_ARRAY ? LARGER(whole.type->size, size) : size;
    const struct fetch *base = place_address(arena, operand->place, is_read ? extent : 0, &space);
    if (base) {
        const struct fetch *offset = fetch_with_constant(arena, FETCH_MULTIPLY, position, size);
        operand->place =
            place_in_memory(arena, fetch_binary(arena, FETCH_ADD, base, offset), space);
    } else if (position->op == FETCH_UNAVAILABLE) {
        operand->place = place_of_value(arena, position);
    } else if (position->op == FETCH_CONSTANT) {
        operand->place = place_advance(operand->place, 8 * position->number * size);
    } else {
        operand->place = pick_element(arena, whole, position);
    }
    *operand = operand_referent(evaluation, *operand);
    return NULL;
}

/* Unoptimised code gives every parameter a place in memory, and a probe can wait for that. */
static bool awaits_prologue(const struct evaluation *evaluation, const struct expr *expr)
{
    const struct frame *frame = &evaluation->scope->frame;
    Dwarf_Die function = frame->function;
    while (expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX)
        expr = expr->operand;
    if (expr->kind != EXPR_VARIABLE || !frame->at_entry || !die_is_unoptimized(&function))
        return false;
    for (size_t i = 0; i < evaluation->scope->parameter_count; i++) {
        const char *name = evaluation->scope->variables[i].name;
        if (name && strcmp(name, expr->name) == 0)
            return true;
    }
    return false;
}

struct error *operand_take_address(const struct evaluation *evaluation, const struct expr *expr,
                                   struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    enum address_space space;
    const struct fetch *address =
        operand->bit_size ? NULL : place_address(arena, operand->place, 0, &space);
    if (!address && !operand->bit_size && awaits_prologue(evaluation, expr))
        address = fetch_unavailable(arena, STATUS_NOT_STORED_YET);
    if (!address)
        return error_hint(error_at(ERROR_FAILED, expr->span, "'%.*s' has no address at %s",
                                   SPAN_TEXT(expr->span), evaluation->where),
                          "it is a bitfield, or it is not in memory there");
    struct type *target = operand->is_untyped ? type_built_in(arena, "void") : operand->type;
    /* What is read through the pointer is the operand itself, which may not be stored yet. */
    struct piece pointer = {.fetch = address,
                            .bit_size = 64,
                            .target = arena_copy(arena, &operand->place, sizeof operand->place)};
    *operand = (struct operand){.type = type_pointer_to(arena, target)};
    place_append(&operand->place, arena, pointer);
    return NULL;
}

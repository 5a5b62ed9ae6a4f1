#include "resolve/capture.h"

static struct error *capture_declared(const struct capture *capture, struct operand operand,
                                      struct value *value);

static struct arena *arena_of(const struct capture *capture)
{
    return capture->evaluation->scope->frame.arena;
}

static void capture_number(const struct capture *capture, struct operand operand,
                           enum value_kind kind, struct value *value)
{
    struct arena *arena = arena_of(capture);
    value->kind = kind;
    value->size = (unsigned)operand.type->size;
    if (operand.bit_size) {
        value->size = SMALLER(value->size, 8U);
        value->fetch = operand_number(arena, operand);
        return;
    }
    value->fetch = place_read(arena, operand.place, SMALLER(8 * value->size, 64U));
    if (value->size <= sizeof(uint64_t))
        return;
    value->fetch_high = place_read(arena, place_advance(operand.place, 64), 64);
    if (value->fetch_high->op == FETCH_UNAVAILABLE)
        value->fetch = value->fetch_high;
}

static void capture_unsupported(const struct capture *capture, struct value *value)
{
    value->kind = VALUE_HEX;
    value->fetch = fetch_unavailable(arena_of(capture), STATUS_UNSUPPORTED_TYPE);
}

static void capture_string_at(const struct capture *capture, const struct fetch *address,
                              enum address_space space, struct value *value)
{
    value->kind = VALUE_STRING;
    value->fetch = address;
    value->string_space = space;
    value->string_limit = capture->max_string;
    /* One byte past the limit tells a cut string from one that just fits. */
    value->string_read_size = capture->max_string + 2;
}

/* False if the array is not in memory. Its text need not end in a NUL. */
static bool capture_text_array(const struct capture *capture, struct operand array,
                               struct value *value)
{
    enum address_space space = capture->evaluation->space;
    const struct fetch *address =
        place_address(arena_of(capture), array.place, array.type->size, &space);
    if (!address)
        return false;
    capture_string_at(capture, address, space, value);
    if (!array.type->open_ended && array.type->size <= capture->max_string)
        value->string_read_size = (uint32_t)array.type->size + 1;
    return true;
}

static void capture_pointed_string(const struct capture *capture, struct operand pointer,
                                   struct value *value)
{
    capture_string_at(capture, operand_number(arena_of(capture), pointer),
                      capture->evaluation->space, value);
}

static struct error *capture_array(const struct capture *capture, struct operand array,
                                   struct value *value)
{
    if (array.type->target->is_plain_char && capture_text_array(capture, array, value))
        return NULL;
    struct arena *arena = arena_of(capture);
    value->kind = VALUE_ARRAY;
    value->child_count = SMALLER(array.type->element_count, (uint64_t)CAPTURE_MOST_ELEMENTS);
    value->truncated = array.type->element_count != value->child_count || value->child_count == 0;
    value->children = arena_alloc(arena, value->child_count * sizeof *value);
    for (size_t i = 0; i < value->child_count; i++) {
        value->children[i].path = arena_printf(arena, "%s[%zu]", value->path, i);
        TRY(capture_declared(capture, operand_element(array, i), &value->children[i]));
    }
    return NULL;
}

static struct error *capture_struct(const struct capture *capture, struct operand whole,
                                    struct value *value)
{
    struct arena *arena = arena_of(capture);
    struct member *members;
    TRY(type_named_members(whole.type, arena, &members, &value->child_count));
    value->kind = VALUE_STRUCT;
    value->children = arena_alloc(arena, value->child_count * sizeof *value);
    for (size_t i = 0; i < value->child_count; i++) {
        struct value *child = &value->children[i];
        child->name = members[i].name;
        child->path = arena_printf(arena, "%s.%s", value->path, child->name);
        TRY(capture_declared(capture, operand_member(whole, &members[i]), child));
    }
    return NULL;
}

static void name_enumerators(const struct capture *capture, const struct type *type,
                             struct value *value)
{
    value->enumerator_count = type->enumerator_count;
    value->enumerators =
        arena_alloc(arena_of(capture), type->enumerator_count * sizeof *value->enumerators);
    for (size_t i = 0; i < type->enumerator_count; i++)
        value->enumerators[i] = (struct named_number){
            type->enumerators[i].name,
            extend_bits(type->enumerators[i].number, 8 * (unsigned)type->size, false)};
}

static struct error *count_value(const struct capture *capture)
{
    if (++*capture->value_count <= CAPTURE_MOST_VALUES)
        return NULL;
    return error_hint(error_create(ERROR_FAILED, "this probe would read more than %d values",
                                   CAPTURE_MOST_VALUES),
                      "each member and element counts; name the members that you need");
}

static struct error *capture_declared(const struct capture *capture, struct operand operand,
                                      struct value *value)
{
    struct type *type = operand.type;
    value->type_name = type->name;
    TRY(count_value(capture));
    TRY(type_complete(type));
    switch (type->kind) {
    case TYPE_STRUCT:
        return capture_struct(capture, operand, value);
    case TYPE_ARRAY:
        return capture_array(capture, operand, value);
    case TYPE_POINTER:
    case TYPE_REFERENCE:
        if (type->kind == TYPE_POINTER && type->target->is_plain_char)
            capture_pointed_string(capture, operand, value);
        else
            capture_number(capture, operand, VALUE_HEX, value);
        break;
    case TYPE_ENUM:
    case TYPE_INTEGER:
        name_enumerators(capture, type, value);
        capture_number(capture, operand, type->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED, value);
        break;
    case TYPE_BOOL:
        capture_number(capture, operand, VALUE_BOOL, value);
        break;
    default:
        if (type->kind == TYPE_FLOAT &&
            (type->size == sizeof(float) || type->size == sizeof(double)))
            capture_number(capture, operand, VALUE_FLOAT, value);
        else
            capture_unsupported(capture, value);
    }
    return NULL;
}

static struct error *refuse_cast(struct operand operand, struct cast cast, const char *needs)
{
    return error_hint(error_at(ERROR_FAILED, cast.span,
                               "a value of type '%s' cannot be read as %.*s", operand.type->name,
                               SPAN_TEXT(cast.span)),
                      ":%.*s needs %s; leave it out to see the value as it is declared",
                      SPAN_TEXT(cast.span), needs);
}

static struct error *capture_as_string(const struct capture *capture, struct operand operand,
                                       struct cast cast, struct value *value)
{
    struct type *type = operand.type;
    if (type->kind == TYPE_ARRAY) {
        TRY(type_complete(type));
        if (!capture_text_array(capture, operand, value))
            return refuse_cast(operand, cast, "an array that is in memory");
    } else if (type->kind == TYPE_POINTER || (type->kind == TYPE_INTEGER && type->size == 8)) {
        capture_pointed_string(capture, operand, value);
    } else {
        return refuse_cast(operand, cast, "a pointer or an array");
    }
    if (cast.kind == CAST_USER_STRING)
        value->string_space = SPACE_USER;
    return NULL;
}

/* Converts as a C cast does, so a wider type never reads the neighbouring bytes. */
static struct error *capture_as_integer(const struct capture *capture, struct operand operand,
                                        struct cast cast, struct value *value)
{
    static const enum value_kind kinds[] = {[CAST_UNSIGNED] = VALUE_UNSIGNED,
                                            [CAST_SIGNED] = VALUE_SIGNED,
                                            [CAST_HEX] = VALUE_HEX,
                                            [CAST_CHAR] = VALUE_CHAR};
    if (!type_is_integral(operand.type) && operand.type->kind != TYPE_POINTER)
        return refuse_cast(operand, cast, "an integer or a pointer");
    capture_number(capture, operand, kinds[cast.kind], value);
    if (cast.size > value->size)
        value->fetch = operand_number(arena_of(capture), operand);
    if (cast.size) {
        value->size = cast.size;
        value->fetch_high = NULL;
    }
    return NULL;
}

static struct error *capture_cast(const struct capture *capture, struct operand operand,
                                  struct cast cast, struct value *value)
{
    TRY(count_value(capture));
    value->type_name = operand.type->name;
    if (cast.kind == CAST_STRING || cast.kind == CAST_USER_STRING)
        return capture_as_string(capture, operand, cast, value);
    return capture_as_integer(capture, operand, cast, value);
}

struct error *capture_value(const struct capture *capture, struct operand operand, struct cast cast,
                            struct value *value)
{
    struct error *error = cast.kind == CAST_NONE ? capture_declared(capture, operand, value)
                                                 : capture_cast(capture, operand, cast, value);
    return error && !error->span.text ? error_underline(error, capture->span) : error;
}

#include "resolve/capture.h"

#include "image/die.h"
#include "resolve/capture_shapes.h"
#include "resolve/capture_styles.h"
#include "resolve/capture_text.h"
#include "resolve/conversion.h"
#include "resolve/member.h"
#include "resolve/sequence.h"

static struct arena *arena_of(const struct capture *capture)
{
    return evaluation_arena(capture->evaluation);
}

static unsigned long_double_bits(const struct capture *capture)
{
    return capture->evaluation->scope->frame.image->arch->long_double_bits;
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
    /* The rest of an x87 number is padding, which a location may leave out. */
    unsigned bits = operand.type->is_long_double ? long_double_bits(capture) : 128;
    value->is_quad = kind == VALUE_FLOAT && bits == 128;
    value->fetch_high = place_read(arena, place_advance(operand.place, 64), bits - 64);
    if (value->fetch_high->op == FETCH_UNAVAILABLE)
        value->fetch = value->fetch_high;
}

void capture_unavailable(struct arena *arena, enum value_status status, struct value *value)
{
    *value = (struct value){.kind = VALUE_HEX,
                            .name = value->name,
                            .path = value->path,
                            .type_name = value->type_name,
                            .argument = value->argument,
                            .fetch = fetch_unavailable(arena, status)};
}

static void add_elements(struct arena *arena, size_t count, struct value *array)
{
    array->kind = VALUE_ARRAY;
    array->child_count = count;
    array->children = arena_alloc(arena, count * sizeof *array);
    for (size_t i = 0; i < count; i++)
        array->children[i].path = arena_printf(arena, "%s[%zu]", array->path, i);
}

static struct error *capture_array(const struct capture *capture, struct operand array,
                                   struct value *value)
{
    uint64_t count = array.type->element_count;
    add_elements(arena_of(capture), SMALLER(count, (uint64_t)CAPTURE_MOST_ELEMENTS), value);
    value->truncated = count != value->child_count || count == 0;
    for (size_t i = 0; i < value->child_count; i++)
        TRY(capture_part(capture, operand_element(array, i), &value->children[i]));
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
        TRY(capture_part(capture, member_operand(capture->evaluation, whole, &members[i]), child));
    }
    return NULL;
}

/* Each enumerator is one bit, or none. So are those of an enum that just counts 0, 1, 2. */
static bool are_flags(const struct value *value)
{
    uint64_t all = 0;
    bool has_zero = false;
    for (size_t i = 0; i < value->enumerator_count; i++) {
        uint64_t number = value->enumerators[i].number;
        if (number & (number - 1))
            return false;
        all |= number;
        has_zero |= number == 0;
    }
    return all > (has_zero ? 3 : 2);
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
    value->has_flags = are_flags(value);
}

static enum value_kind integer_kind(struct operand operand)
{
    if (operand.in_hex)
        return VALUE_HEX;
    return operand.type->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
}

static struct error *count_value(const struct capture *capture)
{
    if (++capture->tally->values <= CAPTURE_MOST_VALUES)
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
    if (((type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) && type->target->is_plain_char) ||
        operand_length(operand)) {
        capture_declared_text(capture, operand, value);
        return NULL;
    }
    switch (type->kind) {
    case TYPE_STRUCT:
        if (type->sequence.kind != SEQUENCE_NONE)
            return capture_sequence(capture, operand, value);
        return type->variants ? capture_variants(capture, operand, value)
                              : capture_struct(capture, operand, value);
    case TYPE_ARRAY:
        return capture_array(capture, operand, value);
    case TYPE_POINTER:
    case TYPE_REFERENCE:
        capture_number(capture, operand, VALUE_HEX, value);
        break;
    case TYPE_ENUM:
    case TYPE_INTEGER:
        name_enumerators(capture, type, value);
        capture_number(capture, operand, integer_kind(operand), value);
        break;
    case TYPE_BOOL:
        capture_number(capture, operand, VALUE_BOOL, value);
        break;
    default:
        if (type->kind == TYPE_FLOAT &&
            ((type->is_long_double && long_double_bits(capture)) || type->size == sizeof(float) ||
             type->size == sizeof(double)))
            capture_number(capture, operand, VALUE_FLOAT, value);
        else
            capture_unavailable(arena_of(capture), STATUS_UNSUPPORTED_TYPE, value);
    }
    return NULL;
}

/* A reference stays an address, since structs can refer to each other, unless it is to text. */
struct error *capture_part(const struct capture *capture, struct operand operand,
                           struct value *value)
{
    struct capture inner = *capture;
    if (++inner.depth > DIE_DEEPEST_NESTING)
        return error_hint(error_create(ERROR_FAILED, "%s contains itself, or is nested too deeply",
                                       operand.type->name),
                          "its debug information may be damaged; name the members that you need");
    struct operand referent = operand_referent(capture->evaluation, operand);
    if (operand.type->kind == TYPE_REFERENCE && operand_is_sequence(referent) &&
        referent.type->sequence.kind != SEQUENCE_LIST)
        operand = referent;
    /* A class may be defined only in the library that it is from. */
    if (operand.type->language != LANGUAGE_CXX || type_is_complete(operand.type))
        return capture_declared(&inner, operand, value);
    value->type_name = operand.type->name;
    capture_unavailable(arena_of(capture), STATUS_INCOMPLETE_TYPE, value);
    return NULL;
}

static struct error *capture_cast(const struct capture *capture, struct operand operand,
                                  const struct cast *cast, struct value *value)
{
    if (cast->kind > CAST_CHAR)
        TRY(sequence_to_array(capture->evaluation, &operand));
    if (cast->kind > CAST_PATH)
        return capture_styled(capture, operand, cast, value);
    if (cast->kind > CAST_CHAR)
        return capture_text(capture, operand, cast, value);
    TRY(convert_by_cast(arena_of(capture), cast, &operand));
    name_enumerators(capture, operand.type, value);
    capture_number(capture, operand, cast->kind == CAST_CHAR ? VALUE_CHAR : integer_kind(operand),
                   value);
    return NULL;
}

/* A TYPE without a size takes the declared elements, if it can. Else they are words. */
static struct error *choose_element(struct arena *arena, struct operand array,
                                    const struct cast *cast, struct type **element)
{
    *element = type_integer(arena, cast->size ? cast->size : sizeof(uint64_t), false);
    struct type *declared = array.type->target;
    if (!cast->size && declared &&
        (cast->kind > CAST_CHAR ? declared->kind == TYPE_ARRAY : type_is_integral(declared)))
        *element = declared;
    return type_complete(*element);
}

static struct error *capture_cast_array(const struct capture *capture, struct operand operand,
                                        const struct cast *cast, struct value *value)
{
    struct arena *arena = arena_of(capture);
    struct operand array = {0};
    struct type *element;
    TRY(sequence_to_array(capture->evaluation, &operand));
    TRY(capture_data_place(capture, operand, cast, &array.place));
    TRY(choose_element(arena, operand, cast, &element));
    array.type = type_array_of(arena, element, cast->count, false);
    add_elements(arena, cast->count, value);
    for (size_t i = 0; i < cast->count; i++) {
        value->children[i].type_name = element->name;
        TRY(count_value(capture));
        TRY(capture_cast(capture, operand_within(arena, operand, i, operand_element(array, i)),
                         cast, &value->children[i]));
    }
    return NULL;
}

/* Each copy gets its own places in the record. */
static void capture_as_shown(struct arena *arena, const struct value *shown, struct value *value)
{
    struct value named = *value;
    *value = *shown;
    value->name = named.name;
    value->path = named.path;
    value->argument = named.argument;
    value->children = arena_alloc(arena, shown->child_count * sizeof *value);
    for (size_t i = 0; i < shown->child_count; i++) {
        const char *name = shown->children[i].name;
        value->children[i].name = name;
        value->children[i].path =
            name ? arena_printf(arena, "%s.%s", value->path, name)
                 : arena_printf(arena, "%s[%zu]", value->path, i - shown->has_selector);
        capture_as_shown(arena, &shown->children[i], &value->children[i]);
    }
}

static struct error *capture_whole(const struct capture *capture, struct operand operand,
                                   const struct cast *cast, struct value *value)
{
    if (operand.shown && (cast->kind == CAST_NONE || (cast->kind == CAST_STRING && !cast->length &&
                                                      operand.shown->kind == VALUE_STRING))) {
        capture_as_shown(arena_of(capture), operand.shown, value);
        return count_value(capture);
    }
    if (cast->kind == CAST_NONE)
        return capture_declared(capture, operand, value);
    value->type_name = operand.is_untyped
                           ? arena_printf(arena_of(capture), "%.*s", SPAN_TEXT(cast->span))
                           : operand.type->name;
    TRY(count_value(capture));
    return cast->count ? capture_cast_array(capture, operand, cast, value)
                       : capture_cast(capture, operand, cast, value);
}

static size_t reads_inside(const struct value *value)
{
    size_t reads = 0;
    for (size_t i = 0; i < value->child_count; i++) {
        const struct value *child = &value->children[i];
        reads += reads_inside(child) + (value_is_leaf(child) && !value_is_plain_load(child) &&
                                        child->fetch->op != FETCH_UNAVAILABLE &&
                                        child->fetch->op != FETCH_CONSTANT);
    }
    return reads;
}

struct error *capture_value(const struct capture *capture, struct operand operand,
                            const struct cast *cast, struct value *value)
{
    TRY(capture_whole(capture, operand, cast, value));
    capture->tally->reads += 1 + reads_inside(value);
    if (!capture_tally_is_over(capture->tally))
        return NULL;
    return error_hint(
        error_create(ERROR_FAILED, "this probe would make more than %d separate reads",
                     CAPTURE_MOST_READS),
        "each value counts, and each string and bitfield in a struct; name the members that you need");
}

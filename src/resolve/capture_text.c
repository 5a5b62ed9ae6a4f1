#include "resolve/capture_text.h"

#include "resolve/built_in.h"
#include "resolve/capture_path.h"
#include "resolve/conversion.h"
#include "resolve/evaluate.h"
#include "resolve/resolve.h"

#define NO_BOUND UINT64_MAX

struct text {
    enum value_kind kind;
    struct place place;
    uint64_t bound;              /* it has no more bytes than this */
    const struct fetch *length;  /* nor than this, if it is set */
    enum sequence_kind sequence; /* that it is from, if any */
};

static void capture_comm(struct arena *arena, struct text text, struct value *value)
{
    value->child_count = RECORD_COMM_SIZE / sizeof(uint64_t);
    value->children = arena_alloc(arena, value->child_count * sizeof *value);
    for (size_t i = 0; i < value->child_count; i++)
        value->children[i] =
            (struct value){.kind = VALUE_UNSIGNED,
                           .size = sizeof(uint64_t),
                           .fetch = place_read(arena, place_advance(text.place, 64 * i), 64)};
}

/* Text in registers and constants is read a byte at a time, because each may be missing. */
static void capture_scattered(const struct capture *capture, struct text text, struct value *value)
{
    struct arena *arena = evaluation_arena(capture->evaluation);
    if (text.length) {
        capture_unavailable(arena, STATUS_UNSUPPORTED_LOCATION, value);
        return;
    }
    size_t most = SMALLER(text.bound, (uint64_t)capture->max_string + 1);
    value->kind = text.kind;
    value->string_limit = capture->max_string;
    const struct fetch *start = place_read(arena, text.place, 64);
    if (start->op == FETCH_FACT && text.kind == VALUE_STRING && most == RECORD_COMM_SIZE) {
        capture_comm(arena, text, value);
        return;
    }
    for (bool ended = false; !ended && value->child_count < most;) {
        const struct fetch *byte =
            place_read(arena, place_advance(text.place, 8 * value->child_count), 8);
        value->children = arena_grow(arena, value->children, value->child_count, sizeof *value);
        value->children[value->child_count++] =
            (struct value){.kind = VALUE_UNSIGNED, .size = 1, .fetch = byte};
        ended = byte->op == FETCH_UNAVAILABLE ||
                (text.kind == VALUE_STRING && byte->op == FETCH_CONSTANT && !(uint8_t)byte->number);
    }
}

static void capture_at(const struct capture *capture, struct text text, struct value *value)
{
    struct arena *arena = evaluation_arena(capture->evaluation);
    if (text.length && text.length->op == FETCH_UNAVAILABLE) {
        capture_unavailable(arena, text.length->status, value);
        return;
    }
    if (text.length && text.length->op == FETCH_CONSTANT) {
        text.bound = SMALLER(text.bound, text.length->number);
        text.length = NULL;
    }
    value->string_space = capture->evaluation->space;
    uint64_t extent = text.bound == NO_BOUND || text.bound == 0 ? 1 : text.bound;
    const struct fetch *address = place_address(arena, text.place, extent, &value->string_space);
    if (!address && text.bound) {
        capture_scattered(capture, text, value);
        return;
    }
    value->kind = text.kind;
    value->fetch = address ? address : fetch_constant(arena, 0);
    value->fetch_length = text.length;
    value->may_hold_nuls = text.sequence != SEQUENCE_NONE;
    value->length_was_given = value->may_hold_nuls && text.sequence != SEQUENCE_C_TEXT;
    value->string_limit = capture->max_string;
    /* One byte past the limit tells a cut string from one that just fits. */
    value->string_read_size = (uint32_t)SMALLER(text.bound, (uint64_t)capture->max_string + 1) + 1;
}

/* Text in an array need not end in a NUL. */
static uint64_t bound_of(struct operand operand)
{
    const struct type *type = operand.type;
    bool is_bounded = type->kind == TYPE_STRUCT || (type->kind == TYPE_ARRAY && !type->open_ended);
    return is_bounded ? type->size : NO_BOUND;
}

/* It is shown as an enum is, with the only name that it can have at this site. */
static void capture_site_name(const struct capture *capture, struct operand operand,
                              struct value *value)
{
    value->kind = VALUE_UNSIGNED;
    value->size = sizeof(uint32_t);
    value->fetch = operand.site_name_number;
    value->enumerators = arena_copy(evaluation_arena(capture->evaluation), operand.site_name,
                                    sizeof *operand.site_name);
    value->enumerator_count = 1;
    value->site_names = &capture->evaluation->request->built_ins->names;
}

void capture_declared_text(const struct capture *capture, struct operand operand,
                           struct value *value)
{
    if (operand.site_name) {
        capture_site_name(capture, operand, value);
        return;
    }
    capture_at(
        capture,
        (struct text){.kind = operand.type->target->is_plain_char ? VALUE_STRING : VALUE_BYTES,
                      .place = operand_target(capture->evaluation, operand),
                      .bound = bound_of(operand),
                      .length = operand_length(operand),
                      .sequence = operand.type->sequence.kind},
        value);
}

struct error *capture_data_place(const struct capture *capture, struct operand operand,
                                 const struct cast *cast, struct place *place)
{
    struct type *type = operand.type;
    bool is_plain_string = cast_is_string(cast) || cast->kind == CAST_ARGV;
    TRY(type_complete(type));
    if (operand.is_raw_memory || (type->kind == TYPE_STRUCT && !is_plain_string))
        *place = operand.place;
    else if (type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER ||
             (type->kind == TYPE_INTEGER && type->size == sizeof(uint64_t)))
        *place = operand_target(capture->evaluation, operand);
    else
        return refuse_cast(operand, cast, "a pointer or an array");
    return NULL;
}

static struct error *evaluate_length(const struct evaluation *evaluation, const struct expr *expr,
                                     const struct fetch **length)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct operand operand;
    TRY(evaluate(evaluation, expr, &operand));
    TRY(convert_to_scalar(evaluation, expr, &operand));
    if (!type_is_integral(operand.type))
        return operand_wrong_type(expr, operand, "it cannot be a length");
    *length = operand_number(arena, operand);
    if (operand.type->is_signed)
        *length = fetch_below(arena, *length, UINT64_C(1) << 63, STATUS_NEGATIVE_LENGTH);
    return NULL;
}

static struct error *capture_path_text(const struct capture *capture, struct operand operand,
                                       const struct cast *cast, struct value *value)
{
    const struct fetch *address = NULL;
    TRY(capture_path(capture->evaluation, operand, cast, &address));
    struct place place =
        place_in_memory(evaluation_arena(capture->evaluation), address, SPACE_BY_ADDRESS);
    capture_at(capture, (struct text){.kind = VALUE_STRING, .place = place, .bound = NO_BOUND},
               value);
    return NULL;
}

struct error *capture_text(const struct capture *capture, struct operand operand,
                           const struct cast *cast, struct value *value)
{
    if (cast->kind == CAST_PATH)
        return capture_path_text(capture, operand, cast, value);
    struct text text = {.kind = cast->kind == CAST_BYTES ? VALUE_BYTES : VALUE_STRING,
                        .length = operand_length(operand),
                        .sequence = operand.type->sequence.kind};
    TRY(capture_data_place(capture, operand, cast, &text.place));
    text.bound = text.kind == VALUE_BYTES && cast->length ? NO_BOUND : bound_of(operand);
    if (cast->length)
        TRY(evaluate_length(capture->evaluation, cast->length, &text.length));
    else if (text.kind == VALUE_BYTES && text.bound == NO_BOUND && !text.length)
        return error_hint(error_at(ERROR_FAILED, cast->span, "the number of bytes is not known"),
                          "give a length, as in bytes(16) or bytes(count)");
    if (cast->length && text.sequence != SEQUENCE_NONE) {
        struct arena *arena = evaluation_arena(capture->evaluation);
        const struct fetch *own = operand_length(operand);
        text.length = fetch_select(
            arena, fetch_binary(arena, FETCH_LESS_UNSIGNED, own, text.length), own, text.length);
    }
    capture_at(capture, text, value);
    value->length_was_given |= cast->length != NULL;
    if (cast->kind == CAST_USER_STRING)
        value->string_space = SPACE_USER;
    return NULL;
}

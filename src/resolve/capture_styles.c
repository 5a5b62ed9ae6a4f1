#include "resolve/capture_styles.h"

#include <netinet/in.h>
#include <sys/un.h>

#include "bpf/texts.h"
#include "resolve/built_in.h"
#include "resolve/capture_text.h"
#include "resolve/conversion.h"

enum {
    ARGV_ROOM = 2048 /* for words to start in, and as much again for the last */
};

static struct error *capture_ip(const struct capture *capture, struct operand operand,
                                const struct cast *cast, struct value *value)
{
    struct arena *arena = evaluation_arena(capture->evaluation);
    struct type *type = operand.type;
    struct place place = operand.place;
    TRY(type_complete(type));
    bool is_word = type_is_integral(type) && type->size == sizeof(uint64_t);
    if (type->kind == TYPE_POINTER ||
        (is_word && cast->kind == CAST_IPV6 && !operand.is_raw_memory))
        place = operand_target(capture->evaluation, operand);
    else if (operand.bit_size || (type->size != cast->size && !is_word &&
                                  !(type->kind == TYPE_ARRAY && type->size > cast->size)))
        return refuse_cast(operand, cast,
                           cast->kind == CAST_IPV4 ? "4 bytes, or a pointer to them"
                                                   : "16 bytes, or a pointer to them");
    value->kind = VALUE_HEX;
    value->style = STYLE_IP;
    value->size = cast->size;
    value->fetch = place_read(arena, place, SMALLER(8 * cast->size, 64U));
    if (cast->kind == CAST_IPV6)
        value->fetch_high = place_read(arena, place_advance(place, 64), 64);
    if (value->fetch_high && value->fetch_high->op == FETCH_UNAVAILABLE)
        value->fetch = value->fetch_high;
    return NULL;
}

static struct error *capture_bytes(const struct capture *capture, struct operand operand,
                                   const struct cast *cast, uint32_t size, struct value *value)
{
    struct arena *arena = evaluation_arena(capture->evaluation);
    struct place place;
    TRY(capture_data_place(capture, operand, cast, &place));
    value->kind = VALUE_BYTES;
    value->fetch = place_address(arena, place, 1, &value->string_space);
    if (!value->fetch)
        value->fetch = fetch_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    value->string_limit = size;
    value->string_read_size = size + 1;
    return NULL;
}

/* The name's first byte is a NUL if it is in the abstract namespace. */
static const struct fetch *local_length(struct arena *arena, const struct value *value)
{
    size_t skipped = offsetof(struct sockaddr_un, sun_path) + 1;
    const struct fetch *length = fetch_call(
        arena,
        (struct fetch){.routine = ROUTINE_TEXT_LENGTH,
                       .space = value->string_space,
                       .left = fetch_with_constant(arena, FETCH_ADD, value->fetch, skipped),
                       .right = fetch_constant(arena, sizeof(struct sockaddr_un) - skipped)});
    return fetch_with_constant(arena, FETCH_ADD, length, skipped);
}

/* Only what the family has is read: the struct may be short, and its padding must not split a key.
 */
static struct error *capture_sockaddr(const struct capture *capture, struct operand operand,
                                      const struct cast *cast, struct value *value)
{
    struct arena *arena = evaluation_arena(capture->evaluation);
    TRY(capture_bytes(capture, operand, cast, sizeof(struct sockaddr_un), value));
    const struct fetch_case lengths[] = {
        {AF_INET, fetch_constant(arena, offsetof(struct sockaddr_in, sin_zero))},
        {AF_INET6, fetch_constant(arena, offsetof(struct sockaddr_in6, sin6_scope_id))},
        {AF_UNIX, local_length(arena, value)},
    };
    value->style = STYLE_SOCKADDR;
    value->fetch_length = fetch_switch(
        arena, fetch_load(arena, value->fetch, sizeof(sa_family_t), value->string_space), lengths,
        ARRAY_LENGTH(lengths), fetch_constant(arena, sizeof(sa_family_t)));
    return NULL;
}

static struct error *capture_symbol(const struct capture *capture, struct operand operand,
                                    const struct cast *cast, struct value *value)
{
    struct arena *arena = evaluation_arena(capture->evaluation);
    if (operand.type->kind != TYPE_POINTER &&
        !(type_is_integral(operand.type) && operand.type->size == sizeof(uint64_t)))
        return refuse_cast(operand, cast, "a pointer, or an address in 64 bits");
    value->kind = VALUE_HEX;
    value->style = STYLE_SYMBOL;
    value->size = sizeof(uint64_t);
    value->fetch = fetch_call(arena, (struct fetch){.routine = ROUTINE_SYMBOL,
                                                    .left = operand_number(arena, operand),
                                                    .right = built_in_pid(capture->evaluation)});
    return NULL;
}

struct error *capture_styled(const struct capture *capture, struct operand operand,
                             const struct cast *cast, struct value *value)
{
    switch (cast->kind) {
    case CAST_SOCKADDR:
        return capture_sockaddr(capture, operand, cast, value);
    case CAST_ARGV:
        value->style = STYLE_ARGV;
        return capture_bytes(capture, operand, cast,
                             2 * LARGER(capture->max_string, (uint32_t)ARGV_ROOM), value);
    case CAST_SYMBOL:
        return capture_symbol(capture, operand, cast, value);
    default:
        return capture_ip(capture, operand, cast, value);
    }
}

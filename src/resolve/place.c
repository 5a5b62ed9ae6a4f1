#include "resolve/place.h"

struct deferred_place {
    struct place (*compute)(void *context); /* NULL once `result` is known */
    void *context;
    struct place result;
};

struct place place_deferred(struct arena *arena, struct place (*compute)(void *context),
                            void *context)
{
    struct deferred_place deferred = {.compute = compute, .context = context};
    return (struct place){.deferred = arena_copy(arena, &deferred, sizeof deferred)};
}

static struct place settle(struct place place)
{
    struct deferred_place *deferred = place.deferred;
    if (!deferred)
        return place;
    if (deferred->compute) {
        deferred->result = settle(deferred->compute(deferred->context));
        deferred->compute = NULL;
    }
    return place_advance(deferred->result, place.bit_offset);
}

void place_append(struct place *place, struct arena *arena, struct piece piece)
{
    struct piece *pieces = arena_grow(arena, (void *)place->pieces, place->count, sizeof piece);
    pieces[place->count++] = piece;
    place->pieces = pieces;
}

static struct place whole(struct arena *arena, struct piece piece)
{
    piece.bit_size = PIECE_ALL_BITS;
    return (struct place){.pieces = arena_copy(arena, &piece, sizeof piece), .count = 1};
}

struct place place_in_memory(struct arena *arena, const struct fetch *address,
                             enum address_space space)
{
    space = address->is_from_task ? SPACE_BY_ADDRESS : space;
    return whole(arena, (struct piece){.in_memory = true, .fetch = address, .space = space});
}

struct place place_of_sized_array(struct arena *arena, const struct fetch *address,
                                  const struct fetch *length, enum address_space space)
{
    return whole(arena, (struct piece){
                            .in_memory = true, .fetch = address, .space = space, .length = length});
}

struct place place_of_value(struct arena *arena, const struct fetch *value)
{
    return whole(arena, (struct piece){.fetch = value});
}

struct place place_of_bytes(struct arena *arena, struct bytes bytes)
{
    struct place place = {0};
    struct reader reader = {.bytes = bytes};
    while (reader.position < bytes.size) {
        size_t size = SMALLER(bytes.size - reader.position, sizeof(uint64_t));
        place_append(&place, arena,
                     (struct piece){.fetch = fetch_constant(arena, reader_number(&reader, size)),
                                    .bit_size = 8 * size});
    }
    return place;
}

struct place place_unavailable(struct arena *arena, enum value_status status)
{
    return place_of_value(arena, fetch_unavailable(arena, status));
}

/* What a removed pointer pointed to was passed by value, and says nothing about the return. */
struct place place_at_entry(struct arena *arena, struct place place)
{
    place = settle(place);
    struct place kept = {.bit_offset = place.bit_offset};
    for (size_t i = 0; i < place.count; i++) {
        struct piece piece = place.pieces[i];
        piece.is_from_entry = true;
        piece.target = NULL;
        piece.length = NULL;
        piece.guard = piece.guard ? fetch_at_entry(arena, piece.guard) : NULL;
        place_append(&kept, arena, piece);
    }
    return kept;
}

static const struct fetch *guarded(struct arena *arena, const struct piece *piece,
                                   const struct fetch *fetch)
{
    return piece->guard ? fetch_select(arena, piece->guard, fetch,
                                       fetch_unavailable(arena, STATUS_OTHER_VARIANT))
                        : fetch;
}

struct place place_only_if(struct arena *arena, struct place place, const struct fetch *is_held)
{
    place = settle(place);
    struct place result = {.bit_offset = place.bit_offset};
    for (size_t i = 0; i < place.count; i++) {
        struct piece piece = place.pieces[i];
        /* `is_held` was read through any guard that it had. */
        piece.guard = is_held;
        piece.target = NULL;
        place_append(&result, arena, piece);
    }
    return result;
}

struct place place_advance(struct place place, uint64_t bits)
{
    place.bit_offset += bits;
    return place;
}

/* The piece that the place starts in, and how far into it. NULL past the last. */
static const struct piece *first_piece(struct place place, uint64_t *offset)
{
    place = settle(place);
    *offset = place.bit_offset;
    for (size_t i = 0; i < place.count; i++) {
        if (*offset < place.pieces[i].bit_size)
            return &place.pieces[i];
        *offset -= place.pieces[i].bit_size;
    }
    return NULL;
}

void place_append_window(struct place *place, struct arena *arena, struct place source,
                         uint64_t bits)
{
    while (bits) {
        uint64_t offset;
        const struct piece *found = first_piece(source, &offset);
        struct piece piece = {.fetch = fetch_unavailable(arena, STATUS_OPTIMIZED_OUT),
                              .bit_size = bits};
        if (!found && bits == PIECE_ALL_BITS)
            return;
        if (found) {
            piece = *found;
            piece.bit_offset += offset;
            piece.bit_size =
                found->bit_size == PIECE_ALL_BITS ? bits : SMALLER(bits, found->bit_size - offset);
        }
        place_append(place, arena, piece);
        source = place_advance(source, piece.bit_size);
        if (bits != PIECE_ALL_BITS || piece.bit_size == bits)
            bits -= piece.bit_size;
    }
}

static const struct fetch *in_its_time(struct arena *arena, const struct piece *piece,
                                       const struct fetch *fetch)
{
    return piece->is_from_entry ? fetch_at_entry(arena, fetch) : fetch;
}

/* Reads as many of `*bits` as one fetch can take from `piece`, and says how many that was. */
static const struct fetch *read_piece(struct arena *arena, const struct piece *piece,
                                      uint64_t offset, unsigned *bits)
{
    *bits = (unsigned)SMALLER(*bits, piece->bit_size - offset);
    offset += piece->bit_offset;
    if (piece->fetch->op == FETCH_UNAVAILABLE)
        return piece->fetch;
    if (piece->is_unwritten)
        return fetch_unavailable(arena, STATUS_NOT_STORED_YET);
    if (!piece->in_memory) {
        if (offset + *bits > 64)
            return fetch_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
        return fetch_with_constant(arena, FETCH_SHIFT_RIGHT,
                                   in_its_time(arena, piece, piece->fetch), offset);
    }
    unsigned skipped = offset % 8;
    *bits = SMALLER(*bits, 64 - skipped);
    const struct fetch *address = fetch_with_constant(arena, FETCH_ADD, piece->fetch, offset / 8);
    const struct fetch *bytes = fetch_load(arena, address, (skipped + *bits + 7) / 8, piece->space);
    return fetch_with_constant(arena, FETCH_SHIFT_RIGHT, in_its_time(arena, piece, bytes), skipped);
}

const struct fetch *place_read(struct arena *arena, struct place place, unsigned bits)
{
    uint64_t offset;
    const struct piece *piece = first_piece(place, &offset);
    if (!piece)
        return fetch_unavailable(arena, STATUS_OPTIMIZED_OUT);
    unsigned low_bits = bits;
    const struct fetch *low = read_piece(arena, piece, offset, &low_bits);
    low = low->op == FETCH_UNAVAILABLE ? low : guarded(arena, piece, low);
    if (low_bits == bits)
        return low;
    const struct fetch *high = place_read(arena, place_advance(place, low_bits), bits - low_bits);
    return fetch_binary(arena, FETCH_OR, fetch_extend(arena, low, low_bits, false),
                        fetch_with_constant(arena, FETCH_SHIFT_LEFT, high, low_bits));
}

const struct fetch *place_address(struct arena *arena, struct place place, uint64_t size,
                                  enum address_space *space)
{
    uint64_t offset;
    const struct piece *piece = first_piece(place, &offset);
    if (!piece)
        return fetch_unavailable(arena, STATUS_OPTIMIZED_OUT);
    if (size > (piece->bit_size - offset) / 8)
        return NULL;
    if (piece->fetch->op == FETCH_UNAVAILABLE)
        return piece->fetch;
    offset += piece->bit_offset;
    if (!piece->in_memory || piece->is_from_entry || offset % 8)
        return NULL;
    if (piece->is_unwritten && size)
        return fetch_unavailable(arena, STATUS_NOT_STORED_YET);
    *space = piece->space;
    return fetch_with_constant(arena, FETCH_ADD, guarded(arena, piece, piece->fetch), offset / 8);
}

bool place_implicit_target(struct place pointer, struct place *target)
{
    uint64_t offset;
    const struct piece *piece = first_piece(pointer, &offset);
    if (!piece || !piece->target || offset)
        return false;
    *target = *piece->target;
    return true;
}

const struct fetch *place_length(struct place place)
{
    uint64_t offset;
    const struct piece *piece = first_piece(place, &offset);
    return piece && offset == 0 ? piece->length : NULL;
}

bool place_has_status(struct place place, enum value_status status)
{
    place = settle(place);
    for (size_t i = 0; i < place.count; i++) {
        const struct piece *piece = &place.pieces[i];
        if ((piece->is_unwritten ? STATUS_NOT_STORED_YET : piece->fetch->status) == status)
            return true;
    }
    return false;
}

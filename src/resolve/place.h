/* Where a variable's bits are at a site: in memory, or spread over registers and computed
 * numbers. Members and elements are windows into a place. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/reader.h"
#include "plan/fetch.h"

#define PIECE_ALL_BITS UINT64_MAX

struct piece {
    bool in_memory;
    const struct fetch *fetch; /* the address, or else the bits themselves */
    enum address_space space;
    uint64_t bit_size;
    uint64_t bit_offset;        /* into the memory or the number */
    bool is_unwritten;          /* memory that is set aside, but holds nothing yet */
    bool is_from_entry;         /* at a return: it is read at the entry, and has no address */
    const struct place *target; /* of a pointer that the compiler removed */
    const struct fetch *length; /* in bytes, of an array whose size only a hit can tell */
    const struct fetch *guard; /* if set, it is part of a variant that is held when this is not 0 */
};

/* Only the functions below look inside. */
struct place {
    const struct piece *pieces;
    size_t count;
    uint64_t bit_offset;
    struct deferred_place *deferred;
};

struct place place_in_memory(struct arena *arena, const struct fetch *address,
                             enum address_space space);
struct place place_of_sized_array(struct arena *arena, const struct fetch *address,
                                  const struct fetch *length, enum address_space space);
struct place place_of_value(struct arena *arena, const struct fetch *value);
struct place place_of_bytes(struct arena *arena, struct bytes bytes);
struct place place_unavailable(struct arena *arena, enum value_status status);
/* Calls `compute` once, if the place is ever looked at. Most variables in a scope never are. */
struct place place_deferred(struct arena *arena, struct place (*compute)(void *context),
                            void *context);
/* Only for a place that was started empty and built by this function. */
void place_append(struct place *place, struct arena *arena, struct piece piece);
/* Appends the first `bits` bits of `source`, or all with PIECE_ALL_BITS. */
void place_append_window(struct place *place, struct arena *arena, struct place source,
                         uint64_t bits);
/* What `place` held at a call's entry, for its return. */
struct place place_at_entry(struct arena *arena, struct place place);
/* At a hit where `is_held` is 0, it belongs to another variant, and is not read. */
struct place place_only_if(struct arena *arena, struct place place, const struct fetch *is_held);
struct place place_advance(struct place place, uint64_t bits);

/* The first `bits` bits, 64 at most. The result's higher bits are junk. */
const struct fetch *place_read(struct arena *arena, struct place place, unsigned bits);

/* The address of `size` bytes that lie together in memory, or why that memory is unavailable.
 * NULL if they are somewhere else. A `size` of 0 asks for the address alone, which even memory
 * that is not written yet has. */
const struct fetch *place_address(struct arena *arena, struct place place, uint64_t size,
                                  enum address_space *space);

/* A pointer that the compiler removed has no value, but what it pointed to may. */
bool place_implicit_target(struct place pointer, struct place *target);

/* What place_of_sized_array was given; NULL for any other place. */
const struct fetch *place_length(struct place place);

bool place_has_status(struct place place, enum value_status status);

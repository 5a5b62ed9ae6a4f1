/* Parameter passing in AAPCS64. Where the types say too little, the answer is "unknown" for that
 * parameter and for all that follow it. */
#include "arch/arm64.h"

#include "base/attributes.h"

enum {
    WORD = 8,
    PAIR = 2 * WORD,
    MOST_FLOAT_MEMBERS = 4
};

struct allocation {
    unsigned integers;
    unsigned floats;
    uint64_t stack;
};

/* How many float registers the type fills: it is a float, or up to four of one kind without
 * padding. Otherwise 0. The members of a union lie on top of each other. */
static unsigned float_members(const struct abi_type *type)
{
    unsigned size = type->scalar_count ? type->scalars[0].size : 0;
    if (size == 0 || type->size % size || type->size / size > MOST_FLOAT_MEMBERS)
        return 0;
    unsigned count = (unsigned)(type->size / size);
    unsigned filled = 0;
    for (size_t i = 0; i < type->scalar_count; i++) {
        const struct abi_scalar *scalar = &type->scalars[i];
        if (scalar->class == ABI_INTEGER || scalar->size != size || scalar->offset % size ||
            scalar->offset >= type->size)
            return 0;
        filled |= 1U << scalar->offset / size;
    }
    return filled == (1U << count) - 1 ? count : 0;
}

/* Moves `*position` to a multiple of `step` for a type that is aligned to 16. For a struct, what
 * counts is its members' alignment, which DWARF does not tell from its own or from packing. */
static bool align(const struct abi_type *type, uint64_t *position, unsigned step)
{
    if (type->alignment <= WORD || *position % step == 0)
        return true;
    *position = ROUND_UP(*position, step);
    return !type->is_aggregate;
}

static bool take_stack(const struct abi_type *type, struct allocation *taken, struct abi_slot *slot)
{
    if (type->alignment > PAIR || !align(type, &taken->stack, PAIR))
        return false;
    *slot = (struct abi_slot){.kind = ABI_SLOT_STACK, .stack_offset = taken->stack};
    taken->stack += ROUND_UP(type->size, WORD);
    return true;
}

/* A value takes registers for all of itself. If it finds too few, no later value gets the rest. */
static bool take_registers(unsigned first, uint64_t next, unsigned count, unsigned *taken,
                           struct abi_slot *slot)
{
    *taken = (unsigned)SMALLER(next + count, (uint64_t)ARM64_ARGUMENT_REGISTERS);
    if (next + count > ARM64_ARGUMENT_REGISTERS)
        return false;
    *slot = (struct abi_slot){.kind = ABI_SLOT_REGISTERS, .register_count = count};
    for (unsigned i = 0; i < slot->register_count; i++)
        slot->registers[i] = first + (unsigned)next + i;
    return true;
}

static bool place(const struct abi_type *type, struct allocation *taken, struct abi_slot *slot)
{
    static const struct abi_type pointer = {.known = true, .size = WORD, .alignment = WORD};
    if (!type->known)
        return false;
    unsigned floats = float_members(type);
    if (floats)
        return take_registers(ARM64_V0, taken->floats, floats, &taken->floats, slot) ||
               take_stack(type, taken, slot);
    if (type->size > PAIR) {
        slot->by_reference = place(&pointer, taken, slot);
        return slot->by_reference;
    }
    uint64_t next = taken->integers;
    return align(type, &next, 2) &&
           (take_registers(ARM64_X0, next, (unsigned)ROUND_UP(type->size, WORD) / WORD,
                           &taken->integers, slot) ||
            take_stack(type, taken, slot));
}

void arm64_place_parameters(const struct abi_type *result, const struct abi_type *parameters,
                            size_t count, struct abi_slot *slots)
{
    /* The address for a result in memory comes in x8, so it displaces no parameter. */
    (void)result;
    struct allocation taken = {0};
    bool known = true;
    for (size_t i = 0; i < count; i++) {
        slots[i] = (struct abi_slot){.kind = ABI_SLOT_UNKNOWN};
        known = known && place(&parameters[i], &taken, &slots[i]);
    }
}

/* A result is where a first parameter of its type would be. x8 does not survive the call. */
struct abi_slot arm64_place_result(const struct abi_type *result)
{
    struct abi_slot slot;
    if (!place(result, &(struct allocation){0}, &slot) || slot.by_reference)
        return (struct abi_slot){.kind = ABI_SLOT_UNKNOWN};
    return slot;
}

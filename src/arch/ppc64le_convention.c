/* Parameter passing in the ELFv2 ABI. Each parameter takes the next words of an area on the stack.
 * The first eight words travel in r3 to r10, and a float leaves its word unused. */
#include "arch/ppc64le.h"

#include "base/attributes.h"

enum {
    WORD = 8,
    LARGEST_RESULT = 2 * WORD,
    FLOAT_REGISTERS = 13,
    MOST_FLOATS = 8,
    MOST_WORDS_JOINED = 32
};

/* A long double is a pair of doubles or a vector, by a compiler option. Compilers have disagreed
 * about C++'s empty classes. */
static bool is_understood(const struct abi_type *type)
{
    for (size_t i = 0; i < type->scalar_count; i++) {
        if (type->scalars[i].class == ABI_LONG_DOUBLE)
            return false;
    }
    return type->known &&
           (type->scalar_count || type->size == 0 || type->size > ABI_LARGEST_IN_REGISTERS);
}

/* The number of floats in a type that is made of up to eight of one size, and no padding. Or 0. */
static unsigned count_floats(const struct abi_type *type)
{
    unsigned size = type->scalar_count ? type->scalars[0].size : 0;
    if (size == 0 || type->size > (uint64_t)MOST_FLOATS * size)
        return 0;
    unsigned filled = 0;
    for (const struct abi_scalar *scalar = type->scalars;
         scalar < type->scalars + type->scalar_count; scalar++) {
        if (scalar->class != ABI_FLOAT || scalar->size != size || scalar->offset >= type->size)
            return 0;
        filled |= 1U << scalar->offset / size;
    }
    unsigned count = (unsigned)type->size / size;
    return filled == (1U << count) - 1 ? count : 0;
}

static uint64_t words_in(const struct abi_type *type)
{
    return ROUND_UP(type->size, WORD) / WORD;
}

static struct abi_slot in_registers(unsigned first, uint64_t count)
{
    struct abi_slot slot = {.kind = ABI_SLOT_REGISTERS, .register_count = (unsigned)count};
    for (unsigned i = 0; i < slot.register_count; i++)
        slot.registers[i] = first + i;
    return slot;
}

struct abi_slot ppc64le_place_result(const struct abi_type *result)
{
    if (!is_understood(result) || (result->size > LARGEST_RESULT && !count_floats(result)))
        return (struct abi_slot){.kind = ABI_SLOT_UNKNOWN};
    return in_registers(count_floats(result) ? PPC64LE_F0 + 1 : PPC64LE_R3, words_in(result));
}

static struct abi_slot in_registers_and_stack(const struct abi_type *type, unsigned word)
{
    unsigned count = PPC64LE_ARGUMENT_REGISTERS - word;
    if (words_in(type) > MOST_WORDS_JOINED)
        return (struct abi_slot){.kind = ABI_SLOT_UNKNOWN};
    struct abi_slot slot = in_registers(PPC64LE_R3 + word, count);
    slot.stack_words = (unsigned)words_in(type) - count;
    slot.stack_offset = arch_ppc64le.stack_arguments_offset;
    return slot;
}

static struct abi_slot place(const struct abi_type *type, uint64_t word, unsigned floats_taken)
{
    if (count_floats(type) && floats_taken < FLOAT_REGISTERS)
        return floats_taken + count_floats(type) <= FLOAT_REGISTERS
                   ? in_registers(PPC64LE_F0 + 1 + floats_taken, words_in(type))
                   : (struct abi_slot){.kind = ABI_SLOT_UNKNOWN};
    if (word + words_in(type) <= PPC64LE_ARGUMENT_REGISTERS)
        return in_registers(PPC64LE_R3 + (unsigned)word, words_in(type));
    if (word < PPC64LE_ARGUMENT_REGISTERS)
        return in_registers_and_stack(type, (unsigned)word);
    return (struct abi_slot){.kind = ABI_SLOT_STACK,
                             .stack_offset = PPC64LE_PARAMETER_AREA + WORD * word};
}

void ppc64le_place_parameters(const struct abi_type *result, const struct abi_type *parameters,
                              size_t count, struct abi_slot *slots)
{
    for (size_t i = 0; i < count; i++)
        slots[i] = (struct abi_slot){.kind = ABI_SLOT_UNKNOWN};
    if (!is_understood(result))
        return;
    /* The address for a result in memory is a hidden first parameter. */
    uint64_t word = ppc64le_place_result(result).kind == ABI_SLOT_UNKNOWN;
    unsigned floats_taken = 0;
    for (size_t i = 0; i < count; i++) {
        const struct abi_type *type = &parameters[i];
        /* Whether a word is skipped for alignment depends on packing, which DWARF leaves out. */
        if (!is_understood(type) || (type->alignment > WORD && word % 2))
            return;
        slots[i] = place(type, word, floats_taken);
        word += words_in(type);
        floats_taken += count_floats(type);
    }
}

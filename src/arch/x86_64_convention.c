/* Parameter passing in the System V x86-64 ABI. Where compilers disagree, or the types say too
 * little, the answer is "unknown" for that parameter and for all that follow it. */
#include "arch/x86_64.h"

#include "base/attributes.h"

enum {
    WORD = 8,
    LARGEST_IN_REGISTERS = 2 * WORD,
    FLOAT_REGISTERS = 8
};

enum passing {
    PASS_UNKNOWN,
    PASS_IN_MEMORY,
    PASS_IN_REGISTERS
};

struct words {
    unsigned count;
    bool is_integer[2];
};

struct allocation {
    unsigned integers;
    unsigned floats;
    uint64_t stack;
};

static bool is_long_double(const struct abi_type *type)
{
    return type->known && !type->is_aggregate && type->scalar_count == 1 &&
           type->scalars[0].class == ABI_LONG_DOUBLE;
}

/* C++ gives it a byte, but it is not passed at all. */
static bool is_empty_class(const struct abi_type *type)
{
    return type->known && type->is_aggregate && type->size == 1 && type->scalar_count == 0;
}

static enum passing classify(const struct abi_type *type, struct words *words)
{
    if (!type->known)
        return PASS_UNKNOWN;
    if (type->size > LARGEST_IN_REGISTERS || is_long_double(type))
        return PASS_IN_MEMORY;

    bool used[2] = {false, false};
    *words = (struct words){.count = (unsigned)ROUND_UP(type->size, WORD) / WORD};
    for (size_t i = 0; i < type->scalar_count; i++) {
        const struct abi_scalar *scalar = &type->scalars[i];
        if (scalar->class == ABI_LONG_DOUBLE || scalar->offset + scalar->size > type->size)
            return PASS_UNKNOWN;
        if (scalar->offset % scalar->size)
            return PASS_IN_MEMORY;
        for (unsigned at = scalar->offset; at < scalar->offset + scalar->size; at += WORD) {
            used[at / WORD] = true;
            words->is_integer[at / WORD] |= scalar->class == ABI_INTEGER;
        }
    }
    for (unsigned i = 0; i < words->count; i++) {
        if (!used[i])
            return PASS_UNKNOWN;
    }
    return PASS_IN_REGISTERS;
}

/* A value takes registers for all of its words or for none. */
static bool take_registers(const struct words *words, struct allocation *taken,
                           struct abi_slot *slot)
{
    struct allocation after = *taken;
    struct abi_slot placed = {.kind = ABI_SLOT_REGISTERS, .register_count = words->count};
    for (unsigned i = 0; i < words->count; i++) {
        if (words->is_integer[i] && after.integers < arch_x86_64.argument_register_count)
            placed.registers[i] = arch_x86_64.argument_registers[after.integers++];
        else if (!words->is_integer[i] && after.floats < FLOAT_REGISTERS)
            placed.registers[i] = X86_64_XMM0 + after.floats++;
        else
            return false;
    }
    *taken = after;
    *slot = placed;
    return true;
}

static bool take_stack(const struct abi_type *type, struct allocation *taken, struct abi_slot *slot)
{
    /* gcc and clang before 18 disagree about __int128 here, and DWARF does not record packing. */
    if (type->alignment > WORD && !is_long_double(type))
        return false;
    uint64_t alignment = LARGER(type->alignment, (uint64_t)WORD);
    *slot = (struct abi_slot){.kind = ABI_SLOT_STACK,
                              .stack_offset = ROUND_UP(taken->stack, alignment)};
    taken->stack = slot->stack_offset + ROUND_UP(type->size, WORD);
    return true;
}

void x86_64_place_parameters(const struct abi_type *result, const struct abi_type *parameters,
                             size_t count, struct abi_slot *slots)
{
    for (size_t i = 0; i < count; i++)
        slots[i] = (struct abi_slot){.kind = ABI_SLOT_UNKNOWN};

    struct words words;
    enum passing returned = classify(result, &words);
    if (returned == PASS_UNKNOWN && !is_empty_class(result))
        return;
    /* The address for a result in memory is a hidden first parameter. */
    struct allocation taken = {.integers = returned == PASS_IN_MEMORY && !is_long_double(result)};

    for (size_t i = 0; i < count; i++) {
        if (is_empty_class(&parameters[i]))
            continue;
        enum passing passing = classify(&parameters[i], &words);
        if (passing == PASS_UNKNOWN)
            return;
        if (passing == PASS_IN_REGISTERS && take_registers(&words, &taken, &slots[i]))
            continue;
        if (!take_stack(&parameters[i], &taken, &slots[i]))
            return;
    }
}

struct abi_slot x86_64_place_result(const struct abi_type *result)
{
    static const unsigned result_registers[] = {X86_64_AX, X86_64_DX};
    struct words words;
    if (classify(result, &words) != PASS_IN_REGISTERS)
        return (struct abi_slot){.kind = ABI_SLOT_UNKNOWN};
    struct abi_slot slot = {.kind = ABI_SLOT_REGISTERS, .register_count = words.count};
    for (unsigned i = 0, integers = 0, floats = 0;
         i < SMALLER(words.count, ARRAY_LENGTH(result_registers)); i++)
        slot.registers[i] =
            words.is_integer[i] ? result_registers[integers++] : X86_64_XMM0 + floats++;
    return slot;
}

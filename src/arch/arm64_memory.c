/* A64's loads and stores. Those at a register plus a constant become moves; of the rest, only the
 * registers that they use and whether they write are kept. */
#include "arch/arm64_word.h"

enum indexing {
    AT_OFFSET,
    AFTER_STEP,  /* [base, #offset]! */
    BEFORE_STEP, /* [base], #offset */
    AT_INDEX,    /* [base, register] */
};

struct access {
    bool is_load;
    unsigned size; /* of each register */
    unsigned count;
    uint8_t values[2]; /* NO_REGISTER for a float register, zero or a prefetch */
    uint8_t base;
    enum indexing indexing;
    int32_t offset;
};

void arm64_store_anywhere(struct instruction *instruction)
{
    instruction->moves[0] = (struct move){MOVE_STORE, NO_REGISTER, NO_REGISTER, 0, 0};
    instruction->writes_memory = true;
}

static bool unfollowed(struct instruction *instruction, bool stores, uint64_t read,
                       uint64_t written)
{
    if (stores)
        arm64_store_anywhere(instruction);
    instruction->consumed_registers |= read;
    instruction->written_registers |= written;
    return true;
}

static bool describe_access(struct access access, struct instruction *instruction)
{
    uint64_t values =
        register_bit(access.values[0]) | (access.count > 1 ? register_bit(access.values[1]) : 0);
    if (!access.is_load)
        instruction->copied_registers = values;
    if (access.indexing == AT_INDEX)
        return unfollowed(instruction, !access.is_load,
                          register_bit(access.base) | (access.is_load ? 0 : values),
                          access.is_load ? values : 0);

    struct move *move = instruction->moves;
    int32_t start = access.indexing == BEFORE_STEP ? 0 : access.offset;
    /* Moves happen one after another, so the load that replaces the base has to be last. */
    bool reverses = access.is_load && access.values[0] == access.base;
    for (unsigned i = 0; i < access.count; i++) {
        unsigned which = reverses ? access.count - 1 - i : i;
        if (!access.is_load || access.values[which] != NO_REGISTER)
            *move++ = (struct move){access.is_load ? MOVE_LOAD : MOVE_STORE, access.values[which],
                                    access.base, (uint8_t)access.size,
                                    start + (int32_t)(which * access.size)};
    }
    instruction->writes_memory = !access.is_load;
    instruction->written_registers = access.is_load ? values : 0;
    if (access.indexing == AT_OFFSET)
        return true;
    *move = (struct move){MOVE_COPY, access.base, access.base, 8, access.offset};
    instruction->written_registers |= register_bit(access.base);
    return !(access.is_load && (values & register_bit(access.base))); /* which is unpredictable */
}

static bool is_float(uint32_t word)
{
    return bit(word, 26);
}

static uint8_t value_in(uint32_t word, enum arm64_field field)
{
    return is_float(word) ? NO_REGISTER : or_zero(word, field);
}

static bool describe_pair(uint32_t word, struct instruction *instruction)
{
    static const enum indexing forms[] = {AT_OFFSET, BEFORE_STEP, AT_OFFSET, AFTER_STEP};
    unsigned width = bits(word, 31, 30);
    bool sets_tag = width == 1 && !is_float(word) && !bit(word, 22); /* stgp */
    unsigned size = 4U << (is_float(word) ? width : width / 2);
    return width != 3 && !sets_tag &&
           describe_access((struct access){bit(word, 22),
                                           size,
                                           2,
                                           {value_in(word, RD), value_in(word, RA)},
                                           or_stack(word, RN),
                                           forms[bits(word, 24, 23)],
                                           signed_bits(word, 21, 15) * (int32_t)size},
                           instruction);
}

/* ldadd to swp, and ldapr. The rest of the group moves 16 or 64 bytes. */
static bool describe_atomic(uint32_t word, struct instruction *instruction)
{
    unsigned operation = bits(word, 15, 12);
    return !is_float(word) && (operation <= 8 || operation == 12) &&
           unfollowed(instruction, operation != 12,
                      register_bit(or_stack(word, RN)) | register_bit(or_zero(word, RM)),
                      register_bit(or_zero(word, RD)));
}

static bool describe_single(uint32_t word, struct instruction *instruction)
{
    static const enum indexing forms[] = {AT_OFFSET, BEFORE_STEP, AT_OFFSET, AFTER_STEP};
    struct access access = {
        .is_load = is_float(word) ? bit(word, 22) : bits(word, 23, 22) != 0,
        .size = is_float(word) && bit(word, 23) ? 16 : 1U << bits(word, 31, 30),
        .count = 1,
        .values = {value_in(word, RD)},
        .base = or_stack(word, RN),
    };
    if (access.size == 8 && bit(word, 23)) /* prfm */
        access.values[0] = NO_REGISTER;
    if (bit(word, 24) && bit(word, 29)) {
        access.offset = (int32_t)(bits(word, 21, 10) * access.size);
    } else if (!bit(word, 21)) {
        access.indexing = forms[bits(word, 11, 10)];
        access.offset = signed_bits(word, 20, 12);
    } else if (bits(word, 11, 10) == 2) {
        access.indexing = AT_INDEX;
        instruction->consumed_registers = register_bit(or_zero(word, RM));
    } else if (bit(word, 10)) { /* ldraa, ldrab */
        return unfollowed(instruction, false, register_bit(access.base),
                          register_bit(or_zero(word, RD)) |
                              (bit(word, 11) ? register_bit(access.base) : 0));
    } else {
        return describe_atomic(word, instruction);
    }
    return describe_access(access, instruction);
}

static uint64_t even_pair(uint32_t word, enum arm64_field field)
{
    return UINT64_C(3) << (or_stack(word, field) & ~1U) & ~register_bit(ARM64_SP);
}

static bool describe_synchronizing(uint32_t word, struct instruction *instruction)
{
    uint64_t base = register_bit(or_stack(word, RN));
    uint64_t values = register_bit(or_zero(word, RD));
    uint64_t status = register_bit(or_zero(word, RM));
    bool is_load = bit(word, 22);
    if (bit(word, 23) && bit(word, 21)) /* cas */
        return unfollowed(instruction, true, base | values | status, status);
    if (bit(word, 23)) /* ldar, stlr */
        return unfollowed(instruction, !is_load, base | (is_load ? 0 : values),
                          is_load ? values : 0);

    instruction->uprobe_hazard = "the kernel cannot probe an exclusive load or store";
    if (bit(word, 21) && !bit(word, 31)) /* casp, which the kernel takes for one */
        return unfollowed(instruction, true, base | even_pair(word, RD) | even_pair(word, RM),
                          even_pair(word, RM));
    values |= bit(word, 21) ? register_bit(or_zero(word, RA)) : 0;
    instruction->reserves = is_load;
    instruction->stores_conditionally = !is_load;
    return unfollowed(instruction, !is_load, base | (is_load ? 0 : values),
                      is_load ? values : status);
}

/* ld1 to st4. */
static bool describe_structures(uint32_t word, struct instruction *instruction)
{
    uint64_t base = register_bit(or_stack(word, RN));
    bool steps = bit(word, 23);
    return !bit(word, 31) &&
           unfollowed(instruction, !bit(word, 22),
                      base | (steps ? register_bit(or_zero(word, RM)) : 0), steps ? base : 0);
}

/* Depending on its version and on the register, the kernel refuses the probe, reads the literal
 * with its own privileges, or runs a copy of the load that reads from beside the copy. */
static bool describe_literal(uint32_t word, struct instruction *instruction)
{
    instruction->uprobe_hazard = "the kernel cannot safely probe a load of a literal";
    bool is_prefetch = bits(word, 31, 30) == 3;
    return unfollowed(instruction, false, 0, is_prefetch ? 0 : register_bit(value_in(word, RD)));
}

bool arm64_describe_memory(uint32_t word, struct instruction *instruction)
{
    switch (bits(word, 29, 28)) {
    case 0:
        return is_float(word) ? describe_structures(word, instruction)
                              : !bit(word, 24) && describe_synchronizing(word, instruction);
    case 1:
        if (!bit(word, 24))
            return describe_literal(word, instruction);
        /* ldapur and stlur. Beside them are memory tags, and copies that take three steps. */
        return (word & 0x04200c00) == 0 && describe_single(word, instruction);
    case 2:
        return describe_pair(word, instruction);
    default:
        return describe_single(word, instruction);
    }
}

/* Which general registers and memory an instruction writes, by its opcode. */
#include "arch/ppc64le_word.h"

#include "base/attributes.h"

enum effect {
    WRITES_RT = 1 << 0,
    WRITES_RA = 1 << 1,
    READS_RT = 1 << 2,
    READS_RA = 1 << 3,
    READS_RB = 1 << 4,
    STORES = 1 << 5,
    UNKNOWN = 1 << 6,

    READS_BOTH = READS_RA | READS_RB,
    ARITHMETIC = WRITES_RT | READS_BOTH,
    LOGICAL = WRITES_RA | READS_RT | READS_RB,
    INDEXED_STORE = STORES | READS_RT | READS_BOTH,
};

#define OPCODES(...)                                                                               \
    (const uint16_t[]){__VA_ARGS__}, sizeof((const uint16_t[]){__VA_ARGS__}) / sizeof(uint16_t)

struct family {
    unsigned effects;
    const uint16_t *opcodes;
    size_t count;
};

/* clang-format off */
static const struct family primary_families[] = {
    /* Traps and comparisons. */
    {READS_RA, OPCODES(2, 3, 10, 11)},
    /* mulli, subfic, addic, and the additions to zero that are no moves. */
    {WRITES_RT | READS_RA, OPCODES(7, 8, 12, 13, 14, 15)},
    /* Rotations, and logic with a constant. */
    {WRITES_RA | READS_RT, OPCODES(20, 21, 23, 24, 25, 26, 27, 28, 29, 30)},
    /* Float loads and arithmetic. */
    {0, OPCODES(57, 59, 63)},
};

static const struct family extended_families[] = {
    /* Adding, subtracting, multiplying and dividing, without and with a check for overflow. */
    {ARITHMETIC, OPCODES(8, 10, 40, 104, 136, 138, 200, 202, 232, 233, 234, 235, 266, 393, 395, 425,
                         427, 457, 459, 489, 491, 520, 522, 552, 616, 648, 650, 712, 714, 744, 745,
                         746, 747, 778, 905, 907, 937, 939, 969, 971, 1001, 1003)},
    /* High products and remainders. */
    {ARITHMETIC, OPCODES(9, 11, 73, 75, 265, 267, 777, 779)},
    /* Indexed loads, plain, byte-reversed and reserving; then those that update. */
    {ARITHMETIC, OPCODES(21, 23, 87, 279, 341, 343, 532, 534, 790, 20, 52, 84, 116)},
    {ARITHMETIC | WRITES_RA, OPCODES(53, 55, 119, 311, 373, 375)},
    /* Moves from special registers, setb, setbc and darn. */
    {WRITES_RT, OPCODES(19, 83, 339, 371, 128, 384, 416, 448, 480, 755)},
    /* Logic, shifts, extensions, and counting or permuting bits. */
    {LOGICAL, OPCODES(28, 60, 124, 284, 316, 412, 444, 476, 24, 27, 536, 539, 792, 794, 824, 826,
                      827, 890, 891, 922, 954, 986, 26, 58, 122, 154, 186, 252, 378, 506, 508, 538,
                      570)},
    /* Moves from vector registers, and float loads that update. */
    {WRITES_RA, OPCODES(51, 115, 307)},
    {WRITES_RA | READS_BOTH, OPCODES(567, 631)},
    /* Indexed stores, plain, byte-reversed and conditional; then those that update. */
    {INDEXED_STORE, OPCODES(149, 151, 215, 407, 660, 662, 918, 150, 182, 214, 694, 726)},
    {INDEXED_STORE | WRITES_RA, OPCODES(181, 183, 247, 439, 695, 759)},
    /* Float and vector stores, and dcbz. */
    {STORES | READS_BOTH, OPCODES(663, 727, 983, 135, 167, 199, 231, 487, 140, 396, 397, 429, 652,
                                  716, 908, 909, 940, 941, 972, 1004, 1014)},
    /* Float and vector loads, moves to vector registers, comparisons and traps. */
    {READS_BOTH, OPCODES(535, 599, 855, 887, 6, 7, 38, 39, 71, 103, 359, 12, 76, 268, 269, 301, 332,
                         364, 524, 588, 780, 781, 812, 813, 844, 876, 179, 211, 243, 403, 435, 0,
                         32, 192, 224, 4, 68)},
    /* Moves to special registers. */
    {READS_RT, OPCODES(144, 146, 178, 467)},
    /* Barriers, cache hints and mcrxrx. */
    {0, OPCODES(598, 854, 54, 86, 246, 278, 982, 576)},
};

/* Moving a field of the condition register, logic on its bits, and isync. */
static const struct family control_families[] = {
    {0, OPCODES(0, 33, 129, 193, 225, 257, 289, 417, 449, 150)},
};
/* clang-format on */

static unsigned look_up(const struct family *families, size_t count, unsigned opcode)
{
    for (const struct family *family = families; family < families + count; family++) {
        for (size_t i = 0; i < family->count; i++) {
            if (family->opcodes[i] == opcode)
                return family->effects;
        }
    }
    return UNKNOWN;
}

/* Multiply-adds of general registers, and the instructions that extract or count into one. */
static bool vector_writes_rt(uint32_t word)
{
    unsigned opcode = bits(word, 10, 0);
    unsigned variant = register_in(word, RA);
    return bits(word, 5, 2) == 12 || (opcode & 0x63f) == 0x60d || opcode == 1228 ||
           (opcode == 1538 && variant <= 1) || (opcode == 1602 && (variant & 8));
}

static unsigned effects_of(uint32_t word, uint32_t suffix)
{
    unsigned extended = extended_opcode_of(word);
    switch (opcode_of(word)) {
    case OP_PREFIX: /* paddi and pld, which Power10 code finds its data with */
        return opcode_of(suffix) == (bit(word, 25) ? OP_ADDI : 57) && !bit(word, 24)
                   ? WRITES_RT | READS_RA
                   : UNKNOWN;
    case OP_VECTOR:
        return READS_BOTH | (vector_writes_rt(word) ? WRITES_RT : 0);
    case OP_CONTROL:
        return look_up(control_families, ARRAY_LENGTH(control_families), extended);
    case OP_EXTENDED:
        if (bits(word, 5, 1) == 15) /* isel */
            return ARITHMETIC;
        return look_up(extended_families, ARRAY_LENGTH(extended_families), extended);
    case OP_SCALAR: /* xsxexpdp and xsxsigdp */
        return bits(word, 10, 2) == 347 && register_in(word, RA) <= 1 ? WRITES_RT : 0;
    default:
        return look_up(primary_families, ARRAY_LENGTH(primary_families), opcode_of(word));
    }
}

static void apply(unsigned effects, uint32_t word, struct instruction *instruction)
{
    uint64_t rt = register_bit(register_in(word, RT));
    uint64_t ra = register_bit(register_in(word, RA));
    uint64_t rb = register_bit(register_in(word, RB));
    instruction->written_registers =
        (effects & WRITES_RT ? rt : 0) | (effects & WRITES_RA ? ra : 0);
    instruction->consumed_registers = (effects & READS_RT ? rt : 0) |
                                      (effects & READS_RA ? ra : 0) | (effects & READS_RB ? rb : 0);
    if (effects & UNKNOWN) {
        instruction->written_registers = UINT32_MAX & ~register_bit(PPC64LE_SP);
        instruction->consumed_registers = UINT32_MAX;
    }
    instruction->writes_memory = effects & (STORES | UNKNOWN);
    if (instruction->writes_memory)
        instruction->moves[0] = (struct move){MOVE_STORE, NO_REGISTER, NO_REGISTER, 0, 0};
}

struct access {
    uint8_t kind;
    uint8_t size;
    bool is_general; /* not a float or a vector */
    bool updates;
    uint8_t opcode_bits; /* at the low end of the offset */
};

static struct access access_of(uint32_t word)
{
    /* From lwz on, each followed by its form that updates. lmw and stmw are for big-endian code. */
    static const struct access plain[] = {
        {MOVE_LOAD, 4, true, false, 0},   {MOVE_LOAD, 1, true, false, 0},
        {MOVE_STORE, 4, true, false, 0},  {MOVE_STORE, 1, true, false, 0},
        {MOVE_LOAD, 2, true, false, 0},   {MOVE_LOAD, 2, true, false, 0},
        {MOVE_STORE, 2, true, false, 0},  {MOVE_NONE, 0, false, false, 0},
        {MOVE_LOAD, 4, false, false, 0},  {MOVE_LOAD, 8, false, false, 0},
        {MOVE_STORE, 4, false, false, 0}, {MOVE_STORE, 8, false, false, 0},
    };
    unsigned opcode = opcode_of(word);
    unsigned form = bits(word, 1, 0);
    if (opcode >= 32 && opcode <= 55) {
        struct access access = plain[(opcode - 32) / 2];
        access.updates = opcode % 2;
        return access;
    }
    if (opcode == OP_LD && form < 3) /* ld, ldu, lwa */
        return (struct access){MOVE_LOAD, form == 2 ? 4 : 8, true, form == 1, 3};
    if (opcode == OP_STD && form < 2)
        return (struct access){MOVE_STORE, 8, true, form == 1, 3};
    if (opcode == 61 && form == 1) /* lxv, stxv */
        return (struct access){bit(word, 2) ? MOVE_STORE : MOVE_LOAD, 16, false, false, 15};
    if (opcode == 61 && form) /* stxsd, stxssp */
        return (struct access){MOVE_STORE, form == 2 ? 8 : 4, false, false, 3};
    return (struct access){.kind = MOVE_NONE};
}

/* A base of r0 means the number zero. */
static void describe_access(struct access access, uint32_t word, struct instruction *instruction)
{
    uint8_t value = access.is_general ? register_in(word, RT) : NO_REGISTER;
    uint8_t base = register_in(word, RA) ? register_in(word, RA) : NO_REGISTER;
    int32_t offset = signed_bits(word & ~(uint32_t)access.opcode_bits, 15, 0);
    struct move *move = instruction->moves;
    instruction->writes_memory = access.kind == MOVE_STORE;
    instruction->written_registers = access.kind == MOVE_LOAD ? register_bit(value) : 0;
    /* The chain of stack pointers is read only to leave a frame, and lets no pointer escape. */
    if (value == PPC64LE_SP && base == PPC64LE_SP)
        value = NO_REGISTER;
    if (access.kind == MOVE_STORE || (value != NO_REGISTER && base != NO_REGISTER))
        *move++ = (struct move){access.kind, value, base, access.size, offset};
    if (access.updates && base != NO_REGISTER) {
        *move = (struct move){MOVE_COPY, base, base, 8, offset};
        instruction->written_registers |= register_bit(base);
    }
}

/* How many low bytes of RS an instruction copies to RA, or 0. */
static uint8_t bytes_copied(uint32_t word)
{
    unsigned extended = extended_opcode_of(word);
    unsigned cleared = bits(word, 10, 6);
    switch (opcode_of(word)) {
    case OP_RLWINM: /* clrlwi */
        return (word & 0xf83e) == 0x3e ? (uint8_t)((32 - cleared) / 8) : 0;
    case OP_ROTATE: /* clrldi */
        return (word & 0xf81e) == 0 ? (uint8_t)((64 - cleared - 32 * bit(word, 5)) / 8) : 0;
    case OP_ORI:
        return bits(word, 15, 0) == 0 ? 8 : 0;
    case OP_EXTENDED: /* mr, extsw, extsh, extsb */
        if (extended == 444)
            return register_in(word, RT) == register_in(word, RB) ? 8 : 0;
        if (extended == 986)
            return 4;
        return extended == 922 ? 2 : extended == 954;
    default:
        return 0;
    }
}

static struct move copy_of(uint32_t word)
{
    uint8_t rt = register_in(word, RT);
    uint8_t ra = register_in(word, RA);
    if (opcode_of(word) == OP_ADDI && ra)
        return (struct move){MOVE_COPY, rt, ra, 8, signed_bits(word, 15, 0)};
    if (opcode_of(word) == OP_ADDIS && ra)
        return (struct move){MOVE_COPY, rt, ra, 8, signed_bits(word, 15, 0) * 0x10000};
    uint8_t size = bytes_copied(word);
    return (struct move){size ? MOVE_COPY : MOVE_NONE, ra, rt, size, 0};
}

void ppc64le_describe_effects(uint32_t word, uint32_t suffix, struct instruction *instruction)
{
    struct access access = access_of(word);
    struct move copy = copy_of(word);
    if (access.kind != MOVE_NONE) {
        describe_access(access, word, instruction);
    } else if (opcode_of(word) == OP_ORI && copy.kind == MOVE_COPY && copy.value == copy.base) {
        instruction->is_nop = true;
    } else if (copy.kind == MOVE_COPY) {
        instruction->moves[0] = copy;
        instruction->written_registers = register_bit(copy.value);
    } else {
        apply(effects_of(word, suffix), opcode_of(word) == OP_PREFIX ? suffix : word, instruction);
    }
}

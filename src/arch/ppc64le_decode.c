/* Where a Power instruction leads, whether it can take a probe, and the data that compilers put
 * between instructions. */
#include "arch/ppc64le_word.h"

#include "base/attributes.h"

enum {
    BCLR = 16,
    BCCTR = 528,
    BCTAR = 560,
    ISEL = 15,
    TRACEBACK_LENGTH = 3 * WORD_LENGTH,
    LONGEST_FUNCTION = 1 << 18,
};

/* The bits of a conditional branch's BO field. */
enum {
    IF_COUNT_IS_ZERO = 22,
    IGNORES_COUNT = 23,
    IF_BIT_IS_SET = 24,
    IGNORES_BIT = 25,
};

static int64_t distance_in(uint32_t word)
{
    return (int64_t)signed_bits(word, opcode_of(word) == OP_B ? 25 : 15, 2) * WORD_LENGTH;
}

static bool is_unconditional(uint32_t word)
{
    return opcode_of(word) == OP_B || (bit(word, IGNORES_BIT) && bit(word, IGNORES_COUNT));
}

static struct flag_test condition_of(uint32_t word)
{
    if (bit(word, IGNORES_COUNT))
        return (struct flag_test){.source = PPC64LE_CR,
                                  .any = UINT64_C(1) << (31 - register_in(word, RA)),
                                  .negated = !bit(word, IF_BIT_IS_SET)};
    /* The count is tested after it is lowered, so the question is whether it is 1. */
    if (bit(word, IGNORES_BIT))
        return (struct flag_test){.source = PPC64LE_CTR,
                                  .any = UINT64_MAX,
                                  .flip = 1,
                                  .negated = bit(word, IF_COUNT_IS_ZERO)};
    return (struct flag_test){0};
}

/* gcc puts a switch's table of distances right after its jump. No case begins inside the table. */
static unsigned jump_table_length(struct bytes code)
{
    int32_t length = 0;
    int32_t first_case = LONGEST_FUNCTION;
    for (uint32_t word; length < first_case && word_read(code, WORD_LENGTH + (size_t)length, &word);
         length += WORD_LENGTH) {
        int32_t distance = (int32_t)word;
        if (distance % WORD_LENGTH || distance < -LONGEST_FUNCTION ||
            distance >= LONGEST_FUNCTION || (distance >= -WORD_LENGTH && distance <= length))
            break;
        first_case = distance > 0 ? SMALLER(first_case, distance) : first_case;
    }
    return (unsigned)length;
}

static void describe_call(uint64_t target, struct instruction *instruction)
{
    instruction->is_call = instruction->writes_memory = true;
    instruction->written_registers = UINT64_MAX;
    instruction->call_target = target;
}

static void describe_branch(struct bytes code, uint32_t word, uint64_t address,
                            struct instruction *instruction)
{
    bool is_direct = opcode_of(word) != OP_CONTROL;
    uint64_t target = is_direct ? (bit(word, 1) ? 0 : address) + (uint64_t)distance_in(word) : 0;
    if (bit(word, 0)) {
        /* bcl to the next instruction only finds out its own address. */
        if (opcode_of(word) != OP_BC || target != address + WORD_LENGTH)
            describe_call(target, instruction);
        return;
    }
    instruction->falls_through = !is_unconditional(word);
    instruction->is_jump = is_direct || instruction->falls_through;
    instruction->jump_target = target;
    instruction->is_indirect_jump = !is_direct && extended_opcode_of(word) != BCLR;
    if (instruction->falls_through)
        instruction->taken_if = condition_of(word);
    else if (instruction->is_indirect_jump)
        instruction->length += jump_table_length(code);
}

static bool is_branch(uint32_t word)
{
    unsigned extended = extended_opcode_of(word);
    return opcode_of(word) == OP_B || opcode_of(word) == OP_BC ||
           (opcode_of(word) == OP_CONTROL &&
            (extended == BCLR || extended == BCCTR || extended == BCTAR));
}

static bool is_trap(uint32_t word)
{
    return opcode_of(word) == OP_TDI || opcode_of(word) == OP_TWI ||
           (opcode_of(word) == OP_EXTENDED && (extended_opcode_of(word) & ~64U) == 4);
}

/* The kernel emulates a probed instruction if it can, and else steps through a copy elsewhere. */
static const char *uprobe_hazard(uint32_t word)
{
    unsigned opcode = opcode_of(word);
    if (opcode == OP_ILLEGAL)
        return "what is there is data, or an illegal instruction";
    if (opcode == OP_SC || is_trap(word))
        return "the kernel cannot probe a system call or trap instruction";
    /* A prefix with an address that counts from its own, addpcis, and tbegin. */
    if ((opcode == OP_PREFIX && !bit(word, 24) && bit(word, 20)) ||
        (opcode == OP_CONTROL && bits(word, 5, 1) == 2) ||
        (opcode == OP_EXTENDED && extended_opcode_of(word) == 654))
        return "this instruction would act differently under a probe";
    return NULL;
}

/* Linux emulates a probed instruction on its way back to the program, in the saved registers. By
 * then it has reloaded r14 to r31, and it does not do so again. Seen on 6.1. */
static void check_result(struct instruction *instruction)
{
    if (instruction->uprobe_hazard ||
        !(instruction->written_registers & arch_ppc64le.preserved_registers))
        return;
    instruction->loses_result = true;
    instruction->uprobe_hazard =
        "the kernel would lose what this instruction writes to a register from r14 to r31";
}

static void describe_extended(uint32_t word, struct instruction *instruction)
{
    unsigned opcode = extended_opcode_of(word);
    instruction->reserves = (opcode & ~96U) == 20 || opcode == 276;
    instruction->stores_conditionally =
        opcode == 150 || opcode == 182 || opcode == 214 || opcode == 694 || opcode == 726;
    /* mflr. A prologue uses r0. */
    instruction->exposes_return_address =
        (word & 0xfc1fffff) == 0x7c0802a6 && register_in(word, RT);
    instruction->may_be_refused = opcode == 146 || opcode == 178; /* mtmsr, mtmsrd */
}

/* A function ends with a zero and eight bytes of flags for a debugger. The first is a version, 0.
 * Assembly uses a lone zero to stop the program. */
static bool is_traceback(struct bytes code, uint32_t word, uint32_t next)
{
    return word == 0 && bits(next, 7, 0) == 0 && code.size >= TRACEBACK_LENGTH &&
           (opcode_of(next) == OP_ILLEGAL || code.size == TRACEBACK_LENGTH);
}

bool ppc64le_decode(struct bytes code, uint64_t address, struct instruction *instruction)
{
    uint32_t word;
    uint32_t next;
    if (address % WORD_LENGTH || !word_read(code, 0, &word) ||
        (!word_read(code, WORD_LENGTH, &next) && opcode_of(word) == OP_PREFIX))
        return false;
    *instruction = (struct instruction){
        .length = opcode_of(word) == OP_PREFIX ? 2 * WORD_LENGTH : WORD_LENGTH,
        .falls_through = opcode_of(word) != OP_ILLEGAL,
        .uprobe_hazard = uprobe_hazard(word),
    };
    if (is_traceback(code, word, next)) {
        instruction->length = TRACEBACK_LENGTH;
        instruction->is_nop = true;
    } else if (is_branch(word)) {
        describe_branch(code, word, address, instruction);
    } else if (opcode_of(word) == OP_SC) {
        instruction->written_registers = UINT64_MAX;
        instruction->writes_memory = true;
    } else {
        ppc64le_describe_effects(word, next, instruction);
        check_result(instruction);
    }
    if (opcode_of(word) == OP_EXTENDED)
        describe_extended(word, instruction);
    return true;
}

static struct term register_or_zero(uint32_t word)
{
    return register_in(word, RA) ? (struct term){.base = register_in(word, RA)} : term_constant(0);
}

bool ppc64le_decode_transfer(struct bytes code, uint64_t address, struct transfer *transfer)
{
    struct instruction instruction;
    uint32_t word;
    if (!ppc64le_decode(code, address, &instruction) || !word_read(code, 0, &word))
        return false;
    /* An indexed store may be to the stack. A branch's register is not followed. */
    *transfer =
        transfer_of(&arch_ppc64le, &instruction, is_branch(word) ? NO_REGISTER : PPC64LE_SP);
    struct term target = {.base = register_in(word, RT)};
    unsigned opcode = opcode_of(word);
    if (opcode == OP_ADDI || opcode == OP_ADDIS) {
        int64_t number = (int64_t)signed_bits(word, 15, 0) * (opcode == OP_ADDI ? 1 : 0x10000);
        if (register_in(word, RA) == 0)
            transfer_assign(transfer, target, term_constant((uint64_t)number));
        transfer->builds_address = opcode == OP_ADDIS || target.base == PPC64LE_TOC;
    } else if (opcode == OP_EXTENDED && bits(word, 5, 1) == ISEL) {
        transfer_assign(transfer, target, register_or_zero(word));
        transfer_assign(transfer, target, (struct term){.base = register_in(word, RB)});
        transfer->is_choice = true;
    } else if (opcode == OP_ILLEGAL || (is_trap(word) && target.base == 31)) {
        transfer->control = CONTROL_TRAP;
    }
    return true;
}

size_t ppc64le_find_branch(struct bytes code, size_t start, int64_t *distance)
{
    uint32_t word;
    for (size_t at = ROUND_UP(start, WORD_LENGTH); word_read(code, at, &word); at += WORD_LENGTH) {
        if (opcode_of(word) == OP_B && !bit(word, 1)) {
            *distance = distance_in(word);
            return at;
        }
    }
    return code.size;
}

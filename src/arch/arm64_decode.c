/* A64's branches and system instructions, and what the kernel makes of a probe on each
 * (arch/arm64/kernel/probes/decode-insn.c). It runs a copy of most instructions, simulates plain
 * branches, and refuses the rest. */
#include "arch/arm64_word.h"

/* Where the condition flags are in PSTATE. */
#define FLAG_N (UINT32_C(1) << 31)
#define FLAG_Z (UINT32_C(1) << 30)
#define FLAG_C (UINT32_C(1) << 29)
#define FLAG_V (UINT32_C(1) << 28)

#define IP0_AND_IP1 (UINT64_C(3) << 16)

static bool is_direct_branch(uint32_t word)
{
    return bits(word, 30, 26) == 5; /* b, bl */
}

static int64_t distance_in(uint32_t word, unsigned high, unsigned low)
{
    return (int64_t)signed_bits(word, high, low) * WORD_LENGTH;
}

static void describe_call(struct instruction *instruction)
{
    instruction->written_registers = UINT64_MAX;
    instruction->writes_memory = true;
}

static bool jump(struct instruction *instruction, uint64_t target, struct flag_test test)
{
    instruction->is_jump = true;
    instruction->jump_target = target;
    instruction->taken_if = test;
    instruction->falls_through = test.any || test.differ;
    return true;
}

static struct flag_test condition(uint32_t word)
{
    /* Each is followed by its opposite. The last pair always holds. */
    static const struct flag_test tests[8] = {
        {.any = FLAG_Z},                                             /* eq */
        {.any = FLAG_C},                                             /* cs */
        {.any = FLAG_N},                                             /* mi */
        {.any = FLAG_V},                                             /* vs */
        {.any = FLAG_C | FLAG_Z, .flip = FLAG_C, .negated = true},   /* hi */
        {.differ = FLAG_N | FLAG_V, .negated = true},                /* ge */
        {.any = FLAG_Z, .differ = FLAG_N | FLAG_V, .negated = true}, /* gt */
    };
    struct flag_test test = tests[bits(word, 3, 1)];
    test.source = ARM64_PSTATE;
    test.negated ^= bit(word, 0);
    return test;
}

/* cbz, cbnz, tbz and tbnz. */
static bool describe_register_test(uint32_t word, uint64_t address, struct instruction *instruction)
{
    bool tests_bit = bit(word, 25);
    struct flag_test test = {.source = or_zero(word, RD), .negated = !bit(word, 24)};
    if (tests_bit)
        test.any = UINT64_C(1) << (bit(word, 31) * 32U + bits(word, 23, 19));
    else
        test.any = bit(word, 31) ? UINT64_MAX : UINT32_MAX;
    jump(instruction, address + (uint64_t)distance_in(word, tests_bit ? 18 : 23, 5), test);
    if (test.source == NO_REGISTER)
        instruction->taken_if = (struct flag_test){0};
    return true;
}

/* br, blr, ret and eret, and their forms that check a signature. */
static bool describe_register_branch(uint32_t word, struct instruction *instruction)
{
    unsigned operation = bits(word, 23, 21);
    if (bits(word, 20, 16) != 31 || operation == 3 || operation > 4)
        return false;
    instruction->is_indirect_jump = operation == 0;
    instruction->is_call = instruction->falls_through = operation == 1;
    if (instruction->is_call)
        describe_call(instruction);
    if (bits(word, 15, 10) || operation == 4)
        instruction->uprobe_hazard = "the kernel cannot probe a branch that checks a signature";
    return true;
}

static bool describe_exception(uint32_t word, struct instruction *instruction)
{
    instruction->uprobe_hazard = "the kernel cannot probe a system call or trap instruction";
    /* The kernel goes on after the brk of a warning. */
    if (bits(word, 23, 21) == 0) /* svc, hvc, smc */
        describe_call(instruction);
    return true;
}

static bool describe_hint(uint32_t word, struct instruction *instruction)
{
    unsigned hint = bits(word, 11, 5);
    bool signs_x17 = hint >= 8 && hint < 16;                /* pacia1716 to autib1716 */
    bool signs_lr = hint == 7 || (hint >= 24 && hint < 32); /* xpaclri, paciaz to autibsp */
    bool checks = (signs_x17 || signs_lr) && hint != 7 && (hint & 4);
    instruction->is_nop = hint == 0 || (hint & ~6U) == 32; /* bti */
    if (signs_lr)
        instruction->written_registers = register_bit(ARM64_LR);
    else if (signs_x17 || hint == 40) /* chkfeat */
        instruction->written_registers = IP0_AND_IP1;
    if (checks)
        instruction->uprobe_hazard = "the kernel cannot probe the check of a signature";
    else if (!instruction->is_nop && !signs_lr && !(signs_x17 && hint % 2 == 0))
        instruction->uprobe_hazard = "the kernel cannot probe this hint instruction";
    return true;
}

static bool describe_system(uint32_t word, struct instruction *instruction)
{
    uint64_t operand = register_bit(or_zero(word, RD));
    if ((word & 0xfffff01f) == 0xd503201f)
        return describe_hint(word, instruction);
    if ((word & 0xfffff01f) == 0xd503301f) {                       /* barriers */
        instruction->stores_conditionally = bits(word, 7, 5) == 2; /* clrex gives the update up */
        return true;
    }
    if (bit(word, 21)) { /* mrs, sysl */
        instruction->written_registers = operand;
        if ((word & ~UINT32_C(31)) == 0xd53b4220)
            instruction->uprobe_hazard = "the kernel cannot probe a read of the interrupt mask";
        return true;
    }
    instruction->consumed_registers = operand;
    if (bits(word, 20, 19) == 1) /* dc zva, among others */
        arm64_store_anywhere(instruction);
    else
        instruction->uprobe_hazard = "the kernel cannot probe a write to a system register";
    return true;
}

static bool describe_control(uint32_t word, uint64_t address, struct instruction *instruction)
{
    if (is_direct_branch(word)) {
        uint64_t target = address + (uint64_t)distance_in(word, 25, 0);
        if (!bit(word, 31))
            return jump(instruction, target, (struct flag_test){0});
        instruction->is_call = true;
        instruction->call_target = target;
        describe_call(instruction);
        return true;
    }
    if (bits(word, 30, 26) == 13)
        return describe_register_test(word, address, instruction);
    switch (bits(word, 31, 24)) {
    case 0x54:
        /* It does not take bc.cond for a branch, so it would run a copy. */
        if (bit(word, 4))
            instruction->uprobe_hazard = "the kernel would not follow this branch";
        return jump(instruction, address + (uint64_t)distance_in(word, 23, 5), condition(word));
    case 0xd4:
        return describe_exception(word, instruction);
    case 0xd5:
        return bits(word, 23, 22) == 0 && describe_system(word, instruction);
    case 0xd6:
    case 0xd7:
        return describe_register_branch(word, instruction);
    default:
        return false;
    }
}

static bool describe(uint32_t word, uint64_t address, struct instruction *instruction)
{
    unsigned group = bits(word, 28, 25);
    if (group == 2)
        return arm64_describe_scalable(word, instruction);
    if (group >> 1 == 4)
        return arm64_describe_immediate(word, instruction);
    if (group >> 1 == 5)
        return describe_control(word, address, instruction);
    if ((group & 5) == 4)
        return arm64_describe_memory(word, instruction);
    if ((group & 7) == 5)
        return arm64_describe_arithmetic(word, instruction);
    return (group & 7) == 7 && arm64_describe_float(word, instruction);
}

bool arm64_decode(struct bytes code, uint64_t address, struct instruction *instruction)
{
    uint32_t word;
    if (!word_read(code, 0, &word) || address % WORD_LENGTH)
        return false;
    *instruction = (struct instruction){.length = WORD_LENGTH, .falls_through = true};
    if (describe(word, address, instruction))
        return true;
    /* Unlike a call, it may change even the registers that a function has to preserve. */
    const uint64_t general = register_bit(ARM64_PC) - 1;
    *instruction = (struct instruction){
        .length = WORD_LENGTH,
        .falls_through = true,
        .written_registers = general,
        .consumed_registers = general,
        .uprobe_hazard = "this may be data, or an instruction that is unsafe to probe",
    };
    arm64_store_anywhere(instruction);
    return true;
}

size_t arm64_find_branch(struct bytes code, size_t start, int64_t *distance)
{
    uint32_t word;
    for (size_t at = ROUND_UP(start, WORD_LENGTH); word_read(code, at, &word); at += WORD_LENGTH) {
        if (is_direct_branch(word)) {
            *distance = distance_in(word, 25, 0);
            return at;
        }
    }
    return code.size;
}

/* The x86-64 table: its registers and its decoder. Encodings are those of the Intel manual. */
#include "arch/x86_64.h"

#include <elf.h>
#include <sys/user.h>

#include "tests/unit/check.h"

#define CODE(literal)                                                                              \
    {                                                                                              \
        (const uint8_t *)(literal), sizeof(literal) - 1                                            \
    }
#define BIT(name) (UINT64_C(1) << X86_64_##name)
#define ADDRESS UINT64_C(0xffffffff81001000)

static void the_table_is_picked_by_elf_machine(void **state)
{
    (void)state;
    assert_ptr_equal(arch_for_machine(EM_X86_64), &arch_x86_64);
    assert_null(arch_for_machine(EM_386));
    assert_null(arch_for_machine(EM_NONE));
}

#ifdef __x86_64__
#define SAVED(member) offsetof(struct user_regs_struct, member)

/* struct user_regs_struct begins as the kernel's struct pt_regs does. */
static void registers_are_where_the_kernel_saves_them(void **state)
{
    (void)state;
    /* In the order of the ABI's DWARF numbers. */
    static const struct {
        const char *name;
        uint16_t saved_offset;
        bool carries_arguments;
    } rows[] = {
        {"ax", SAVED(rax), false},  {"dx", SAVED(rdx), true},   {"cx", SAVED(rcx), true},
        {"bx", SAVED(rbx), false},  {"si", SAVED(rsi), true},   {"di", SAVED(rdi), true},
        {"bp", SAVED(rbp), false},  {"sp", SAVED(rsp), false},  {"r8", SAVED(r8), true},
        {"r9", SAVED(r9), true},    {"r10", SAVED(r10), false}, {"r11", SAVED(r11), false},
        {"r12", SAVED(r12), false}, {"r13", SAVED(r13), false}, {"r14", SAVED(r14), false},
        {"r15", SAVED(r15), false}, {"ip", SAVED(rip), false},
    };
    const struct arch_register *registers = arch_x86_64.registers;
    const unsigned rflags = 49;
    assert_true(arch_x86_64.register_count > rflags);
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        CHECK_TEXT(rows[i].name, registers[i].name, rows[i].name);
        CHECK_NUMBER(rows[i].name, registers[i].saved_offset, rows[i].saved_offset);
        CHECK_NUMBER(rows[i].name, registers[i].carries_arguments, rows[i].carries_arguments);
    }
    assert_int_equal(registers[arch_x86_64.stack_pointer].saved_offset, SAVED(rsp));
    assert_int_equal(registers[arch_x86_64.frame_pointer].saved_offset, SAVED(rbp));
    assert_int_equal(registers[arch_x86_64.instruction_pointer].saved_offset, SAVED(rip));
    assert_int_equal(X86_64_FLAGS, rflags);
    assert_int_equal(registers[rflags].saved_offset, SAVED(eflags));
}
#endif

/* `code` is one whole instruction. */
static struct instruction decode(const char *name, struct bytes code)
{
    struct instruction instruction;
    CHECK(!arch_x86_64.decode((struct bytes){code.data, code.size - 1}, ADDRESS, &instruction),
          "%s: decoded without its last byte", name);
    CHECK(arch_x86_64.decode(code, ADDRESS, &instruction), "%s: not decoded", name);
    CHECK_NUMBER(name, instruction.length, code.size);
    return instruction;
}

static void jumps_have_a_target(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        struct bytes code;
        int64_t from_end;
    } rows[] = {
        {"jmp rel8", CODE("\xeb\x10"), 16},
        {"jmp to itself", CODE("\xeb\xfe"), -2},
        {"jmp rel32", CODE("\xe9\x00\xff\xff\xff"), -256},
        {"jle rel8", CODE("\x7e\x80"), -128},
        {"jne rel32", CODE("\x0f\x85\x00\x00\x01\x00"), 65536},
        {"bnd jmp", CODE("\xf2\xe9\x01\x00\x00\x00"), 1},
        {"loop", CODE("\xe2\xf0"), -16},
        {"jrcxz", CODE("\xe3\x05"), 5},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct instruction jump = decode(rows[i].name, rows[i].code);
        CHECK(jump.is_jump && !jump.uprobe_hazard, "%s: not a plain jump", rows[i].name);
        CHECK_NUMBER(rows[i].name, jump.jump_target,
                     ADDRESS + rows[i].code.size + rows[i].from_end);
    }
}

static bool holds(struct flag_test test, uint32_t flags)
{
    return ((flags & test.any) || __builtin_parity(flags & test.differ)) != test.negated;
}

static void conditional_jumps_test_the_flags_that_the_manual_gives(void **state)
{
    (void)state;
    for (uint32_t flags = 0; flags < 1 << 12; flags++) {
        bool cf = flags & 1 << 0;
        bool pf = flags & 1 << 2;
        bool zf = flags & 1 << 6;
        bool sf = flags & 1 << 7;
        bool of = flags & 1 << 11;
        const bool taken[] = {
            of, !of, cf, !cf, zf,       !zf,      cf || zf,       !cf && !zf,
            sf, !sf, pf, !pf, sf != of, sf == of, zf || sf != of, !zf && sf == of};
        for (size_t i = 0; i < ARRAY_LENGTH(taken); i++) {
            const uint8_t rel8[] = {0x70 + i, 0};
            const uint8_t rel32[] = {0x0f, 0x80 + i, 0, 0, 0, 0};
            CHECK(holds(decode("rel8", (struct bytes){rel8, sizeof rel8}).taken_if, flags) ==
                          taken[i] &&
                      holds(decode("rel32", (struct bytes){rel32, sizeof rel32}).taken_if, flags) ==
                          taken[i],
                  "condition %zu on flags %#x", i, flags);
        }
    }
    struct flag_test on_a_register = decode("jrcxz", (struct bytes)CODE("\xe3\x05")).taken_if;
    assert_int_equal(on_a_register.any | on_a_register.differ, 0);
}

static void the_flow_after_an_instruction_is_described(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        struct bytes code;
        struct instruction flow;
    } rows[] = {
        {"push %rbp", CODE("\x55"), {.falls_through = true}},
        {"je", CODE("\x74\x01"), {.falls_through = true}},
        {"jmp", CODE("\xeb\x01"), {.falls_through = false}},
        {"ret", CODE("\xc3"), {.falls_through = false}},
        {"jmp *%rax", CODE("\xff\xe0"), {.is_indirect_jump = true}},
        {"call *%rax", CODE("\xff\xd0"), {.falls_through = true, .is_call = true}},
        {"nopl 0(%rax,%rax)",
         CODE("\x0f\x1f\x44\x00\x00"),
         {.falls_through = true, .is_nop = true}},
        {"endbr64", CODE("\xf3\x0f\x1e\xfa"), {.falls_through = true, .is_nop = true}},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct instruction flow = decode(rows[i].name, rows[i].code);
        CHECK_NUMBER(rows[i].name, flow.falls_through, rows[i].flow.falls_through);
        CHECK_NUMBER(rows[i].name, flow.is_indirect_jump, rows[i].flow.is_indirect_jump);
        CHECK_NUMBER(rows[i].name, flow.is_call, rows[i].flow.is_call);
        CHECK_NUMBER(rows[i].name, flow.is_nop, rows[i].flow.is_nop);
    }
}

static void implicit_and_partial_writes_count(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        struct bytes code;
        uint64_t written;
        uint64_t copied;
        bool writes_memory;
    } rows[] = {
        {"mov %rdi,%rbx", CODE("\x48\x89\xfb"), BIT(BX), BIT(DI), false},
        {"mov %ecx,%r12d", CODE("\x41\x89\xcc"), BIT(R12), BIT(CX), false},
        {"mov $1,%dh", CODE("\xb6\x01"), BIT(DX), 0, false},
        {"mov (%rdi),%rsi", CODE("\x48\x8b\x37"), BIT(SI), 0, false},
        {"movb $0,(%rdi)", CODE("\xc6\x07\x00"), 0, 0, true},
        {"cmp %rsi,%rdi", CODE("\x48\x39\xf7"), 0, 0, false},
        {"cmove %rsi,%rbp", CODE("\x48\x0f\x44\xee"), BIT(BP), 0, false},
        {"mul %rcx", CODE("\x48\xf7\xe1"), BIT(AX) | BIT(DX), 0, false},
        {"push %rbp", CODE("\x55"), BIT(SP), 0, true},
        {"rep stosb", CODE("\xf3\xaa"), BIT(DI) | BIT(CX), 0, true},
        {"call *%rax", CODE("\xff\xd0"), UINT64_MAX, 0, true},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct instruction effects = decode(rows[i].name, rows[i].code);
        CHECK_NUMBER(rows[i].name, effects.written_registers, rows[i].written);
        CHECK_NUMBER(rows[i].name, effects.copied_registers, rows[i].copied);
        CHECK_NUMBER(rows[i].name, effects.writes_memory, rows[i].writes_memory);
    }
}

static void branches_are_found_at_any_offset(void **state)
{
    (void)state;
    static const struct {
        struct bytes code;
        int64_t distance;
    } rows[] = {{CODE("\xe8\x10\x00\x00\x00"), 21},
                {CODE("\xe9\xf0\xff\xff\xff"), -11},
                {CODE("\xeb\xfe"), 0}};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        uint8_t code[24];
        for (size_t at = 0; at + rows[i].code.size <= sizeof code; at++) {
            int64_t distance;
            memset(code, at % 2 ? 0xea : 0x90, sizeof code);
            memcpy(code + at, rows[i].code.data, rows[i].code.size);
            struct bytes all = {code, sizeof code};
            assert_int_equal(x86_64_find_branch(all, 0, &distance), at);
            assert_int_equal(distance, rows[i].distance);
            assert_int_equal(x86_64_find_branch(all, at + 1, &distance), sizeof code);
        }
    }
}

static void instructions_that_a_uprobe_disturbs_are_hazards(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        struct bytes code;
        bool is_hazard;
    } rows[] = {
        {"endbr64", CODE("\xf3\x0f\x1e\xfa"), false},
        {"nop", CODE("\x90"), false},
        {"ret", CODE("\xc3"), false},
        {"call rel32", CODE("\xe8\x00\x00\x00\x00"), false},
        {"jmp *%rax", CODE("\xff\xe0"), false},
        {"jmp *8(%rip)", CODE("\xff\x25\x08\x00\x00\x00"), false},
        {"lea 8(%rip),%rax", CODE("\x48\x8d\x05\x08\x00\x00\x00"), false},
        {"movd %xmm0,%eax", CODE("\x66\x0f\x7e\xc0"), false},
        {"vmovdqu (%rdi),%ymm0", CODE("\xc5\xfe\x6f\x07"), false},
        {"vpxor %xmm0,%xmm0,%xmm0", CODE("\xc5\xf9\xef\xc0"), false},
        {"pause", CODE("\xf3\x90"), false},
        {"rep ret", CODE("\xf3\xc3"), false},
        {"movsb", CODE("\xa4"), false},
        {"nopl 0(%rax)", CODE("\x0f\x1f\x40\x00"), false},
        {"nopl 0(%rax,%rax)", CODE("\x0f\x1f\x44\x00\x00"), true},
        {"syscall", CODE("\x0f\x05"), true},
        {"sysenter", CODE("\x0f\x34"), true},
        {"int $0x80", CODE("\xcd\x80"), true},
        {"pushfq", CODE("\x9c"), true},
        {"rep movsb", CODE("\xf3\xa4"), true},
        {"repne scasb", CODE("\xf2\xae"), true},
        {"vmovd %xmm0,%eax", CODE("\xc5\xf9\x7e\xc0"), true},
        {"vpshufd $0,%xmm0,%xmm0", CODE("\xc5\xf9\x70\xc0\x00"), true},
        {"vmovdqu %ymm0,(%rdi)", CODE("\xc5\xfe\x7f\x07"), true},
        {"vzeroupper", CODE("\xc5\xf8\x77"), true},
        {"vpor %xmm1,%xmm0,%xmm0", CODE("\xc5\xf9\xeb\xc1"), true},
        {"vcmpeqps %xmm1,%xmm0,%xmm0", CODE("\xc5\xf8\xc2\xc1\x00"), true},
        {"kmovw %k1,%k2", CODE("\xc5\xf8\x90\xd1"), true},
        {"vpbroadcastb %xmm0,%ymm0", CODE("\xc4\xe2\x7d\x78\xc0"), true},
        {"vpbroadcastb %esi,%ymm16", CODE("\x62\xe2\x7d\x28\x7a\xc6"), true},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct instruction instruction = decode(rows[i].name, rows[i].code);
        CHECK(!instruction.is_jump, "%s: taken for a jump to a fixed address", rows[i].name);
        CHECK_NUMBER(rows[i].name, instruction.uprobe_hazard != NULL, rows[i].is_hazard);
    }
}

static void only_the_first_instruction_is_decoded(void **state)
{
    (void)state;
    struct instruction instruction;
    assert_true(arch_x86_64.decode((struct bytes)CODE("\x55\xeb\x00"), ADDRESS, &instruction));
    assert_int_equal(instruction.length, 1);
    assert_false(instruction.is_jump);
    /* push %es exists in 32-bit mode only. */
    assert_false(arch_x86_64.decode((struct bytes)CODE("\x06\x90"), ADDRESS, &instruction));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_is_picked_by_elf_machine),
#ifdef __x86_64__
        cmocka_unit_test(registers_are_where_the_kernel_saves_them),
#endif
        cmocka_unit_test(jumps_have_a_target),
        cmocka_unit_test(conditional_jumps_test_the_flags_that_the_manual_gives),
        cmocka_unit_test(the_flow_after_an_instruction_is_described),
        cmocka_unit_test(implicit_and_partial_writes_count),
        cmocka_unit_test(branches_are_found_at_any_offset),
        cmocka_unit_test(instructions_that_a_uprobe_disturbs_are_hazards),
        cmocka_unit_test(only_the_first_instruction_is_decoded),
    };
    return cmocka_run_group_tests_name("x86_64", tests, NULL, NULL);
}

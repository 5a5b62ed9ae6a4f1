/* Encodings, against the kernel's Documentation/bpf/instruction-set.rst. */
#include "emit/assembler.h"

#include "tests/unit/check.h"

static void add_filler(struct assembler *assembler, size_t count)
{
    for (size_t i = 0; i < count; i++)
        asm_constant(assembler, BPF_REG_0, 0);
}

static void instructions_are_encoded(void **state)
{
    (void)state;
    static const struct bpf_insn expected[] = {
        {0xbf, 6, 1, 0, 0},         {0x07, 2, 0, 0, -8},        {0x79, 0, 6, 112, 0},
        {0x7b, 10, 2, -8, 0},       {0x73, 7, 0, 44, 0},        {0x85, 0, 0, 0, 5},
        {0xb7, 1, 0, 0, INT32_MIN}, {0x18, 1, 0, 0, INT32_MIN}, {0, 0, 0, 0, 0},
        {0x18, 1, 0, 0, 2},         {0, 0, 0, 0, -2},           {0xb7, 0, 0, 0, 0},
        {0x95, 0, 0, 0, 0},
    };
    CLEANUP(assembler_deinit) struct assembler assembler = {0};
    asm_alu(&assembler, BPF_MOV, BPF_REG_6, BPF_REG_1);
    asm_alu_constant(&assembler, BPF_ADD, BPF_REG_2, -8);
    asm_load(&assembler, BPF_REG_0, BPF_REG_6, 112);
    asm_store(&assembler, BPF_DW, BPF_REG_10, -8, BPF_REG_2);
    asm_store(&assembler, BPF_B, BPF_REG_7, 44, BPF_REG_0);
    asm_call_helper(&assembler, BPF_FUNC_ktime_get_ns);
    /* A 32-bit immediate is sign-extended, so of these only the first fits in one. */
    asm_constant(&assembler, BPF_REG_1, 0xffffffff80000000);
    asm_constant(&assembler, BPF_REG_1, 0x80000000);
    asm_constant(&assembler, BPF_REG_1, 0xfffffffe00000002);
    asm_return_zero(&assembler);
    assert_int_equal(assembler.count, ARRAY_LENGTH(expected));
    assert_memory_equal(assembler.instructions, expected, sizeof expected);
}

static void every_jump_lands_on_its_own_label(void **state)
{
    (void)state;
    static const struct bpf_insn expected[] = {
        {0x05, 0, 0, 5, 0}, {0x15, 3, 0, 3, 0}, {0xcd, 2, 1, 3, 0},
        {0x18, 0, 0, 0, 0}, {0, 0, 0, 0, 1},    {0x55, 4, 0, 0, 0},
    };
    CLEANUP(assembler_deinit) struct assembler assembler = {0};
    struct label end = {0};
    struct label middle = {0};
    asm_jump(&assembler, &end);
    asm_jump_if_zero(&assembler, BPF_REG_3, &middle);
    asm_jump_if(&assembler, BPF_JSLT, BPF_REG_2, BPF_REG_1, &end);
    asm_constant(&assembler, BPF_REG_0, UINT64_C(1) << 32);
    asm_place(&assembler, &middle);
    asm_jump_unless_zero(&assembler, BPF_REG_4, &end);
    asm_place(&assembler, &end);
    assert_int_equal(assembler.count, ARRAY_LENGTH(expected));
    assert_memory_equal(assembler.instructions, expected, sizeof expected);
}

static void a_jump_past_16_bits_is_flagged(void **state)
{
    (void)state;
    static const size_t distances[] = {INT16_MAX, INT16_MAX + 1, UINT16_MAX + 2};
    for (size_t i = 0; i < ARRAY_LENGTH(distances); i++) {
        CLEANUP(assembler_deinit) struct assembler assembler = {0};
        struct label end = {0};
        asm_jump(&assembler, &end);
        add_filler(&assembler, distances[i] - 1);
        /* A near jump that is bound later must not clear the flag. */
        asm_jump(&assembler, &end);
        asm_place(&assembler, &end);
        assert_int_equal(assembler.jump_too_far, distances[i] > INT16_MAX);
        if (!assembler.jump_too_far)
            assert_int_equal(assembler.instructions[0].off, distances[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_are_encoded),
        cmocka_unit_test(every_jump_lands_on_its_own_label),
        cmocka_unit_test(a_jump_past_16_bits_is_flagged),
    };
    return cmocka_run_group_tests_name("assembler", tests, NULL, NULL);
}

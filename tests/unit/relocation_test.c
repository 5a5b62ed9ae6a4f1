#include "arch/relocation.h"

#include <elf.h>

#include "tests/unit/check.h"

struct row {
    const char *name;
    struct relocation relocation;
    uint32_t before;
    uint32_t after;
};

/* What GNU as wrote, and what GNU ld made of it. */
static void instructions_come_out_as_the_linker_writes_them(void **state)
{
    (void)state;
    enum {
        NEAR = 0x3ff000,
        HERE = 0x400000,
        FAR = 0x1345678,
        FARTHER = 0x134c678
    };
    static const struct row rows[] = {
        {"bl", {EM_AARCH64, R_AARCH64_CALL26, FAR, HERE, 0}, 0x94000000, 0x943d159e},
        {"adrp",
         {EM_AARCH64, R_AARCH64_ADR_PREL_PG_HI21, FAR, HERE + 4, 0},
         0x90000000,
         0xb0007a20},
        {"add", {EM_AARCH64, R_AARCH64_ADD_ABS_LO12_NC, FAR, HERE + 8, 0}, 0x91000000, 0x9119e000},
        {"ldr",
         {EM_AARCH64, R_AARCH64_LDST64_ABS_LO12_NC, FAR, HERE + 12, 0},
         0xf9400001,
         0xf9433c01},
        {"tbz", {EM_AARCH64, R_AARCH64_TSTBR14, NEAR, HERE + 16, 0}, 0x36180000, 0x361f7f80},
        {"b.eq", {EM_AARCH64, R_AARCH64_CONDBR19, NEAR, HERE + 20, 0}, 0x54000000, 0x54ff7f60},
        {"bl", {EM_PPC64, R_PPC64_REL24, NEAR, HERE, 0}, 0x48000001, 0x4bfff001},
        {"beq", {EM_PPC64, R_PPC64_REL14, NEAR, HERE + 4, 0}, 0x41820000, 0x4182effc},
        {"addis", {EM_PPC64, R_PPC64_REL16_HA, FARTHER, HERE + 8, 0}, 0x3c4c0000, 0x3c4c00f5},
        {"addi", {EM_PPC64, R_PPC64_REL16_LO, FARTHER, HERE + 12, 0}, 0x38420000, 0x3842c66c},
    };
    for (const struct row *row = rows; row < rows + ARRAY_LENGTH(rows); row++) {
        uint32_t word = row->before;
        CHECK(relocation_apply(&row->relocation, (uint8_t *)&word, sizeof word), "%s", row->name);
        CHECK_NUMBER(row->name, word, row->after);
    }
}

static void what_is_unknown_or_does_not_fit_is_left_alone(void **state)
{
    (void)state;
    uint8_t bytes[4] = {0};
    assert_false(relocation_apply(&(struct relocation){EM_X86_64, R_X86_64_64, 1, 0, 0}, bytes,
                                  sizeof bytes));
    assert_false(relocation_apply(&(struct relocation){EM_X86_64, R_X86_64_TLSGD, 1, 0, 0}, bytes,
                                  sizeof bytes));
    assert_int_equal(bytes[0], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_come_out_as_the_linker_writes_them),
        cmocka_unit_test(what_is_unknown_or_does_not_fit_is_left_alone),
    };
    return cmocka_run_group_tests_name("relocation", tests, NULL, NULL);
}

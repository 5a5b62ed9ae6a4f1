/* Runs of x86-64 instructions, and what is left of the entry's registers after them. */
#include "resolve/contents.h"

#include "arch/x86_64.h"
#include "tests/unit/check.h"

#define CODE(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

#define CALL "\xe8\x00\x00\x00\x00"
#define MAKE_ROOM "\x48\x83\xec\x18"     /* sub $24,%rsp */
#define SPILL_DI "\x48\x89\x7c\x24\x08"  /* mov %rdi,8(%rsp) */
#define RELOAD_BX "\x48\x8b\x5c\x24\x08" /* mov 8(%rsp),%rbx */
#define STORE_VIA_SI "\x48\x89\x06"      /* mov %rax,(%rsi) */
#define DI_TO_BX "\x48\x89\xfb"
#define LOAD_BX "\x8b\x5f\x70" /* mov 112(%rdi),%ebx */

static struct contents after(struct bytes code)
{
    struct contents contents = contents_at_entry();
    struct instruction instruction;
    for (size_t at = 0; at < code.size; at += instruction.length) {
        CHECK(x86_64_decode((struct bytes){code.data + at, code.size - at}, at, &instruction),
              "cannot decode byte %zu", at);
        contents_apply(&contents, &arch_x86_64, &instruction, (uint32_t)at);
    }
    return contents;
}

static void check_known(const char *name, struct known actual, struct known expected)
{
    CHECK_NUMBER(name, actual.kind, expected.kind);
    if (expected.kind != KNOWN_NOTHING)
        CHECK(known_equal(actual, expected) && actual.size == expected.size,
              "%s: %u bytes of register %u plus %d", name, actual.size, actual.origin,
              actual.offset);
}

static void a_copy_is_followed_only_while_it_is_certain(void **state)
{
    (void)state;
    const struct known di = {KNOWN_ENTRY, 8, X86_64_DI, 0};
    const struct known nothing = {0};
    const struct {
        const char *name;
        struct bytes code;
        struct known bx;
    } rows[] = {
        {"across a call", CODE(DI_TO_BX CALL), di},
        {"after a call", CODE(CALL DI_TO_BX), nothing},
        {"mov %edi,%ebx", CODE("\x89\xfb"), {KNOWN_ENTRY, 4, X86_64_DI, 0}},
        {"lea 5(%rdi),%rbx", CODE("\x48\x8d\x5f\x05"), {KNOWN_ENTRY, 8, X86_64_DI, 5}},
        {"mov %dh,%bl", CODE("\x88\xf3"), nothing},
        {"mov %dl,%bh", CODE(DI_TO_BX "\x88\xd7"), nothing},
        {"cmove %rsi,%rbx", CODE(DI_TO_BX "\x48\x0f\x44\xde"), nothing},
        {"push and pop", CODE("\x57\x5b"), di},
        {"an argument that is popped", CODE("\x57" CALL "\x5b"), nothing},
        {"a saved register", CODE("\x53" DI_TO_BX CALL "\x5b"), {KNOWN_ENTRY, 8, X86_64_BX, 0}},
        {"a spill", CODE(MAKE_ROOM SPILL_DI CALL STORE_VIA_SI RELOAD_BX), di},
        {"movb $0,15(%rsp)", CODE(MAKE_ROOM SPILL_DI "\xc6\x44\x24\x0f\x00" RELOAD_BX), nothing},
        {"movb $0,16(%rsp)", CODE(MAKE_ROOM SPILL_DI "\xc6\x44\x24\x10\x00" RELOAD_BX), di},
        {"mov %rsp,%rdi", CODE(MAKE_ROOM SPILL_DI "\x48\x89\xe7" CALL RELOAD_BX), nothing},
        {"mov %eax,(%rsp,%rcx)", CODE(MAKE_ROOM SPILL_DI "\x89\x04\x0c" RELOAD_BX), nothing},
        {"a load", CODE(MAKE_ROOM SPILL_DI LOAD_BX), {KNOWN_LOADED, 4, X86_64_DI, 112}},
        {"a load after a store", CODE(STORE_VIA_SI LOAD_BX), nothing},
        {"mov %fs:(%rdi),%ebx", CODE("\x64\x8b\x1f"), nothing},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        check_known(rows[i].name, after(rows[i].code).registers[X86_64_BX], rows[i].bx);
}

static void leave_undoes_an_aligned_frame(void **state)
{
    (void)state;
#define ALIGNED_FRAME "\x55\x48\x89\xe5\x48\x83\xe4\xc0" MAKE_ROOM
    check_known("aligned", after(CODE(ALIGNED_FRAME)).registers[X86_64_SP],
                (struct known){KNOWN_STACK, 8, 4, -24});
    struct contents left = after(CODE(ALIGNED_FRAME CALL "\xc9"));
    check_known("rsp", left.registers[X86_64_SP], (struct known){KNOWN_ENTRY, 8, X86_64_SP, 0});
    check_known("rbp", left.registers[X86_64_BP], (struct known){KNOWN_ENTRY, 8, X86_64_BP, 0});
    assert_int_equal(left.popped_registers, 1 << X86_64_BP);
}

static void a_join_keeps_what_both_paths_agree_on(void **state)
{
    (void)state;
    struct contents joined = after(CODE(DI_TO_BX));
    struct contents narrow = after(CODE("\x89\xfb" STORE_VIA_SI));
    assert_true(contents_join(&joined, &arch_x86_64, &narrow));
    check_known("narrowed", joined.registers[X86_64_BX],
                (struct known){KNOWN_ENTRY, 4, X86_64_DI, 0});
    assert_true(joined.memory_changed);
    assert_false(contents_join(&joined, &arch_x86_64, &narrow));

    struct contents untouched = contents_at_entry();
    assert_true(contents_join(&joined, &arch_x86_64, &untouched));
    assert_int_equal(joined.registers[X86_64_BX].kind, KNOWN_NOTHING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_is_followed_only_while_it_is_certain),
        cmocka_unit_test(leave_undoes_an_aligned_frame),
        cmocka_unit_test(a_join_keeps_what_both_paths_agree_on),
    };
    return cmocka_run_group_tests_name("contents", tests, NULL, NULL);
}

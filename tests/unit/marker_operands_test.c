#include "resolve/marker_operands.h"

#include <elf.h>

#include "output/location_text.h"
#include "tests/unit/check.h"
#include "tests/unit/random.h"

/* The notes are as gcc 12 and clang 14 write them, or as assembly may. An expected operand is its
 * size and then its place, as -n would show it. */
struct row {
    const char *note;
    const char *expected;
};

static enum value_status find_symbol(const void *context, const char *name, uint64_t *address)
{
    (void)context;
    *address = strcmp(name, "count.0") == 0 ? 100 : 8200;
    return strcmp(name, "table") == 0 || *address == 100 ? STATUS_OK : STATUS_UNKNOWN_SYMBOL;
}

static struct marker_operands parse(struct arena *arena, unsigned machine, const char *note)
{
    return marker_operands_parse(arena, arch_for_machine(machine),
                                 (struct marker_symbols){.find = find_symbol}, note);
}

static void check_rows(struct arena *arena, unsigned machine, const struct row *rows, size_t count)
{
    for (const struct row *row = rows; count--; row++) {
        struct marker_operands operands = parse(arena, machine, row->note);
        CLEANUP(buffer_deinit) struct buffer text = {0};
        for (size_t i = 0; i < operands.count; i++) {
            const struct marker_operand *operand = &operands.items[i];
            const struct fetch *fetch = operand->in_memory
                                            ? fetch_load(arena, operand->fetch, 8, SPACE_USER)
                                            : operand->fetch;
            buffer_printf(&text, "%s%c%u ", i ? "; " : "",
                          operand->is_float    ? 'f'
                          : operand->is_signed ? 's'
                                               : 'u',
                          operand->size);
            location_text_add(&text, arch_for_machine(machine), &(struct value){.fetch = fetch});
        }
        CHECK_TEXT(row->note, buffer_text(&text), row->expected);
    }
}

#define UNSUPPORTED "<unsupported location>"

static void test_att(void **state)
{
    static const struct row rows[] = {
        {"", ""},
        {":", ""},
        {"8@%rdi -4@%ebx -2@%si 1@%cl", "u8 %di; s4 %bx; s2 %si; u1 %cx"},
        {"8@%r8 -4@%r11d -2@%r9w -1@%r12b", "u8 %r8; s4 %r11; s2 %r9; s1 %r12"},
        {"1@%sil 1@%dil 1@%bpl 1@%spl 1@%dl", "u1 %si; u1 %di; u1 %bp; u1 %sp; u1 %dx"},
        {"1@%ah -1@%dh", "u1 %ax >> 8; s1 %dx >> 8"},
        {"-4@$5 -4@$-7 1@$-56 4f@$0x10", "s4 5; s4 -7; u1 200; f4 16"},
        {"8@$table+8", "u8 load_bias + 8208"},
        {"-4@-20(%rbp) 8@(%rsp)", "s4 -20(%bp); u8 +0(%sp)"},
        {"1@(%rdi,%rsi) -8@24(%rax,%rsi,8)", "u1 +0(%di + %si); s8 +24(%ax + (%si * 8))"},
        {"4@8(,%rsi,4)", "u4 +8(%si * 4)"},
        {"4@count.0(%rip) 4@table+4(%rip) 4@4+table(%rip) 4@table-4(%rip)",
         "u4 +0(load_bias + 100); u4 +0(load_bias + 8204); u4 +0(load_bias + 8204); "
         "u4 +0(load_bias + 8196)"},
        {"4f@%ecx 8f@%xmm1 16f@40(%rsp)", "f4 %cx; f8 <in a float register>; f16 +40(%sp)"},
        {"4@%fs:own@tpoff 4@%fs:(%rax) 4@own@dtpoff(%rax)",
         "u4 <thread-local>; u4 <thread-local>; u4 <thread-local>"},
        {"8f@.LC1(%rip)", "f8 <unknown symbol>"},
        {"%eax %ax %al 4(%rsi)", "u4 %ax; u2 %ax; u1 %ax; u0 +4(%si)"},
        {"4@8(%rip) 4@(%eax) 8@%rip", "u4 " UNSUPPORTED "; u4 " UNSUPPORTED "; u8 " UNSUPPORTED},
        {"-16@%rax -16@$-3", "s16 " UNSUPPORTED "; s16 " UNSUPPORTED},
        {"8@table@GOTPCREL(%rip) 8@%gs:8", "u8 " UNSUPPORTED "; u8 " UNSUPPORTED},
        {"8@table+table(%rip) 8@8-table(%rax)", "u8 " UNSUPPORTED "; u8 " UNSUPPORTED},
        {"8@(%rax 8@%rbx 8@ 8@%sih",
         "u8 " UNSUPPORTED "; u8 %bx; u8 " UNSUPPORTED "; u8 " UNSUPPORTED},
        {"8@$99999999999999999999", "u8 " UNSUPPORTED},
    };
    check_rows(*state, EM_X86_64, rows, ARRAY_LENGTH(rows));
}

static void test_intel(void **state)
{
    static const struct row rows[] = {
        {"8@rdi -4@r8d 1@ah -4@-7", "u8 %di; s4 %r8; u1 %ax >> 8; s4 -7"},
        {"-4@DWORD PTR -20[rbp] 8@QWORD PTR [rax+24+rsi*8]",
         "s4 -20(%bp); u8 +0((%ax + 24) + (%si * 8))"},
        {"4@DWORD PTR table[rip+4] 8@OFFSET FLAT:table",
         "u4 +0(load_bias + 8204); u8 load_bias + 8200"},
        {"-4@[rsp - 76] 8@[rax + 8*rsi + 16]", "s4 -76(%sp); u8 +16(%ax + (%si * 8))"},
        {"8@[rip + offset table]", "u8 +0(load_bias + 8200)"},
        {"4@DWORD PTR fs:[rax] 4@[rip + 8]", "u4 <thread-local>; u4 " UNSUPPORTED},
        /* To AT&T it is an address. */
        {"-4@4096", "s4 " UNSUPPORTED},
    };
    check_rows(*state, EM_X86_64, rows, ARRAY_LENGTH(rows));
}

static void test_arm64(void **state)
{
    static const struct row rows[] = {
        {"8@x0 -4@w2 1@x30 8@sp 8@xzr", "u8 %x0; s4 %x2; u1 %x30; u8 %sp; u8 0"},
        {"-4@5 -4@-7 1@-56 8@#3", "s4 5; s4 -7; u1 200; u8 3"},
        {"-4@[sp, 12] 8@[x17] 8@[x29, #-8]", "s4 +12(%sp); u8 +0(%x17); u8 -8(%x29)"},
        {"1@[x17, x1] 8@[x0, x17, lsl 3]", "u1 +0(%x17 + %x1); u8 +0(%x0 + (%x17 << 3))"},
        {"8@[x0, w3, uxtw 3] 1@[x0, w3, sxtw]",
         "u8 +0(%x0 + ((u32)%x3 << 3)); u1 +0(%x0 + (s32)%x3)"},
        {"4@[x0, #:lo12:table+4] 4@[x0, #:lo12:.LANCHOR0]", "u4 +12(%x0); u4 <unknown symbol>"},
        {"4f@x9 8f@v0 8f@0 4f@2.5e+0", "f4 %x9; f8 <in a float register>; f8 0; f4 0x40200000"},
        {"[sp, 8] w1", "u0 +8(%sp); u4 %x1"},
        {"-16@x10 8@[x0, 8]! 8@[w0]", "s16 " UNSUPPORTED "; u8 " UNSUPPORTED "; u8 " UNSUPPORTED},
    };
    check_rows(*state, EM_AARCH64, rows, ARRAY_LENGTH(rows));
}

static void test_ppc64le(void **state)
{
    static const struct row rows[] = {
        {"8@3 -4@31 8f@0 8@%r9 8@r10", "u8 %gpr3; s4 %gpr31; f8 %gpr0; u8 %gpr9; u8 %gpr10"},
        {"-4@i5 -4@i-7 1@i-56", "s4 5; s4 -7; u1 200"},
        {"8@0(8) 4@-80(%r1)", "u8 +0(%gpr8); u4 -80(%gpr1)"},
        {"-8@3,10 1@%r27,%r4", "s8 +0(%gpr3 + %gpr10); u1 +0(%gpr27 + %gpr4)"},
        {"8@0,9 8@9,0", "u8 +0(%gpr9); u8 +0(%gpr9 + %gpr0)"},
        {"8f@%f1 8@32 8f@table@toc@l(7)",
         "f8 <in a float register>; u8 " UNSUPPORTED "; f8 " UNSUPPORTED},
    };
    check_rows(*state, EM_PPC64, rows, ARRAY_LENGTH(rows));
}

/* The sanitizers watch the rest. */
static void test_any_text_gives_places_or_reasons(void **state)
{
    (void)state;
    static const char *const parts[] = {
        " ", " ", "8@", "-4@", "4f@", "@",  "%",   "$",   "(",   ")",   "[",     "]",     ",",
        "+", "-", "*",  "#",   "0",   "9",  "rax", "rip", "a",   "x1",  "w2",    "lsl",   "sxtw",
        "i", "r", "h",  "f",   ":",   "\n", "PTR", "x",   "xmm", "fs:", "table", ":lo12:"};
    static const unsigned machines[] = {EM_X86_64, EM_AARCH64, EM_PPC64};
    uint64_t seed = 1;
    for (size_t round = 0; round < 30000; round++) {
        CLEANUP(arena_deinit) struct arena arena = {0};
        const char *note = "";
        for (size_t i = round % 10; i--;)
            note =
                arena_printf(&arena, "%s%s", note, parts[random_below(&seed, ARRAY_LENGTH(parts))]);
        struct marker_operands operands = parse(&arena, machines[round % 3], note);
        for (size_t i = 0; i < operands.count; i++) {
            const struct marker_operand *operand = &operands.items[i];
            CHECK(operand->fetch->op != FETCH_UNAVAILABLE || !operand->in_memory, "%s", note);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_att),
        ARENA_TEST(test_intel),
        ARENA_TEST(test_arm64),
        ARENA_TEST(test_ppc64le),
        cmocka_unit_test(test_any_text_gives_places_or_reasons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

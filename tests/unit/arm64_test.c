/* The arm64 decoder, against what objdump says of a real C library and of random words. */
#include "arch/arm64.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/attributes.h"
#include "tests/unit/check.h"
#include "tests/unit/listing.h"
#include "tests/unit/random.h"

#define OBJDUMP "aarch64-linux-gnu-objdump -M no-aliases "
#define ATOMIC "@(ld@(add|clr|eor|set|[su]max|[su]min)|swp)*"
#define EXCLUSIVE_STORE "st?(l)x[rp]?([bh])"
#define EXCLUSIVE_LOAD "ld?(a)x[rp]?([bh])"

/* What the operands say, such as "x1, w2, [sp, #16]!". */
struct operands {
    uint64_t ahead[4]; /* of any bracket, as sets: empty for what is no general register */
    size_t count;
    uint64_t base;
    uint64_t all;
    int64_t number; /* the first after a # */
    bool steps_first;
    bool steps_last;
};

static uint64_t register_at(const char *text)
{
    if (strncmp(text, "sp", 2) == 0 || strncmp(text, "wsp", 3) == 0)
        return isalpha((unsigned char)text[text[0] == 'w' ? 3 : 2]) ? 0 : register_bit(ARM64_SP);
    bool is_general = (text[0] == 'x' || text[0] == 'w') && isdigit((unsigned char)text[1]);
    return is_general ? register_bit(strtoul(text + 1, NULL, 10)) : 0;
}

static struct operands operands_of(const struct listed *listed)
{
    const char *text = listed->operands;
    const char *number = strchr(text, '#');
    struct operands operands = {.number = number ? (int64_t)strtoull(number + 1, NULL, 0) : 0};
    for (const char *at = text; *at; at++) {
        if (at != text && at[-1] != ' ' && at[-1] != '[')
            continue;
        operands.all |= register_at(at);
        if (at[0] == '[') {
            operands.base = register_at(at + 1);
            operands.steps_first = strstr(at, "]!");
            operands.steps_last = strstr(at, "],");
        } else if (!operands.base && operands.count < ARRAY_LENGTH(operands.ahead)) {
            operands.ahead[operands.count++] = register_at(at);
        }
    }
    return operands;
}

static uint64_t results_of(const struct listed *listed, const struct operands *operands)
{
    if (listed_is(listed, ATOMIC))
        return operands->ahead[1];
    if (listed_is(listed, "@(casp*|ld?(n|x|ax)p?(sw))"))
        return operands->ahead[0] | operands->ahead[1];
    if (listed_is(listed, "@(st*|ccm[pn]|rmif|setf*|cterm*|wf?t)") &&
        !listed_is(listed, EXCLUSIVE_STORE))
        return 0;
    return operands->ahead[0];
}

static void check_branch(const struct listed *listed, const struct instruction *decoded)
{
    const char *comma = strrchr(listed->operands, ',');
    uint64_t target = strtoull(comma ? comma + 1 : listed->operands, NULL, 16);
    bool is_jump = listed_is(listed, "@(b|b?(c).*|[ct]b?(n)z)");
    CHECK(decoded->is_jump == is_jump && (!is_jump || decoded->jump_target == target) &&
              decoded->call_target == (listed_is(listed, "bl") ? target : 0) &&
              decoded->is_call == listed_is(listed, "bl?(r*)") &&
              decoded->is_indirect_jump == listed_is(listed, "br?(a*)") &&
              decoded->falls_through != listed_is(listed, "@(b|b?(c).@(al|nv)|br?(a*)|?(e)ret*)"),
          "%s", listed->line);
}

static unsigned size_accessed(const struct listed *listed)
{
    char kind = listed->operands[0];
    if (listed_is(listed, "*b") || kind == 'b')
        return 1;
    if (listed_is(listed, "*h") || kind == 'h')
        return 2;
    return listed_is(listed, "*sw") || kind == 'w' || kind == 's' ? 4 : kind == 'q' ? 16 : 8;
}

static void check_copy(const struct listed *listed, const struct operands *operands,
                       const struct move *move)
{
    unsigned size = listed->operands[0] == 'w' ? 4 : 8;
    int64_t offset = 0;
    uint64_t source = operands->ahead[1];
    if (listed_is(listed, "@(add|sub)?(s)"))
        offset = operands->number * (strstr(listed->operands, "lsl #12") ? 4096 : 1) *
                 (listed_is(listed, "sub*") ? -1 : 1);
    else if (listed_is(listed, "and?(s)") && !(operands->number & (operands->number + 1)))
        size = (unsigned)__builtin_popcountll((uint64_t)operands->number) / 8;
    else if (listed_is(listed, "[su]bfm") && operands->number == 0)
        size = (unsigned)(strtoul(strrchr(listed->operands, '#') + 1, NULL, 0) + 1) / 8;
    else
        source = listed_is(listed, "orr") && !source && !operands->number ? operands->ahead[2] : 0;
    CHECK(register_bit(move->value) == operands->ahead[0] && register_bit(move->base) == source &&
              move->size == size && move->offset == offset,
          "%s", listed->line);
}

/* Returns the registers that the moves name. */
static uint64_t check_moves(const struct listed *listed, const struct operands *operands,
                            const struct move *moves, size_t count)
{
    uint64_t named = 0;
    uint64_t loaded = 0;
    for (const struct move *move = moves; move < moves + count; move++) {
        if (move->kind == MOVE_NONE || move->base == NO_REGISTER)
            continue;
        named |= register_bit(move->value) | register_bit(move->base);
        if (!operands->base) {
            check_copy(listed, operands, move);
            continue;
        }
        CHECK(register_bit(move->base) == (operands->base & ~loaded), "%s", listed->line);
        if (move->kind == MOVE_COPY) {
            CHECK(move->value == move->base && move->offset == operands->number, "%s",
                  listed->line);
            continue;
        }
        uint64_t distance =
            (uint64_t)(move->offset - (operands->steps_last ? 0 : operands->number));
        CHECK(move->size == size_accessed(listed) && distance % move->size == 0 &&
                  distance / move->size < operands->count &&
                  register_bit(move->value) == operands->ahead[distance / move->size] &&
                  (move->kind == MOVE_LOAD) == listed_is(listed, "ld*"),
              "%s", listed->line);
        /* A pair that names one register twice is unpredictable. */
        if (move->kind == MOVE_LOAD && operands->ahead[0] != operands->ahead[1])
            loaded |= register_bit(move->value);
    }
    return named;
}

/* Returns whether the decoder knows the instruction. */
static bool check(const struct listed *listed)
{
    struct instruction decoded;
    CHECK(arm64_decode((struct bytes){listed->bytes, listed->length}, listed->address, &decoded),
          "%s", listed->line);
    if (listed_is(listed, "@(b|b?(c).*|bl?(r*)|br?(a*)|[ct]b?(n)z|?(e)ret*)")) {
        check_branch(listed, &decoded);
        return true;
    }
    CHECK(decoded.falls_through && !decoded.is_jump && !decoded.is_call, "%s", listed->line);
    if (__builtin_popcountll(decoded.written_registers) > 3) {
        CHECK(decoded.writes_memory && decoded.uprobe_hazard, "%s", listed->line);
        return false;
    }
    if (listed_is(listed, "@(hint|clrex)"))
        return true;
    CHECK(decoded.reserves == listed_is(listed, EXCLUSIVE_LOAD) &&
              decoded.stores_conditionally == listed_is(listed, EXCLUSIVE_STORE),
          "%s", listed->line);

    struct operands operands = operands_of(listed);
    uint64_t results = results_of(listed, &operands);
    uint64_t written = results | (operands.steps_first || operands.steps_last ? operands.base : 0);
    /* The decoder is exact except for SVE, where it may say too much. */
    bool is_scalable = (listed->bytes[3] >> 1 & 0xf) == 2;
    CHECK(is_scalable ? !(written & ~decoded.written_registers)
                      : written == decoded.written_registers,
          "written: %s", listed->line);
    CHECK(decoded.writes_memory == listed_is(listed, "@(st*|cas*|sys|" ATOMIC ")"), "memory: %s",
          listed->line);

    uint64_t named = check_moves(listed, &operands, decoded.moves, ARRAY_LENGTH(decoded.moves));
    bool only_points = listed_is(listed, "@(ld*|prf*|psel)") && !decoded.writes_memory;
    CHECK(only_points || !(operands.all & ~(results | named | decoded.consumed_registers)),
          "read: %s", listed->line);
    return true;
}

static void the_c_library_decodes_as_objdump_lists_it(void **state)
{
    (void)state;
    size_t count;
    size_t known = listing_check(
        OBJDUMP "-d \"$(aarch64-linux-gnu-gcc -print-file-name=libc.so.6)\"", check, &count);
    CHECK(count > 100000 && known > count - count / 200, "%zu of %zu are known", known, count);
}

static void random_words_decode_as_objdump_lists_them(void **state)
{
    enum {
        WORDS = 400000
    };
    uint64_t seed = 1;
    uint32_t *words = arena_alloc(*state, WORDS * sizeof *words);
    for (size_t i = 0; i < WORDS; i++) {
        words[i] = (uint32_t)random_next(&seed);
        /* Many instructions need a field to be all zeros or all ones. */
        uint64_t choices = random_next(&seed);
        static const uint32_t fields[] = {0x1f, 0x1f << 5, 0x1f << 10, 0x3f << 10, 0x1f << 16};
        for (size_t j = 0; j < ARRAY_LENGTH(fields); j++, choices >>= 3) {
            if ((choices & 7) < 2)
                words[i] = choices & 1 ? words[i] | fields[j] : words[i] & ~fields[j];
        }
    }
    size_t count;
    size_t known =
        listing_check_code(OBJDUMP "-D -b binary -m aarch64",
                           (struct bytes){(uint8_t *)words, WORDS * sizeof *words}, check, &count);
    CHECK(count > WORDS / 4 && known > count - count / 10, "%zu of %zu are known", known, count);
}

static struct instruction decode(uint32_t word)
{
    struct instruction instruction;
    CHECK(arm64_decode((struct bytes){(uint8_t *)&word, sizeof word}, 0x1000, &instruction),
          "cannot decode %#x", word);
    return instruction;
}

static bool holds(struct flag_test test, uint64_t value)
{
    value ^= test.flip;
    return ((value & test.any) || __builtin_popcountll(value & test.differ) == 1) != test.negated;
}

static void a_condition_holds_for_the_flags_that_the_manual_gives(void **state)
{
    (void)state;
    for (unsigned flags = 0; flags < 16; flags++) {
        bool n = flags & 8;
        bool z = flags & 4;
        bool c = flags & 2;
        bool v = flags & 1;
        const bool expected[] = {z,  !z,      c,       !c,     n,      !n,           v,
                                 !v, c && !z, !c || z, n == v, n != v, !z && n == v, z || n != v};
        for (uint32_t code = 0; code < ARRAY_LENGTH(expected); code++) {
            struct flag_test test = decode(0x54000040 | code).taken_if;
            CHECK(test.source == ARM64_PSTATE && holds(test, flags << 28 | 0x3c5) == expected[code],
                  "condition %u with flags %#x", code, flags);
        }
    }
}

static void a_branch_on_a_register_tests_its_own_bits(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t word;
        uint64_t taken;
        uint64_t not_taken;
    } rows[] = {
        {"cbz x3", 0xb4000043, 0, UINT64_C(1) << 63},
        {"cbz w3", 0x34000043, UINT64_C(1) << 32, 1},
        {"cbnz w3", 0x35000043, 1U << 31, UINT64_C(1) << 32},
        {"tbz w3, #5", 0x36280043, ~UINT64_C(32), 32},
        {"tbnz x3, #37", 0xb7280043, UINT64_C(1) << 37, 32},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct flag_test test = decode(rows[i].word).taken_if;
        CHECK(test.source == 3 && holds(test, rows[i].taken) && !holds(test, rows[i].not_taken),
              "%s", rows[i].name);
    }
}

static void what_the_kernel_cannot_run_under_a_probe_is_a_hazard(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t word;
        bool is_hazard;
    } rows[] = {
        {"nop", 0xd503201f, false},
        {"bti c", 0xd503245f, false},
        {"paciasp", 0xd503233f, false},
        {"pacibsp", 0xd503237f, false},
        {"xpaclri", 0xd50320ff, false},
        {"mrs tpidr_el0", 0xd53bd040, false},
        {"dmb ish", 0xd5033bbf, false},
        {"ldar", 0xc8dffc20, false},
        {"cas", 0xc8a07c41, false},
        {"ret", 0xd65f03c0, false},
        {"autiasp", 0xd50323bf, true},
        {"autia1716", 0xd503219f, true},
        {"retaa", 0xd65f0bff, true},
        {"blraa", 0xd73f0822, true},
        {"yield", 0xd503203f, true},
        {"svc", 0xd4000001, true},
        {"brk", 0xd4207d00, true},
        {"udf", 0x00000000, true},
        {"msr fpcr", 0xd51b4400, true},
        {"mrs daif", 0xd53b4220, true},
        {"ldxr", 0xc85f7c20, true},
        {"stlxr", 0xc802fc20, true},
        {"casp", 0x48207c82, true},
        {"ldr x0, literal", 0x58000040, true},
        {"ldr d0, literal", 0x5c000040, true},
        {"bc.eq", 0x54000050, true},
        {"cpyfp", 0x19010440, true},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_NUMBER(rows[i].name, decode(rows[i].word).uprobe_hazard != NULL, rows[i].is_hazard);
    CHECK_NUMBER("paciasp", decode(0xd503233f).written_registers, register_bit(ARM64_LR));
    CHECK(decode(0xd503245f).is_nop && !decode(0xd503233f).is_nop,
          "bti is a nop, and paciasp none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_c_library_decodes_as_objdump_lists_it),
        ARENA_TEST(random_words_decode_as_objdump_lists_them),
        cmocka_unit_test(a_condition_holds_for_the_flags_that_the_manual_gives),
        cmocka_unit_test(a_branch_on_a_register_tests_its_own_bits),
        cmocka_unit_test(what_the_kernel_cannot_run_under_a_probe_is_a_hazard),
    };
    return cmocka_run_group_tests_name("arm64", tests, NULL, NULL);
}

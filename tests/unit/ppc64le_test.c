/* The ppc64le decoder, against what objdump says of a real C library and of every opcode. */
#include "arch/ppc64le.h"

#include <stdlib.h>

#include "base/attributes.h"
#include "tests/unit/check.h"
#include "tests/unit/listing.h"

#define OBJDUMP "powerpc64le-linux-gnu-objdump -M raw,power10 --insn-width=8 "
#define WORDS(...)                                                                                 \
    ((struct bytes){(const uint8_t *)(const uint32_t[]){__VA_ARGS__},                              \
                    sizeof((const uint32_t[]){__VA_ARGS__})})

static uint64_t register_at(const char *text)
{
    return text && text[0] == 'r' ? register_bit(strtoul(text + 1, NULL, 10)) : 0;
}

static const char *after(const char *text, int character)
{
    const char *found = strchr(text, character);
    return found ? found + 1 : NULL;
}

/* The first operand is the destination, and a form that updates writes its base. */
static uint64_t listed_as_written(const struct listed *listed)
{
    uint64_t written = listed_is(listed, "@(?(p)st*|cmp?(l)?(i)|t[wd]?(i)|mt*|dcb*|icbi)")
                           ? 0
                           : register_at(listed->operands);
    if (listed_is(listed, "@(l|st)*u?(x)"))
        written |= register_at(after(listed->operands, listed_is(listed, "*x") ? ',' : '('));
    return written;
}

static void check_branch(const struct listed *listed, const struct instruction *decoded)
{
    const char *comma = strrchr(listed->operands, ',');
    uint64_t target = strtoull(comma ? comma + 1 : listed->operands, NULL, 16);
    if (listed_is(listed, "b?(c)"))
        CHECK(decoded->is_jump && decoded->jump_target == target, "%s", listed->line);
    if (listed_is(listed, "bl"))
        CHECK(decoded->is_call && decoded->call_target == target, "%s", listed->line);
    if (listed_is(listed, "bc@(lr|ctr|tar)l"))
        CHECK(decoded->is_call, "%s", listed->line);
    CHECK(decoded->is_indirect_jump == listed_is(listed, "bc@(ctr|tar)"), "%s", listed->line);
}

static void check_access(const struct listed *listed, const struct move *move)
{
    if ((move->kind != MOVE_LOAD && move->kind != MOVE_STORE) || move->base == NO_REGISTER)
        return;
    unsigned size = listed_is(listed, "@(l|st)b*")       ? 1
                    : listed_is(listed, "@(l|st)h*")     ? 2
                    : listed_is(listed, "*@(w|fs|ssp)*") ? 4
                    : listed_is(listed, "@(l|st)xv")     ? 16
                                                         : 8;
    CHECK(move->size == size && move->offset == strtol(after(listed->operands, ','), NULL, 10) &&
              register_bit(move->base) == register_at(after(listed->operands, '(')),
          "%s", listed->line);
}

/* Returns whether the decoder knows the instruction. */
static bool check(const struct listed *listed)
{
    struct instruction decoded;
    CHECK(
        ppc64le_decode((struct bytes){listed->bytes, listed->length}, listed->address, &decoded) &&
            decoded.length == listed->length,
        "%s", listed->line);
    CHECK(decoded.reserves == listed_is(listed, "l?arx") &&
              decoded.stores_conditionally == listed_is(listed, "st?cx."),
          "%s", listed->line);
    if (listed_is(listed, "b?(c?(lr|ctr|tar))?(l)?(a)")) {
        check_branch(listed, &decoded);
        return true;
    }
    CHECK(!decoded.is_jump && !decoded.is_call, "%s", listed->line);
    if (listed_is(listed, "@(sc?(v)|t[wd]?(i))"))
        CHECK(decoded.uprobe_hazard, "%s", listed->line);
    if (__builtin_popcountll(decoded.written_registers) > 2) {
        CHECK(decoded.writes_memory, "%s", listed->line);
        return false;
    }
    CHECK(decoded.is_nop ? listed_is(listed, "ori")
                         : decoded.written_registers == listed_as_written(listed),
          "%s", listed->line);
    CHECK(decoded.writes_memory == listed_is(listed, "@(?(p)st*|dcbz*)"), "%s", listed->line);
    if (listed_as_written(listed) >> 14 && !decoded.is_nop)
        CHECK(decoded.uprobe_hazard, "%s", listed->line);
    check_access(listed, &decoded.moves[0]);
    return true;
}

static void the_c_library_decodes_as_objdump_lists_it(void **state)
{
    (void)state;
    size_t count;
    size_t known = listing_check(
        OBJDUMP "-d \"$(powerpc64le-linux-gnu-gcc -print-file-name=libc.so.6)\"", check, &count);
    CHECK(count > 100000 && known > count - count / 200, "%zu of %zu are known", known, count);
}

static void every_opcode_decodes_as_objdump_lists_it(void **state)
{
    /* Some instructions need a zero in a field, or an even register. */
    static const uint32_t operands[] = {
        4 << 21 | 6 << 16 | 8 << 11, 4 << 21 | 6 << 16, 4 << 21 | 8 << 11,
        4 << 21 | 1 << 16 | 8 << 11, 4 << 21,           0};
    uint32_t *words = arena_alloc(*state, ARRAY_LENGTH(operands) * (64 << 11) * sizeof *words);
    size_t length = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(operands); i++) {
        for (uint32_t code = 2 << 11; code < 64 << 11; code++)
            words[length++] = code >> 11 << 26 | operands[i] | (code & 0x7ff);
    }
    size_t count;
    size_t known = listing_check_code(
        OBJDUMP "-D -b binary -m powerpc:common64 -EL",
        (struct bytes){(const uint8_t *)words, length * sizeof *words}, check, &count);
    CHECK(known > 100000, "%zu of %zu are known", known, count);
}

static struct instruction decode(struct bytes code)
{
    struct instruction instruction;
    CHECK(ppc64le_decode(code, 0x1000, &instruction), "cannot decode");
    return instruction;
}

static void a_copy_promises_only_the_bytes_that_it_keeps(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t word;
        unsigned size;
        int32_t offset;
    } rows[] = {
        {"mr r9,r3", 0x7c691b78, 8, 0},
        {"or r9,r3,r4", 0x7c692378, 0, 0},
        {"extsw r9,r3", 0x7c6907b4, 4, 0},
        {"extsh r9,r3", 0x7c690734, 2, 0},
        {"extsb r9,r3", 0x7c690774, 1, 0},
        {"clrldi r9,r3,32", 0x78690020, 4, 0},
        {"clrldi r9,r3,33", 0x78690060, 3, 0},
        {"clrldi r9,r3,63", 0x786907e0, 0, 0},
        {"srdi r9,r3,32", 0x78690022, 0, 0},
        {"clrlwi r9,r3,24", 0x5469063e, 1, 0},
        {"srwi r9,r3,8", 0x5469c23e, 0, 0},
        {"addi r9,r3,-5", 0x3923fffb, 8, -5},
        {"addis r9,r3,-1", 0x3d23ffff, 8, -65536},
        {"li r9,5", 0x39200005, 0, 0},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct move move = decode(WORDS(rows[i].word)).moves[0];
        CHECK_NUMBER(rows[i].name, move.kind, rows[i].size ? MOVE_COPY : MOVE_NONE);
        if (rows[i].size)
            CHECK(move.value == 9 && move.base == 3 && move.size == rows[i].size &&
                      move.offset == rows[i].offset,
                  "%s", rows[i].name);
    }
}

static void a_branch_names_the_bit_or_the_count_that_it_tests(void **state)
{
    (void)state;
    struct flag_test beq = decode(WORDS(0x41820010)).taken_if;
    CHECK(beq.source == PPC64LE_CR && beq.any == 0x20000000 && !beq.negated, "beq");
    struct flag_test bge_cr7 = decode(WORDS(0x409c0010)).taken_if;
    CHECK(bge_cr7.any == 8 && bge_cr7.negated, "bge cr7");
    struct flag_test bdnz = decode(WORDS(0x42000010)).taken_if;
    CHECK(bdnz.source == PPC64LE_CTR && bdnz.flip == 1 && !bdnz.negated, "bdnz");
    struct instruction beqlr = decode(WORDS(0x4d820020));
    CHECK(beqlr.is_jump && beqlr.falls_through && !beqlr.jump_target, "beqlr");
    CHECK(!decode(WORDS(0x429f0005)).is_call, "bcl 20,31,$+4");
}

static void data_in_the_code_is_stepped_over(void **state)
{
    (void)state;
    enum {
        BCTR = 0x4e800420,
        NOP = 0x60000000
    };
    CHECK_NUMBER("a table", decode(WORDS(BCTR, 12, (uint32_t)-40, 20, NOP)).length, 16);
    CHECK_NUMBER("a tail call", decode(WORDS(BCTR, 0, 0, 0)).length, 4);
    CHECK_NUMBER("a traceback table", decode(WORDS(0, 0x01000000, 0x01000180, NOP)).length, 12);
    CHECK_NUMBER("an abort", decode(WORDS(0, NOP, NOP, NOP)).length, 4);
}

static void the_local_entry_comes_from_the_symbol_or_the_code(void **state)
{
    (void)state;
    const struct local_entries *entries = arch_ppc64le.local_entries;
    static const unsigned offsets[] = {0, 0, 4, 8, 16, 32, 64, 0};
    for (unsigned i = 0; i < ARRAY_LENGTH(offsets); i++)
        CHECK_NUMBER("st_other", entries->from_symbol(i << 5 | 2), offsets[i]);
    CHECK_NUMBER("addis", entries->from_code(WORDS(0x3c4c0002, 0x384277f4)), 8);
    CHECK_NUMBER("lis", entries->from_code(WORDS(0x3c401002, 0x38427f00)), 8);
    CHECK_NUMBER("ld", entries->from_code(WORDS(0xe84cfff8, 0x7c426214)), 8);
    CHECK_NUMBER("a leaf", entries->from_code(WORDS(0x38630001, 0x4e800020)), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_c_library_decodes_as_objdump_lists_it),
        ARENA_TEST(every_opcode_decodes_as_objdump_lists_it),
        cmocka_unit_test(a_copy_promises_only_the_bytes_that_it_keeps),
        cmocka_unit_test(a_branch_names_the_bit_or_the_count_that_it_tests),
        cmocka_unit_test(data_in_the_code_is_stepped_over),
        cmocka_unit_test(the_local_entry_comes_from_the_symbol_or_the_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "image/symbols.h"

#include "tests/unit/check.h"

static void a_suffix_tells_clones_from_fragments(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        bool is_read;
        bool is_fragment;
        bool is_clone;
    } rows[] = {
        {"read", true, false, false},
        {"read.isra.0", true, false, true},
        {"read.constprop.0.isra.0", true, false, true},
        {"read.lto_priv.1", true, false, true},
        {"read.llvm.1234567", true, false, true},
        {"read.cold", false, true, true},
        {"read.cold.3", false, true, true},
        {"read.part.0", false, true, true},
        {"read.isra.0.cold", false, true, true},
        {"read.constprop.0.part.0", false, true, true},
        {"read.part.0.constprop.0", false, true, true},
        {"read.colder", false, false, true},
        {"readv.isra.0", false, false, true},
        {"read_cold", false, false, false},
        {"pread", false, false, false},
        {"rea", false, false, false},
        {"", false, false, false},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct symbol symbol = {.name = rows[i].name};
        CHECK_NUMBER(symbol.name, symbol_is_function(&symbol, "read"), rows[i].is_read);
        CHECK_NUMBER(symbol.name, symbol_is_fragment(&symbol), rows[i].is_fragment);
        CHECK_NUMBER(symbol.name, symbol_is_clone(&symbol), rows[i].is_clone);
    }
}

static void an_address_belongs_to_the_symbol_that_covers_it(void **state)
{
    struct symbol items[] = {
        {.name = "first", .address = 0x100, .size = 0x10},
        {.name = "alias_a", .address = 0x200, .size = 0x20},
        {.name = "alias_b", .address = 0x200, .size = 0x20, .is_global = true},
        {.name = "alias_c", .address = 0x200, .size = 0x08},
        {.name = "unsized", .address = 0x220},
        {.name = "outer", .address = 0x300, .size = 0x100},
        {.name = "inner", .address = 0x310, .size = 0x10},
        {.name = "label", .address = 0x330},
        {.name = "last", .address = 0xffffffff81000000, .size = 0x10},
    };
    static const struct {
        uint64_t address;
        const char *preferred;
        const char *name;
    } rows[] = {
        {0xff, "first", NULL},         {0x100, "other", "first"},
        {0x10f, "other", "first"},     {0x110, "first", NULL},
        {0x200, "other", "alias_b"},   {0x21f, "alias_a", "alias_a"},
        {0x207, "alias_c", "alias_c"}, {0x208, "alias_c", "alias_b"},
        {0x220, "alias_b", "unsized"}, {0x221, "unsized", NULL},
        {UINT64_MAX, "last", NULL},    {0xffffffff8100000f, "other", "last"},
        {0x311, NULL, "inner"},        {0x311, "outer", "outer"},
        {0x320, "inner", "outer"},     {0x330, NULL, "label"},
        {0x331, NULL, "outer"},        {0x3ff, NULL, "outer"},
        {0x400, NULL, NULL},
    };
    struct symbols symbols = {items, ARRAY_LENGTH(items), 0x100};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const struct symbol *found =
            symbols_containing(&symbols, rows[i].address, rows[i].preferred);
        CHECK_TEXT(arena_printf(*state, "%#" PRIx64, rows[i].address), found ? found->name : NULL,
                   rows[i].name);
    }
    assert_null(symbols_containing(&(struct symbols){0}, 0x100, "first"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_suffix_tells_clones_from_fragments),
        ARENA_TEST(an_address_belongs_to_the_symbol_that_covers_it),
    };
    return cmocka_run_group_tests_name("symbols", tests, NULL, NULL);
}

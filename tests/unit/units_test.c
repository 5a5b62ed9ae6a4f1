/* Which units the search by name keeps, for each way that DWARF can spell a name. */
#include "image/units.h"

#include <dwarf.h>

#include "tests/unit/check.h"
#include "tests/unit/dwarf_file.h"

/* A unit whose one child has the given attributes and forms. */
#define FUNCTION_WITH(...)                                                                         \
    BYTES(1, DW_TAG_compile_unit, DW_CHILDREN_yes, 0, 0, 2, DW_TAG_subprogram, DW_CHILDREN_no,     \
          __VA_ARGS__, 0, 0, 0)
#define VALUES(...) BYTES(1, 2, __VA_ARGS__, 0)

/* The offsets are odd ones, which nothing else in a unit spells by chance. */
enum {
    DO_OPEN = 0x21,
    OPEN = DO_OPEN + sizeof "do_open",
    OPENAT = OPEN + sizeof "open",
};

struct row {
    const char *name;
    struct dwarf_unit unit;
    bool is_kept;
};

/* All rows go in one file, so that a unit is also judged apart from its neighbours. */
static void check_search_for_open(struct arena *arena, const struct row *rows, size_t count)
{
    static const struct {
        char padding[DO_OPEN];
        char names[sizeof "do_open\0open\0openat"];
    } strings = {.names = "do_open\0open\0openat"};
    struct dwarf_unit *units = arena_alloc(arena, count * sizeof *units);
    for (size_t i = 0; i < count; i++)
        units[i] = rows[i].unit;
    CLEANUP(dwarf_file_destroy)
    struct dwarf_file file = dwarf_file_create(
        arena, units, count, (struct bytes){(const uint8_t *)&strings, sizeof strings});

    struct unit_index index;
    struct units all;
    struct units kept;
    CHECK_SUCCESS(
        "index",
        unit_index_init(&index, arena, &(struct dwarf_files){.dwarf = file.dwarf, .path = "test"}));
    CHECK_SUCCESS("all", units_that_may_name(&index, arena, NULL, &all));
    CHECK_SUCCESS("open", units_that_may_name(&index, arena, "open", &kept));
    CHECK_NUMBER("all", all.count, count);
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_kept = next < kept.count && kept.dies[next].addr == all.dies[i].addr;
        CHECK(is_kept == rows[i].is_kept, "%s: %s", rows[i].name, is_kept ? "kept" : "lost");
        next += is_kept;
    }
}

static void a_visible_name_decides(void **state)
{
    const struct bytes by_offset = FUNCTION_WITH(DW_AT_name, DW_FORM_strp);
    const struct bytes by_text = FUNCTION_WITH(DW_AT_name, DW_FORM_string);
    const struct row rows[] = {
        {"its offset", {by_offset, VALUES(OPEN, 0, 0, 0)}, true},
        {"a name that it ends", {by_offset, VALUES(DO_OPEN, 0, 0, 0)}, false},
        {"the tail of that name", {by_offset, VALUES(DO_OPEN + 3, 0, 0, 0)}, true},
        {"a name that it begins", {by_offset, VALUES(OPENAT, 0, 0, 0)}, false},
        {"its text", {by_text, VALUES('o', 'p', 'e', 'n', 0)}, true},
        {"longer text", {by_text, VALUES('o', 'p', 'e', 'n', 's', 0)}, false},
        {"an origin in the same unit",
         {FUNCTION_WITH(DW_AT_abstract_origin, DW_FORM_ref4), VALUES(12, 0, 0, 0)},
         false},
    };
    check_search_for_open(*state, rows, ARRAY_LENGTH(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_visible_name_decides),
    };
    return cmocka_run_group_tests_name("units", tests, NULL, NULL);
}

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

typedef struct error *search_function(struct unit_index *, struct arena *, const char *,
                                      struct units *);

/* All rows go in one file, so that a unit is also judged apart from its neighbours. */
static void check_search_for_open(struct arena *arena, search_function *search,
                                  const struct row *rows, size_t count)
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
    CHECK_SUCCESS("open", search(&index, arena, "open", &kept));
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
        {"its offset as a number",
         {FUNCTION_WITH(DW_AT_decl_line, DW_FORM_data4), VALUES(OPEN, 0, 0, 0)},
         false},
        {"a form that the entry gives",
         {FUNCTION_WITH(DW_AT_name, DW_FORM_indirect), VALUES(DW_FORM_strp, OPEN, 0, 0, 0)},
         true},
        {"after a constant of 0 in the abbreviation",
         {FUNCTION_WITH(DW_AT_decl_file, DW_FORM_implicit_const, 0, DW_AT_name, DW_FORM_strp),
          VALUES(OPEN, 0, 0, 0)},
         true},
        {"after a number of any length",
         {FUNCTION_WITH(DW_AT_decl_line, DW_FORM_udata, DW_AT_name, DW_FORM_strp),
          VALUES(0x81, 1, OPEN, 0, 0, 0)},
         true},
        {"a padded code", {by_offset, BYTES(1, 0x82, 0x80, 0, OPEN, 0, 0, 0, 0)}, true},
    };
    check_search_for_open(*state, units_that_may_name, rows, ARRAY_LENGTH(rows));
    check_search_for_open(*state, units_with_function, rows, ARRAY_LENGTH(rows));
}

/* The first child of a unit, and the size of a unit from VALUES with four bytes. */
enum {
    CHILD = DWARF_UNIT_HEADER_SIZE + 1,
    UNIT = CHILD + 6,
};

static void a_declaration_counts_as_a_function_only_if_code_links_to_it(void **state)
{
    const struct bytes kinds =
        BYTES(1, DW_TAG_compile_unit, DW_CHILDREN_yes, 0, 0, 2, DW_TAG_subprogram, DW_CHILDREN_no,
              DW_AT_name, DW_FORM_strp, DW_AT_declaration, DW_FORM_flag_present, 0, 0, 3,
              DW_TAG_subprogram, DW_CHILDREN_no, DW_AT_specification, DW_FORM_ref4, 0, 0, 4,
              DW_TAG_call_site, DW_CHILDREN_no, DW_AT_abstract_origin, DW_FORM_ref4, 0, 0, 5,
              DW_TAG_member, DW_CHILDREN_no, DW_AT_name, DW_FORM_strp, 0, 0, 0);
    const struct row rows[] = {
        {"declared", {kinds, VALUES(OPEN, 0, 0, 0)}, false},
        {"declared and called", {kinds, VALUES(OPEN, 0, 0, 0, 4, CHILD, 0, 0, 0)}, false},
        {"a member", {kinds, BYTES(1, 5, OPEN, 0, 0, 0, 0)}, false},
        {"declared and defined", {kinds, VALUES(OPEN, 0, 0, 0, 3, CHILD, 0, 0, 0)}, true},
        {"defined first", {kinds, BYTES(1, 3, CHILD + 5, 0, 0, 0, 2, OPEN, 0, 0, 0, 0)}, true},
    };
    check_search_for_open(*state, units_with_function, rows, ARRAY_LENGTH(rows));
}

/* Each spelling gets a file of its own, since one such link makes every unit be looked at. */
static void links_are_followed_from_unit_to_unit(void **state)
{
    const struct bytes named = FUNCTION_WITH(DW_AT_name, DW_FORM_strp);
    const struct bytes links[] = {
        FUNCTION_WITH(DW_AT_abstract_origin, DW_FORM_ref_addr),
        FUNCTION_WITH(DW_AT_specification, DW_FORM_ref_addr),
        FUNCTION_WITH(DW_AT_abstract_origin | 0x80, 0, DW_FORM_ref_addr),
        FUNCTION_WITH(DW_AT_specification, DW_FORM_ref_addr | 0x80, 0),
        FUNCTION_WITH(DW_AT_inline, DW_FORM_implicit_const, 0, DW_AT_abstract_origin,
                      DW_FORM_ref_addr),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(links); i++) {
        const struct row rows[] = {
            {"two steps away", {links[i], VALUES(3 * UNIT + CHILD, 0, 0, 0)}, true},
            {"the name", {named, VALUES(OPEN, 0, 0, 0)}, true},
            {"another name", {named, VALUES(OPENAT, 0, 0, 0)}, false},
            {"one step away", {links[i], VALUES(UNIT + CHILD, 0, 0, 0)}, true},
            {"a link to the other name", {links[i], VALUES(2 * UNIT + CHILD, 0, 0, 0)}, false},
        };
        check_search_for_open(*state, units_with_function, rows, ARRAY_LENGTH(rows));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_visible_name_decides),
        ARENA_TEST(a_declaration_counts_as_a_function_only_if_code_links_to_it),
        ARENA_TEST(links_are_followed_from_unit_to_unit),
    };
    return cmocka_run_group_tests_name("units", tests, NULL, NULL);
}

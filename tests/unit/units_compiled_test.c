/* The search by name against a full walk with libdw, on what a real compiler wrote: this
 * program's own DWARF. How much that can show depends on the build, so main picks the tests. */
#include "image/units.h"

#include <dwarf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "image/die.h"
#include "image/image.h"
#include "tests/unit/check.h"

struct use {
    const char *name;
    const Dwarf_CU *unit;
};

struct program {
    struct arena arena;
    Dwarf *dwarf;
    struct use *uses;
    size_t use_count;
    size_t plain_gcc_units; /* of src, and not split: these can be skipped */
};

static void collect_uses(struct program *program, Dwarf_Die *parent)
{
    FOR_EACH_CHILD (child, parent) {
        const char *name = dwarf_diename(&child);
        if (name && *name) {
            program->uses = arena_grow(&program->arena, program->uses, program->use_count,
                                       sizeof *program->uses);
            program->uses[program->use_count++] = (struct use){name, parent->cu};
        }
        collect_uses(program, &child);
    }
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct use *)left)->name, ((const struct use *)right)->name);
}

static void walk_units(struct program *program)
{
    uint8_t type;
    Dwarf_Die die;
    Dwarf_Die split;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(program->dwarf, unit, &unit, NULL, &type, &die, &split) == 0;) {
        /* DWARF 4 keeps these in .debug_types, which is not searched. */
        if (type == DW_UT_type)
            continue;
        const char *producer = die_string(&die, DW_AT_producer);
        const char *file = dwarf_diename(&die);
        program->plain_gcc_units += type == DW_UT_compile && producer && file &&
                                    strstr(producer, "GNU C") &&
                                    strncmp(file, "src/", strlen("src/")) == 0;
        collect_uses(program, type == DW_UT_skeleton ? &split : &die);
    }
    if (program->use_count)
        qsort(program->uses, program->use_count, sizeof *program->uses, by_name);
}

static bool includes(const struct units *units, const Dwarf_CU *unit)
{
    for (size_t i = 0; i < units->count; i++) {
        if (units->dies[i].cu == unit)
            return true;
    }
    return false;
}

static void no_unit_that_uses_a_name_is_lost(void **state)
{
    struct program *program = *state;
    struct unit_index index;
    CHECK_SUCCESS("index", unit_index_init(&index, &program->arena, program->dwarf, "self"));
    CHECK(program->use_count, "the walk found no name");
    /* A search for every name would take too long under the sanitizers. */
    const size_t step = program->use_count / 400 + 1;
    for (size_t sample = 0; sample < program->use_count; sample += step) {
        const char *name = program->uses[sample].name;
        struct units units;
        CHECK_SUCCESS(name, units_that_may_name(&index, &program->arena, name, &units));
        for (size_t i = 0; i < program->use_count; i++)
            CHECK(strcmp(program->uses[i].name, name) != 0 ||
                      includes(&units, program->uses[i].unit),
                  "a unit with '%s' was lost", name);
    }
}

static void units_from_gcc_without_the_name_are_skipped(void **state)
{
    struct program *program = *state;
    struct unit_index index;
    struct units all;
    struct units kept;
    CHECK_SUCCESS("index", unit_index_init(&index, &program->arena, program->dwarf, "self"));
    CHECK_SUCCESS("all", units_that_may_name(&index, &program->arena, NULL, &all));
    CHECK_SUCCESS(__func__, units_that_may_name(&index, &program->arena, __func__, &kept));
    /* A few units may hold the name's offset by chance. */
    assert_in_range(kept.count, 1, all.count - program->plain_gcc_units / 2);
}

/* With no DWARF to search, the one thing left to show is that xprobe sees none either. */
static void a_program_without_dwarf_is_seen_to_have_none(void **state)
{
    (void)state;
    struct image *image;
    CHECK_SUCCESS("open", image_open("/proc/self/exe", &(struct search_paths){0}, &image));
    assert_null(image->dwarf);
    image_destroy(image);
}

int main(void)
{
    int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    struct program program = {.dwarf = dwarf_begin(fd, DWARF_C_READ)};
    const struct CMUnitTest from_gcc[] = {
        cmocka_unit_test_prestate(no_unit_that_uses_a_name_is_lost, &program),
        cmocka_unit_test_prestate(units_from_gcc_without_the_name_are_skipped, &program),
    };
    const struct CMUnitTest from_others[] = {from_gcc[0]};
    const struct CMUnitTest without_dwarf[] = {
        cmocka_unit_test(a_program_without_dwarf_is_seen_to_have_none),
    };

    int failures;
    if (!program.dwarf) {
        failures = cmocka_run_group_tests(without_dwarf, NULL, NULL);
    } else {
        walk_units(&program);
        failures = program.plain_gcc_units ? cmocka_run_group_tests(from_gcc, NULL, NULL)
                                           : cmocka_run_group_tests(from_others, NULL, NULL);
    }
    arena_deinit(&program.arena);
    dwarf_end(program.dwarf);
    close(fd);
    return failures;
}

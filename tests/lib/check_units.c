/* check_units FILE SAMPLE_SIZE: compares the shortcuts of image/units.h with a walk, by libdw,
 * through every entry and line table of FILE. Of each kind of name it tries a seeded sample, or all
 * if there are fewer, and prints how many. It exits with 1 if any answer differs. */
#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "image/die.h"
#include "image/image.h"
#include "tests/unit/random.h"

enum kind {
    KIND_FUNCTION,
    KIND_INLINED,
    KIND_SHORT,
    KIND_TAIL,      /* stored as the end of a longer string */
    KIND_AS_TEXT,   /* stored in the entry itself */
    KIND_ELSEWHERE, /* a function whose name is in another unit than some of its code */
    KIND_OTHER,
    KIND_FILE,
    KIND_COUNT
};

static const char *const kind_names[] = {"functions", "inlined",   "short",  "tails",
                                         "text",      "elsewhere", "others", "files"};

struct unit_list {
    const Dwarf_CU **items;
    size_t count;
};

struct name {
    unsigned kinds;
    bool may_find_more; /* it is a linkage name too, or is declared in DWARF 3's way */
    struct unit_list entries;
    struct unit_list functions;
    struct unit_list line_tables;
};

struct census {
    struct arena arena;
    struct image *image;
    struct table names;
    struct table visited;
    struct strings by_kind[KIND_COUNT];
    struct units imports;
    uint64_t *entries; /* the address of each function */
    size_t entry_count;
    size_t differences;
};

static struct name *note(struct census *census, const char *text, enum kind kind)
{
    void **slot = table_at(&census->names, &census->arena, text, strlen(text));
    struct name *name = *slot = *slot ? *slot : arena_alloc(&census->arena, sizeof *name);
    if (!(name->kinds >> kind & 1))
        strings_add(&census->by_kind[kind], &census->arena, text);
    name->kinds |= 1U << kind;
    return name;
}

static void add_unit(struct census *census, struct unit_list *list, const Dwarf_CU *unit)
{
    if (list->count && list->items[list->count - 1] == unit)
        return;
    list->items = arena_grow(&census->arena, list->items, list->count, sizeof(Dwarf_CU *));
    list->items[list->count++] = unit;
}

static void note_entry(struct census *census, Dwarf_Die *entry)
{
    const char *linkage_name = die_string(entry, DW_AT_linkage_name);
    if (linkage_name && *linkage_name)
        note(census, linkage_name, KIND_OTHER)->may_find_more = true;
    Dwarf_Attribute attribute;
    const char *text = dwarf_formstring(dwarf_attr_integrate(entry, DW_AT_name, &attribute));
    if (!text || !*text)
        return;
    int tag = dwarf_tag(entry);
    bool is_function = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                       !dwarf_hasattr(entry, DW_AT_declaration);
    struct name *name = note(census, text, is_function ? KIND_FUNCTION : KIND_OTHER);
    add_unit(census, &name->entries, entry->cu);
    if (attribute.form == DW_FORM_string)
        note(census, text, KIND_AS_TEXT);
    Dwarf_Attribute declaration;
    if (dwarf_attr(entry, DW_AT_declaration, &declaration) && declaration.form == DW_FORM_flag)
        name->may_find_more = true;
    if (!is_function)
        return;

    add_unit(census, &name->functions, entry->cu);
    struct bytes strings = census->image->units.strings;
    size_t offset = (uintptr_t)text - (uintptr_t)strings.data;
    if (offset > 0 && offset < strings.size && text[-1])
        note(census, text, KIND_TAIL);
    if (strlen(text) <= 4)
        note(census, text, KIND_SHORT);
    if (tag == DW_TAG_inlined_subroutine)
        note(census, text, KIND_INLINED);
    if (attribute.cu != entry->cu)
        note(census, text, KIND_ELSEWHERE);
    Dwarf_Addr address;
    if (tag == DW_TAG_subprogram && dwarf_lowpc(entry, &address) == 0 &&
        image_code_section(census->image, address)) {
        census->entries =
            arena_grow(&census->arena, census->entries, census->entry_count, sizeof address);
        census->entries[census->entry_count++] = address;
    }
}

static void queue_unit(struct census *census, Dwarf_Die unit)
{
    struct units *queue = &census->imports;
    if (!unit.addr || !table_add(&census->visited, &census->arena, &unit.addr, sizeof unit.addr))
        return;
    queue->dies = arena_grow(&census->arena, queue->dies, queue->count, sizeof unit);
    queue->dies[queue->count++] = unit;
}

static void walk(struct census *census, Dwarf_Die *parent)
{
    FOR_EACH_CHILD (child, parent) {
        Dwarf_Die imported;
        if (dwarf_tag(&child) == DW_TAG_imported_unit &&
            die_reference(&child, DW_AT_import, &imported))
            queue_unit(census, imported);
        note_entry(census, &child);
        walk(census, &child);
    }
}

static void note_files(struct census *census, Dwarf_Die *unit)
{
    Dwarf_Lines *rows;
    size_t count = 0;
    const char *previous = NULL;
    if (dwarf_tag(unit) != DW_TAG_compile_unit || dwarf_getsrclines(unit, &rows, &count) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const char *path = dwarf_linesrc(dwarf_onesrcline(rows, i), NULL, NULL);
        if (path && path != previous)
            add_unit(census, &note(census, basename(path), KIND_FILE)->line_tables, unit->cu);
        previous = path;
    }
}

static void queue_file(struct census *census, Dwarf *dwarf)
{
    uint8_t type;
    Dwarf_Die entry;
    Dwarf_Die split;
    for (Dwarf_CU *unit = NULL;
         !dwarf_get_units(dwarf, unit, &unit, NULL, &type, &entry, &split);) {
        if (type != DW_UT_skeleton)
            queue_unit(census, entry);
        else if (split.addr)
            queue_file(census, dwarf_cu_getdwarf(split.cu));
    }
}

static void require(struct error *error)
{
    if (error) {
        printf("%s\n", error->message);
        exit(1);
    }
}

static void compare(struct census *census, const char *search, const char *text,
                    struct unit_list expected, struct units found, bool is_exact)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct table set = {0};
    for (size_t i = 0; i < found.count; i++)
        table_add(&set, &arena, &found.dies[i].cu, sizeof(Dwarf_CU *));
    size_t lost = 0;
    for (size_t i = 0; i < expected.count; i++)
        lost += !table_has(&set, &expected.items[i], sizeof(Dwarf_CU *));
    if (lost || set.count != found.count || (is_exact && found.count != expected.count)) {
        printf("%s '%s': %zu units found, %zu of %zu lost\n", search, text, found.count, lost,
               expected.count);
        census->differences++;
    }
}

static void check_name(struct census *census, const char *text, enum kind kind)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct unit_index *index = &census->image->units;
    const struct name *name = note(census, text, kind);
    struct units found;
    if (kind == KIND_FILE) {
        require(units_that_may_include(index, &arena, text, &found));
        compare(census, "file", text, name->line_tables, found, false);
    } else if (kind == KIND_OTHER || kind == KIND_AS_TEXT) {
        require(units_that_may_name(index, &arena, text, &found));
        compare(census, "name", text, name->entries, found, !name->may_find_more);
    } else {
        require(units_with_function(index, &arena, text, &found));
        compare(census, "function", text, name->functions, found, !name->may_find_more);
    }
}

static void check_addresses(struct census *census)
{
    for (size_t i = 0; i < census->entry_count; i++) {
        Dwarf_Die unit;
        require(unit_at_address(&census->image->units, census->entries[i], &unit));
        if (!unit.addr || dwarf_haspc(&unit, census->entries[i]) != 1) {
            printf("no unit at %#llx\n", (unsigned long long)census->entries[i]);
            census->differences++;
        }
    }
    printf("addresses=%zu\n", census->entry_count);
}

int main(int argc, char **argv)
{
    struct census census = {0};
    const struct search_paths paths = {0};
    if (argc != 3)
        return 2;
    require(image_open(argv[1], &paths, &census.image));
    queue_file(&census, census.image->dwarf);
    for (size_t i = 0; i < census.imports.count; i++) {
        Dwarf_Die unit = census.imports.dies[i];
        walk(&census, &unit);
        note_files(&census, &unit);
    }

    uint64_t seed = 1;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        struct strings *names = &census.by_kind[kind];
        size_t count = SMALLER(names->count, strtoul(argv[2], NULL, 10));
        for (size_t i = 0; i < count; i++) {
            size_t pick = i + random_below(&seed, names->count - i);
            check_name(&census, names->items[pick], kind);
            names->items[pick] = names->items[i];
        }
        printf("%s=%zu ", kind_names[kind], count);
    }
    check_addresses(&census);
    image_destroy(census.image);
    arena_deinit(&census.arena);
    return census.differences != 0;
}

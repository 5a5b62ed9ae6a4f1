#include "image/unit_table.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/buffer.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "image/abbreviations.h"
#include "image/die.h"
#include "image/elf_file.h"
#include "image/split_dwarf.h"

struct error *error_damaged_dwarf(const char *path, const char *format, ...)
{
    CLEANUP(buffer_deinit) struct buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    return error_hint(
        error_create(ERROR_FAILED, "the DWARF in %s is damaged: %s", path, buffer_text(&cause)),
        "build or install it again");
}

struct error *unit_damage(const struct unit_extent *unit)
{
    if (!unit->damage)
        return NULL;
    return error_damaged_dwarf(unit->section->path, "%s (offset %#" PRIx64 " in %s)", unit->damage,
                               unit->damage_offset,
                               unit->section->is_debug_types ? ".debug_types" : ".debug_info");
}

struct error *unit_entry(const struct unit_extent *unit, uint64_t offset, Dwarf_Die *entry)
{
    const struct unit_section *section = unit->section;
    if (section->is_debug_types ? dwarf_offdie_types(section->dwarf, offset, entry)
                                : dwarf_offdie(section->dwarf, offset, entry))
        return NULL;
    return error_damaged_dwarf(section->path, "%s", dwarf_errmsg(-1));
}

/* Returns what is wrong, or NULL. */
static const char *read_header(struct unit_extent *unit)
{
    struct reader reader = {.bytes = unit->section->info, .position = unit->start};
    struct reader rest = dwarf_contribution(&reader, &unit->offset_size);
    if (reader.overrun)
        return "a unit runs past the end of its section";
    unit->end = reader.position;
    uint64_t version = reader_number(&rest, 2);
    if (version < 2 || version > 5)
        return "a unit is not of version 2, 3, 4 or 5";
    unit->version = (uint8_t)version;

    unsigned type = unit->section->is_debug_types ? DW_UT_type : DW_UT_compile;
    if (version == 5) {
        type = reader_byte(&rest);
        unit->address_size = reader_byte(&rest);
    }
    unit->abbreviations = reader_number(&rest, unit->offset_size);
    if (version < 5)
        unit->address_size = reader_byte(&rest);
    if (type == DW_UT_type || type == DW_UT_split_type)
        reader_bytes(&rest, sizeof(uint64_t) + unit->offset_size);
    else if (type == DW_UT_skeleton || type == DW_UT_split_compile)
        reader_bytes(&rest, sizeof(uint64_t));
    unit->first_die = rest.position;
    unit->is_skeleton = type == DW_UT_skeleton;
    if (rest.overrun || type < DW_UT_compile || type > DW_UT_split_type ||
        (unit->address_size != 4 && unit->address_size != 8))
        return "a unit's header makes no sense";
    return NULL;
}

static struct error *list_units(struct unit_index *index, const struct unit_section *section)
{
    /* Reading the headers would map nearly all of it anyway. */
    pages_map(section->info);
    for (uint64_t start = 0; start < section->info.size;) {
        struct unit_extent *unit = arena_alloc(index->arena, sizeof *unit);
        *unit = (struct unit_extent){.section = section, .start = start, .damage_offset = start};
        unit->damage = read_header(unit);
        TRY(unit_damage(unit));
        index->extents =
            arena_grow(index->arena, index->extents, index->count, sizeof(struct unit_extent *));
        index->extents[index->count++] = unit;
        start = unit->end;
    }
    return NULL;
}

static struct bytes debug_bytes(struct unit_index *index, const struct unit_section *section,
                                const char *name)
{
    return elf_section_bytes(
        dwarf_getelf(section->dwarf),
        arena_printf(index->arena, ".debug_%s%s", name, section->is_split ? ".dwo" : ""));
}

/* A string that runs to the end of its section is as good as absent. */
static struct bytes whole_strings(struct bytes strings)
{
    while (strings.size && strings.data[strings.size - 1] != '\0')
        strings.size--;
    return strings;
}

static struct error *add_file(struct unit_index *index, struct unit_section file,
                              const struct unit_section **added)
{
    file.info = debug_bytes(index, &file, "info");
    file.abbreviations = debug_bytes(index, &file, "abbrev");
    file.strings = whole_strings(debug_bytes(index, &file, "str"));
    file.string_offsets = debug_bytes(index, &file, "str_offsets");
    file.line_strings = whole_strings(debug_bytes(index, &file, "line_str"));
    file.addresses = debug_bytes(index, &file, "addr");
    *added = arena_copy(index->arena, &file, sizeof file);
    TRY(list_units(index, *added));

    file.info = debug_bytes(index, &file, "types");
    file.is_debug_types = true;
    return list_units(index, arena_copy(index->arena, &file, sizeof file));
}

struct error *unit_index_init(struct unit_index *index, struct arena *arena,
                              const struct dwarf_files *files)
{
    *index = (struct unit_index){.arena = arena, .files = *files};
    struct unit_section shared = {
        .path = files->shared_path, .dwarf = files->shared, .is_shared = true};
    if (files->shared)
        TRY(add_file(index, shared, &index->shared));
    struct unit_section own = {.path = files->path, .dwarf = files->dwarf, .shared = index->shared};
    TRY(add_file(index, own, &index->own));
    index->strings = index->own->strings;
    return NULL;
}

struct unit_extent *unit_table_find(const struct unit_index *index,
                                    const struct unit_section *section, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct unit_extent *unit = index->extents[middle];
        if (unit->section == section && offset >= unit->start && offset < unit->end)
            return unit;
        /* The shared file's units are listed first, then the image's own. */
        if (unit->section == section ? unit->start < offset
                                     : unit->section->is_shared && !section->is_shared)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static void survey_one(void *context, size_t i, unsigned worker)
{
    (void)worker;
    unit_survey(((struct unit_extent **)context)[i]);
}

struct error *unit_table_survey(struct unit_index *index)
{
    enum {
        USUAL_ABBREVIATION_BYTES = 2000
    };
    size_t count = index->count - index->surveyed;
    if (count)
        parallel_for(count, count * USUAL_ABBREVIATION_BYTES, survey_one,
                     index->extents + index->surveyed);
    for (; index->surveyed < index->count; index->surveyed++)
        TRY(unit_damage(index->extents[index->surveyed]));
    return NULL;
}

struct error *unit_table_add_split(struct unit_index *index, struct unit_extent *skeleton)
{
    if (skeleton->split)
        return NULL;
    Dwarf_Die entry;
    Dwarf_Die split;
    struct unit_section file = {.is_split = true, .symbols = index->files.symbols};
    TRY(unit_entry(skeleton, skeleton->first_die, &entry));
    TRY(split_dwarf_link(&index->files, index->arena, &entry, &split, &file.path));
    strings_add(&index->split_paths, index->arena, file.path);
    file.dwarf = dwarf_cu_getdwarf(split.cu);

    size_t first = index->count;
    const struct unit_section *section;
    struct error *error = add_file(index, file, &section);
    for (size_t i = first; i < index->count && !error; i++) {
        struct unit_extent *unit = index->extents[i];
        unit_survey(unit);
        error = unit_damage(unit);
        if (!error && unit->section == section && unit->first_die == dwarf_dieoffset(&split))
            skeleton->split = unit;
    }
    if (!error && !skeleton->split)
        error = error_damaged_dwarf(file.path, "its unit is not where libdw found it");
    if (error) {
        skeleton->split = NULL;
        /* arena_grow can take up a shorter array again. */
        index->count = first;
    }
    return error;
}

/* Otherwise a survey would find nothing that a search by name has to know. */
static bool has_indirect_names(const struct unit_index *index)
{
    const struct unit_section *own = index->own;
    return index->shared || own->string_offsets.size ||
           own->addresses.size || /* DWARF 4's skeletons need it */
           abbreviations_may_link_units(own->abbreviations);
}

struct error *unit_table_complete(struct unit_index *index)
{
    if (index->is_complete || index->count == 0)
        return NULL;
    if (has_indirect_names(index))
        TRY(unit_table_survey(index));
    for (size_t i = 0; i < index->count; i++) {
        if (index->extents[i]->is_skeleton)
            TRY(unit_table_add_split(index, index->extents[i]));
    }
    index->is_complete = true;
    return NULL;
}

static struct error *mark_imports_of(struct unit_index *index, const struct unit_extent *unit,
                                     unsigned depth)
{
    Dwarf_Die root;
    TRY(unit_entry(unit, unit->first_die, &root));
    FOR_EACH_CHILD (child, &root) {
        Dwarf_Die target;
        if (dwarf_tag(&child) != DW_TAG_imported_unit)
            continue;
        if (!die_reference(&child, DW_AT_import, &target) || depth > DIE_DEEPEST_NESTING)
            return error_damaged_dwarf(unit->section->path, "a unit imports one that is not there");
        if (dwarf_cu_getdwarf(target.cu) != index->files.shared)
            continue;
        struct unit_extent *imported =
            unit_table_find(index, index->shared, dwarf_dieoffset(&target));
        if (imported && !imported->is_imported) {
            imported->is_imported = true;
            TRY(mark_imports_of(index, imported, depth + 1));
        }
    }
    return NULL;
}

struct error *unit_table_mark_imports(struct unit_index *index)
{
    for (size_t i = 0; i < index->count && !index->knows_imports; i++) {
        if (index->extents[i]->section == index->own)
            TRY(mark_imports_of(index, index->extents[i], 0));
    }
    index->knows_imports = true;
    return NULL;
}

/* The search by name. An entry has a name as text, as the offset of a string, as an index of such
 * an offset, or by a link to another entry. Each leaves bytes that can be scanned for. */
#include "image/units.h"

#include <inttypes.h>

#include "base/parallel.h"
#include "base/scan.h"
#include "image/function_filter.h"
#include "image/split_dwarf.h"
#include "image/unit_reader.h"

struct search {
    struct arena arena;
    struct unit_extent **extents;
    size_t count;
    size_t bytes;
    bool has_links; /* between units */
    struct name_query query;
    struct bytes spellings[2]; /* the name, with each character that may end it */
    size_t spelling_count;
    struct unit_findings *findings; /* for each extent */
    struct pattern_set *patterns;
    struct unit_scratch scratch[PARALLEL_MOST_WORKERS];
};

static void search_init(struct search *search, struct unit_extent **extents, size_t count)
{
    search->extents = extents;
    search->count = count;
    search->findings = arena_alloc(&search->arena, count * sizeof *search->findings);
    for (size_t i = 0; i < count; i++) {
        search->bytes += extents[i]->end - extents[i]->start;
        search->has_links |= extents[i]->links_outward;
    }
}

static void search_deinit(struct search *search)
{
    for (size_t i = 0; i < search->count; i++)
        unit_findings_deinit(&search->findings[i]);
    for (size_t i = 0; i < PARALLEL_MOST_WORKERS; i++)
        unit_scratch_deinit(&search->scratch[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(search->query.known); i++)
        buffer_deinit(&search->query.known[i].bytes);
    arena_deinit(&search->arena);
}

static struct error *run(struct search *search, void (*job)(void *, size_t, unsigned))
{
    parallel_for(search->count, search->bytes, job, search);
    for (size_t i = 0; i < search->count; i++)
        TRY(unit_damage(search->extents[i]));
    return NULL;
}

/* libdw reports a bad range list or address index as it would a function without code. */
static struct error *check_addresses(const struct unit_extent *unit, uint64_t offset)
{
    Dwarf_Die entry;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    TRY(unit_entry(unit, offset, &entry));
    ptrdiff_t next = dwarf_hasattr(&entry, DW_AT_low_pc) ? dwarf_lowpc(&entry, &start) : 0;
    if (next == 0 && dwarf_hasattr(&entry, DW_AT_ranges)) {
        while ((next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0)
            continue;
    }
    if (next == 0)
        return unit->section->is_split
                   ? split_dwarf_check_size(&entry, unit->section->symbols, unit->section->path)
                   : NULL;
    return error_damaged_dwarf(unit->section->path,
                               "the addresses of the entry at %#" PRIx64 " cannot be read", offset);
}

static struct error *hand_out(struct search *search, size_t i, struct arena *arena,
                              struct units *units)
{
    struct unit_extent *unit = search->extents[i];
    const struct entry_offsets *indirect = &search->findings[i].indirect;
    for (size_t j = 0; j < entry_offsets_count(indirect); j++)
        TRY(check_addresses(unit, entry_offsets_at(indirect, j)));
    unit->is_checked = true;
    units->dies = arena_grow(arena, units->dies, units->count, sizeof(Dwarf_Die));
    return unit_entry(unit, unit->first_die, &units->dies[units->count++]);
}

static void read_unchecked(void *context, size_t i, unsigned worker)
{
    struct search *search = context;
    if (!search->extents[i]->is_checked)
        unit_read(search->extents[i], &search->query, &search->scratch[worker],
                  &search->findings[i]);
}

struct error *units_open(struct arena *arena, struct unit_extent **extents, size_t count,
                         struct units *units)
{
    CLEANUP(search_deinit) struct search search = {0};
    search_init(&search, extents, count);
    TRY(run(&search, read_unchecked));
    *units = (struct units){0};
    for (size_t i = 0; i < count; i++)
        TRY(hand_out(&search, i, arena, units));
    return NULL;
}

static void add_offset(struct search *search, uint64_t offset)
{
    /* In 64-bit DWARF, these are the first four of its bytes. */
    uint32_t bytes = htole32((uint32_t)offset);
    pattern_set_add(search->patterns, &search->arena, &bytes, sizeof bytes);
}

/* The linker stores "open" as the tail of "do_open", so every occurrence has its own offset. */
static void add_spellings(struct search *search, struct bytes strings)
{
    for (size_t i = 0; i < search->spelling_count; i++) {
        struct bytes name = search->spellings[i];
        for (size_t at = 0; (at = bytes_find(strings, at, name)) < strings.size; at += name.size)
            add_offset(search, at);
    }
}

static void spell(struct search *search, const char *text, size_t size)
{
    search->spellings[search->spelling_count++] = (struct bytes){(const uint8_t *)text, size};
    pattern_set_add(search->patterns, &search->arena, text, size);
}

static bool holds_spelling(const struct search *search, struct bytes bytes)
{
    for (size_t i = 0; i < search->spelling_count; i++) {
        if (bytes_find(bytes, 0, search->spellings[i]) < bytes.size)
            return true;
    }
    return false;
}

static bool holds_pattern(const struct search *search, const struct unit_extent *unit)
{
    return pattern_set_occurs_in(
        search->patterns,
        (struct bytes){unit->section->info.data + unit->start, unit->end - unit->start});
}

static bool may_name(struct search *search, const struct unit_extent *unit, unsigned worker)
{
    const struct unit_section *section = unit->section;
    if (unit->is_skeleton)
        return false;
    /* A .dwo file has its own strings, and uses them all. */
    if (section->is_split)
        return holds_spelling(search, section->strings) || holds_spelling(search, section->info);
    if (pattern_set_occurs_in(search->patterns, unit->string_offsets))
        return true;
    if (search->query.functions_only && !search->has_links)
        return unit_may_hold_function(unit, search->patterns,
                                      &search->scratch[worker].abbreviations);
    return holds_pattern(search, unit);
}

static void read_if_it_may_name(void *context, size_t i, unsigned worker)
{
    struct search *search = context;
    if (may_name(search, search->extents[i], worker))
        unit_read(search->extents[i], &search->query, &search->scratch[worker],
                  &search->findings[i]);
}

static void read_if_it_may_link(void *context, size_t i, unsigned worker)
{
    struct search *search = context;
    struct unit_extent *unit = search->extents[i];
    if (unit->links_outward && !unit->is_skeleton && !unit->section->is_split &&
        holds_pattern(search, unit))
        unit_read(unit, &search->query, &search->scratch[worker], &search->findings[i]);
}

/* Makes the entries that were found in the last round the patterns of the next. */
static void aim_at_new_entries(struct search *search)
{
    struct entry_offsets fresh[2] = {0};
    search->patterns = arena_alloc(&search->arena, sizeof *search->patterns);
    for (size_t i = 0; i < search->count; i++) {
        const struct unit_section *section = search->extents[i]->section;
        const struct entry_offsets *named = &search->findings[i].named;
        for (size_t j = 0; j < entry_offsets_count(named); j++) {
            uint64_t offset = entry_offsets_at(named, j);
            if (section->is_split || section->is_debug_types ||
                entry_offsets_have(&search->query.known[section->is_shared], offset))
                continue;
            buffer_add(&fresh[section->is_shared].bytes, &offset, sizeof offset);
            add_offset(search, offset);
        }
    }
    for (size_t i = 0; i < ARRAY_LENGTH(fresh); i++) {
        if (fresh[i].bytes.length)
            buffer_add(&search->query.known[i].bytes, fresh[i].bytes.data, fresh[i].bytes.length);
        entry_offsets_sort(&search->query.known[i]);
        buffer_deinit(&fresh[i].bytes);
    }
}

/* LTO and dwz leave a copy of a function in one unit and its name in another. */
static struct error *follow_links_between_units(struct search *search)
{
    while (search->has_links) {
        aim_at_new_entries(search);
        if (search->patterns->count == 0)
            break;
        TRY(run(search, read_if_it_may_link));
    }
    return NULL;
}

static struct error *is_in_use(struct unit_index *index, const struct unit_extent *unit,
                               bool *result)
{
    if (unit->section->is_shared)
        TRY(unit_table_mark_imports(index));
    *result = !unit->is_skeleton && (!unit->section->is_shared || unit->is_imported);
    return NULL;
}

static struct error *find_all(struct unit_index *index, struct arena *arena, struct units *units)
{
    struct unit_extent **used = arena_alloc(arena, index->count * sizeof(struct unit_extent *));
    size_t count = 0;
    for (size_t i = 0; i < index->count; i++) {
        bool is_used;
        TRY(is_in_use(index, index->extents[i], &is_used));
        if (is_used)
            used[count++] = index->extents[i];
    }
    return units_open(arena, used, count, units);
}

static struct error *find(struct unit_index *index, struct arena *arena, struct name_query query,
                          struct units *units)
{
    *units = (struct units){0};
    TRY(unit_table_complete(index));
    if (index->count == 0 || (query.name && !*query.name))
        return NULL;
    if (!query.name)
        return find_all(index, arena, units);

    CLEANUP(search_deinit) struct search search = {.query = query};
    search_init(&search, index->extents, index->count);
    search.patterns = arena_alloc(&search.arena, sizeof *search.patterns);
    spell(&search, query.name, strlen(query.name) + 1);
    if (query.or_instances)
        spell(&search, arena_printf(&search.arena, "%s<", query.name), strlen(query.name) + 1);
    add_spellings(&search, index->own->strings);
    add_spellings(&search, index->own->line_strings);
    if (index->shared) {
        add_spellings(&search, index->shared->strings);
        add_spellings(&search, index->shared->line_strings);
    }
    TRY(run(&search, read_if_it_may_name));
    TRY(follow_links_between_units(&search));

    for (size_t i = 0; i < search.count; i++) {
        bool is_used = false;
        if (search.findings[i].is_wanted)
            TRY(is_in_use(index, search.extents[i], &is_used));
        if (is_used)
            TRY(hand_out(&search, i, arena, units));
    }
    return NULL;
}

struct error *units_that_may_name(struct unit_index *index, struct arena *arena, const char *name,
                                  struct units *units)
{
    return find(index, arena, (struct name_query){.name = name}, units);
}

static struct error *find_functions(struct unit_index *index, struct arena *arena,
                                    struct name_query query, struct units *units)
{
    query.functions_only = true;
    TRY(find(index, arena, query, units));
    for (size_t i = 0; query.name && i < units->count; i++)
        TRY(unit_check_lines(index, &units->dies[i]));
    return NULL;
}

struct error *units_with_function(struct unit_index *index, struct arena *arena, const char *name,
                                  struct units *units)
{
    return find_functions(index, arena, (struct name_query){.name = name}, units);
}

struct error *units_with_template(struct unit_index *index, struct arena *arena, const char *name,
                                  struct units *units)
{
    return find_functions(index, arena, (struct name_query){.name = name, .or_instances = true},
                          units);
}

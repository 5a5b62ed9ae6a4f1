#include "resolve/point.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/table.h"
#include "resolve/function.h"
#include "resolve/instruction_points.h"
#include "resolve/kernel_functions.h"
#include "resolve/line_points.h"

static struct error *explain_too_many(const struct point_search *search)
{
    return error_hint(error_at(ERROR_FAILED, search->point->span,
                               "this point has more than %" PRIu64 " site%s", search->most_sites,
                               search->most_sites == 1 ? "" : "s"),
                      "narrow it, add --no-inlines, or raise --max-probes; xprobe never traces "
                      "only some of them");
}

struct error *point_check_site_count(const struct point_search *search, size_t so_far)
{
    /* Some of them may yet be dropped, so a count that is near the limit proves nothing. */
    enum {
        MARGIN = 2000
    };
    bool is_hopeless = search->most_sites && !search->no_inlines && so_far > MARGIN &&
                       (so_far - MARGIN) / 2 > search->most_sites;
    return is_hopeless ? explain_too_many(search) : NULL;
}

/* Returns false, and drops nothing, if they are all inlined. */
static bool keep_out_of_line(struct instances *instances)
{
    size_t kept = 0;
    for (size_t i = 0; i < instances->count; i++) {
        if (instances->items[i].kind != INSTANCE_INLINED)
            instances->items[kept++] = instances->items[i];
    }
    if (instances->count && kept == 0)
        return false;
    instances->count = kept;
    return true;
}

static struct error *find_calls(struct point_search *search)
{
    struct instances stated;
    TRY(kernel_functions_collect(search, &stated));
    if (search->no_inlines)
        keep_out_of_line(&stated);
    function_entries_refine(search, &stated);
    if (search->found.count == 0 && !search->missing)
        search->missing = search->point->function;
    return NULL;
}

static struct error *explain_only_inlined(const struct point_spec *point)
{
    return error_hint(error_at(ERROR_NOT_FOUND, point->span, "'%.*s' is only in inlined code",
                               SPAN_TEXT(point->span)),
                      "leave out --no-inlines");
}

/* The linker keeps one of the units' copies of a C++ inline function, and points the DWARF of them
 * all at it. Identical functions that it folds are the same case. */
static void drop_second_descriptions(struct point_search *search)
{
    struct instances *found = &search->found;
    struct table owners = {0};
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        const struct instance *instance = &found->items[i];
        void **owner = table_at(&owners, search->arena, &instance->function_entry,
                                sizeof instance->function_entry);
        *owner = *owner ? *owner : instance->function.addr;
        if (*owner == instance->function.addr || !instance->function.addr)
            found->items[kept++] = *instance;
    }
    found->count = kept;
}

/* At one address, statements run in the order of their views. */
static int by_entry(const void *left, const void *right)
{
    const struct instance *a = left;
    const struct instance *b = right;
    if (a->entry.address != b->entry.address)
        return COMPARE(a->entry.address, b->entry.address);
    if (a->entry.view != b->entry.view)
        return COMPARE(a->entry.view, b->entry.view);
    if (a->die.addr != b->die.addr)
        return COMPARE((uintptr_t)a->die.addr, (uintptr_t)b->die.addr);
    if (a->position.line != b->position.line)
        return COMPARE(a->position.line, b->position.line);
    return COMPARE(a->approach.address, b->approach.address);
}

struct error *point_find(struct point_search *search)
{
    switch (search->point->kind) {
    case POINT_ENTRY:
        TRY(find_calls(search));
        break;
    case POINT_OFFSET:
    case POINT_ADDRESS:
        TRY(instruction_points_find(search));
        break;
    default:
        TRY(line_points_find(search));
    }
    drop_second_descriptions(search);
    if (search->no_inlines && !keep_out_of_line(&search->found))
        return explain_only_inlined(search->point);
    if (search->most_sites && search->found.count > search->most_sites)
        return explain_too_many(search);
    if (search->found.count)
        qsort(search->found.items, search->found.count, sizeof(struct instance), by_entry);
    return NULL;
}

struct error *function_find(struct image *image, struct arena *arena, const char *name,
                            struct instances *instances)
{
    struct point_spec point = {.function = name, .names = {&(struct pattern){.text = name}, 1}};
    struct point_search search = {.image = image, .arena = arena, .point = &point};
    TRY(point_find(&search));
    *instances = search.found;
    return NULL;
}

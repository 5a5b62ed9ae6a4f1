#include "resolve/kernel_functions.h"

#include <string.h>

#include "base/table.h"
#include "base/text.h"
#include "resolve/function.h"
#include "resolve/moved_callers.h"
#include "resolve/system_call.h"

/* `*found` stays empty if there is no such function. */
static struct error *collect(struct point_search *search, struct pattern name,
                             struct instances *found)
{
    const struct point_spec *whole = search->point;
    struct point_spec point = *whole;
    point.names = (struct patterns){&name, 1};
    search->point = &point;
    struct error *error = functions_collect(search, found);
    search->point = whole;
    search->missing = NULL;
    return error;
}

static struct error *collect_successor(struct point_search *search,
                                       const struct moved_callers *moved, struct instances *found)
{
    TRY(collect(search, (struct pattern){.text = moved->successor}, found));
    for (size_t i = 0; i < found->count; i++)
        found->items[i].name = moved->function;
    strings_add(&search->warnings, search->arena,
                arena_printf(search->arena,
                             "%s: its callers have moved to %s, which is probed instead%s",
                             moved->function, moved->successor, moved->difference));
    return NULL;
}

static struct error *collect_wrappers(struct point_search *search, struct pattern name,
                                      struct instances *found)
{
    const char *prefix = system_call_prefix(search->image);
    if (!*prefix || !text_starts_with(name.text, SYSTEM_CALL_START) ||
        (found->count && !name.is_glob))
        return NULL;
    struct instances wrappers;
    name.text = arena_printf(search->arena, "%s%s", prefix, name.text);
    TRY(collect(search, name, &wrappers));
    for (size_t i = 0; i < wrappers.count; i++) {
        wrappers.items[i].name += strlen(prefix);
        instances_add(found, search->arena, wrappers.items[i]);
    }
    return NULL;
}

static struct error *collect_name(struct point_search *search, struct pattern name,
                                  struct instances *found)
{
    const struct moved_callers *moved = moved_callers_of(search->image, name.text);
    /* An offset is read off the listing of the function that it names. */
    if (moved && search->point->kind == POINT_ENTRY)
        return collect_successor(search, moved, found);
    TRY(collect(search, name, found));
    TRY(collect_wrappers(search, name, found));
    const char *warning = found->count && !name.is_glob
                              ? system_call_warning(search->image, search->arena, found->items)
                              : NULL;
    if (warning)
        strings_add(&search->warnings, search->arena, warning);
    return NULL;
}

static bool has_special_name(const struct point_search *search)
{
    const struct patterns *names = &search->point->names;
    for (size_t i = 0; search->image->is_kernel && i < names->count; i++) {
        if (text_starts_with(names->items[i].text, SYSTEM_CALL_START) ||
            moved_callers_of(search->image, names->items[i].text))
            return true;
    }
    return false;
}

struct error *kernel_functions_collect(struct point_search *search, struct instances *stated)
{
    if (!has_special_name(search))
        return functions_collect(search, stated);
    const struct patterns *names = &search->point->names;
    struct table seen = {0};
    *stated = (struct instances){0};
    for (size_t i = 0; i < names->count; i++) {
        struct instances found;
        TRY(collect_name(search, names->items[i], &found));
        if (!found.count) {
            search->missing = names->items[i].text;
            stated->count = 0;
            break;
        }
        for (const struct instance *one = found.items; one < found.items + found.count; one++) {
            uint64_t key[] = {one->entry.address,
                              one->kind == INSTANCE_INLINED ? (uintptr_t)one->die.addr : 0};
            if (table_add(&seen, search->arena, key, sizeof key))
                instances_add(stated, search->arena, *one);
        }
    }
    return NULL;
}

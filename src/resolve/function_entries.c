/* Takes stated entries, of any number of functions, through the checks that each needs: unit by
 * unit against the line table, and then function by function against the control flow. */
#include "resolve/function.h"

#include <stdlib.h>
#include <string.h>

#include "resolve/go_entry.h"
#include "resolve/inlined_entries.h"
#include "resolve/repeated_entries.h"

static int by_unit(const void *left, const void *right)
{
    return COMPARE((uintptr_t)((const struct instance *)left)->function.cu,
                   (uintptr_t)((const struct instance *)right)->function.cu);
}

static int by_code_then_name(const void *left, const void *right)
{
    const struct instance *a = left;
    const struct instance *b = right;
    if (a->function.addr != b->function.addr)
        return COMPARE((uintptr_t)a->function.addr, (uintptr_t)b->function.addr);
    return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

/* Takes the leading instances that compare equal off `rest`. */
static struct instances take_group(struct instances *rest,
                                   int (*compare)(const void *, const void *))
{
    struct instances group = {rest->items, 1};
    while (group.count < rest->count && compare(group.items, group.items + group.count) == 0)
        group.count++;
    rest->items += group.count;
    rest->count -= group.count;
    return group;
}

static struct instances sorted(struct instances *instances,
                               int (*compare)(const void *, const void *))
{
    if (instances->count)
        qsort(instances->items, instances->count, sizeof *instances->items, compare);
    return *instances;
}

static bool has_inlined(const struct instances *instances)
{
    for (size_t i = 0; i < instances->count; i++) {
        if (instances->items[i].kind == INSTANCE_INLINED)
            return true;
    }
    return false;
}

void function_entries_refine(struct point_search *search, struct instances *stated)
{
    go_drop_wrappers(search->image, stated);
    struct instances repeats = {0};
    for (struct instances rest = sorted(stated, by_unit); rest.count;) {
        struct instances group = take_group(&rest, by_unit);
        if (has_inlined(&group))
            repeated_entries_add(&group, &repeats, search->arena);
    }
    for (size_t i = 0; i < repeats.count; i++)
        instances_add(stated, search->arena, repeats.items[i]);

    CLEANUP(flow_deinit) struct flow flow = {0};
    const void *loaded_function = NULL;
    for (struct instances rest = sorted(stated, by_code_then_name); rest.count;) {
        struct instances group = take_group(&rest, by_code_then_name);
        struct instance *first = group.items;
        if (has_inlined(&group) && first->function.addr != loaded_function) {
            flow_load(&flow, search->image, &first->function, first->function_entry);
            loaded_function = first->function.addr;
        }
        inlined_entries_refine(&group, &flow, &search->found, search->arena);
    }
}

#include "run/kernel_names.h"

#include <string.h>

#include "base/text.h"

struct holders {
    uint64_t first_address;
    size_t count;
};

void kernel_names_deinit(struct kernel_names *names)
{
    arena_deinit(&names->arena);
}

/* BTF gives a clone the name of the function that it came from. A fragment has no prototype. */
static size_t stem_length(const char *name)
{
    size_t stem = strcspn(name, ".");
    bool is_fragment =
        text_starts_with(name + stem, ".cold") || text_starts_with(name + stem, ".part");
    return is_fragment ? strlen(name) : stem;
}

static void index_names(struct kernel_names *names)
{
    struct kallsyms own = {0};
    if (!names->kallsyms)
        error_destroy(kallsyms_read(KALLSYMS_PATH, &names->arena, &own));
    const struct kallsyms *kallsyms = names->kallsyms ? names->kallsyms : &own;
    struct holders *all = arena_alloc(&names->arena, kallsyms->count * sizeof *all);
    for (size_t i = 0; i < kallsyms->count; i++) {
        const struct kallsyms_entry *entry = &kallsyms->entries[i];
        if (text_starts_with(entry->name, "__pfx_") || text_starts_with(entry->name, "__ks"))
            continue;
        void **slot =
            table_at(&names->by_name, &names->arena, entry->name, stem_length(entry->name));
        if (!*slot) {
            all[i].first_address = entry->address;
            *slot = &all[i];
        }
        ((struct holders *)*slot)->count++;
    }
    names->was_read = true;
}

static const struct holders *find(struct kernel_names *names, const char *name)
{
    if (!names->was_read)
        index_names(names);
    return table_get(&names->by_name, name, strlen(name));
}

bool kernel_names_has(struct kernel_names *names, const char *name)
{
    return find(names, name) != NULL;
}

bool kernel_names_is_unique(struct kernel_names *names, const char *name)
{
    const struct holders *holders = find(names, name);
    return holders && holders->count == 1;
}

uint64_t kernel_names_address(struct kernel_names *names, const struct site *site)
{
    const struct object *object = site->object;
    if (object->module)
        return site->address;
    const struct holders *anchor = find(names, object->anchor);
    return anchor && anchor->first_address
               ? anchor->first_address + (site->address - object->anchor_address)
               : 0;
}

/* Lists the functions of an image, and picks the one that a misspelt name meant. */
#include "resolve/function.h"

#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/table.h"
#include "base/text.h"
#include "resolve/system_call.h"

struct listing {
    const struct image *image;
    struct arena *arena;
    bool with_inlined;
    struct table seen;
    struct strings names;
};

static void list_name(struct listing *listing, const char *name)
{
    if (name && *name && table_add(&listing->seen, listing->arena, name, strlen(name)))
        strings_add(&listing->names, listing->arena, name);
}

static void list_copy(void *context, struct copy *copy)
{
    struct listing *listing = context;
    struct instance instance;
    if ((listing->with_inlined || !copy->is_inlined) &&
        function_entry_of(listing->image, copy, &instance) &&
        !function_is_boot_code(listing->image, instance.entry.address))
        list_name(listing, instance.name);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

struct error *function_names(struct image *image, struct arena *arena, bool with_inlined,
                             struct strings *names)
{
    struct listing listing = {.image = image, .arena = arena, .with_inlined = with_inlined};
    for (size_t i = 0; i < image->symbols.count; i++) {
        const struct symbol *symbol = &image->symbols.items[i];
        if (!symbol_is_fragment(symbol) && image_code_section(image, symbol->address) &&
            !function_is_boot_code(image, symbol->address))
            list_name(&listing, function_of_symbol(arena, symbol));
    }
    struct units units = {0};
    if (image->dwarf)
        TRY(units_that_may_name(&image->units, arena, NULL, &units));
    for (size_t i = 0; i < units.count; i++)
        copies_walk(image, &units.dies[i], list_copy, &listing);
    if (listing.names.count)
        qsort(listing.names.items, listing.names.count, sizeof(const char *), by_name);
    *names = listing.names;
    return NULL;
}

static bool has_function(struct image *image, struct arena *arena, const char *name)
{
    struct instances instances = {0};
    error_destroy(function_find(image, arena, name, &instances));
    return instances.count > 0;
}

const char *function_suggest(struct image *image, struct arena *arena, const char *name)
{
    enum {
        MOST_SEARCHES = 8
    };
    /* DWARF knows a C++ function by the last part of its name. */
    const char *colon = strrchr(name, ':');
    if (colon && colon[1] && has_function(image, arena, colon + 1))
        return colon + 1;

    const char *prefix = image->is_kernel ? system_call_prefix(image) : "";
    struct suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < image->symbols.count; i++) {
        /* A module has symbols for what it only refers to. */
        if (image->module && !image_loads(image, image->symbols.items[i].address))
            continue;
        const char *function = function_of_symbol(arena, &image->symbols.items[i]);
        bool is_wrapper =
            text_starts_with(name, SYSTEM_CALL_START) && text_starts_with(function, prefix);
        suggestion_offer(&suggestion, function + (is_wrapper ? strlen(prefix) : 0));
    }

    /* A function that is always inlined has no symbol, but its name is among DWARF's strings. */
    struct bytes strings = image->units.strings;
    unsigned searches = 0;
    for (size_t at = 0; at < strings.size && searches < MOST_SEARCHES;) {
        const char *candidate = (const char *)strings.data + at;
        at += strnlen(candidate, strings.size - at) + 1;
        if (at > strings.size || !suggestion_would_take(&suggestion, candidate))
            continue;
        searches++;
        if (has_function(image, arena, candidate))
            suggestion_offer(&suggestion, candidate);
    }
    return suggestion.best;
}

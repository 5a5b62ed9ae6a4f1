/* Lists the functions of an image, and picks the one that a misspelt name meant. */
#include "resolve/function.h"

#include <stdlib.h>
#include <string.h>

#include "base/demangle.h"
#include "base/suggest.h"
#include "base/table.h"
#include "base/text.h"
#include "image/die.h"
#include "image/die_scopes.h"
#include "resolve/qualified_name.h"
#include "resolve/system_call.h"

struct listing {
    struct image *image;
    struct arena *arena;
    struct function_listing how;
    bool in_c;            /* the unit that is being walked */
    struct table origins; /* of the copies that are listed */
    struct table seen;
    struct strings names;
};

static void list_name(struct listing *listing, const char *name)
{
    if (name && *name && table_add(&listing->seen, listing->arena, name, strlen(name)))
        strings_add(&listing->names, listing->arena, name);
}

/* NULL if it is listed already. */
static const char *name_of_copy(struct listing *listing, struct instance *instance)
{
    Dwarf_Die *die = &instance->die;
    if (!instance->name || listing->in_c || !(die_is_cxx(die) || die_is_rust(die)))
        return instance->name;
    /* Its symbol, if it has one, spells it best. */
    const struct symbol *symbol =
        instance->kind == INSTANCE_INLINED
            ? NULL
            : symbols_containing(&listing->image->symbols, instance->entry.address, NULL);
    Dwarf_Die origin = die_origin(die);
    if (!table_add(&listing->origins, listing->arena, &origin.addr, sizeof origin.addr) || symbol)
        return NULL;
    return listing->how.demangles ? die_function_name(listing->image, listing->arena, die, true)
                                  : die_shown_name(listing->image, listing->arena, die, false);
}

static const char *name_of_symbol(const struct listing *listing, const struct symbol *symbol)
{
    const char *name =
        listing->how.demangles ? demangle_function(listing->arena, symbol->name) : NULL;
    return name ? name : function_of_symbol(listing->arena, symbol);
}

static void list_copy(void *context, struct copy *copy)
{
    struct listing *listing = context;
    struct instance instance;
    if ((listing->how.with_inlined || !copy->is_inlined) &&
        function_entry_of(listing->image, copy, &instance) &&
        !function_is_boot_code(listing->image, instance.entry.address))
        list_name(listing, name_of_copy(listing, &instance));
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

struct error *function_names(struct image *image, struct arena *arena, struct function_listing how,
                             struct strings *names)
{
    struct listing listing = {.image = image, .arena = arena, .how = how};
    for (size_t i = 0; i < image->symbols.count; i++) {
        const struct symbol *symbol = &image->symbols.items[i];
        if (!symbol_is_fragment(symbol) && image_code_section(image, symbol->address) &&
            !function_is_boot_code(image, symbol->address))
            list_name(&listing, name_of_symbol(&listing, symbol));
    }
    struct units units = {0};
    if (image->dwarf)
        TRY(units_that_may_name(&image->units, arena, NULL, &units));
    for (size_t i = 0; i < units.count; i++) {
        listing.in_c = die_is_c(&units.dies[i]);
        copies_walk(image, &units.dies[i], list_copy, &listing);
    }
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

/* Another spelling of the same last word: Go's with its package, or another overload or class. */
static const char *find_namesake(struct image *image, struct arena *arena, const char *name)
{
    for (size_t i = 0; i < image->symbols.count; i++) {
        const struct symbol *symbol = &image->symbols.items[i];
        size_t skipped = strlen(symbol->name) - strlen(name);
        if (symbol->is_go && strlen(symbol->name) > strlen(name) &&
            strchr("/.", symbol->name[skipped - 1]) && strcmp(symbol->name + skipped, name) == 0)
            return symbol->name;
    }
    struct qualified_name parsed = qualified_name_parse(arena, name);
    const char *vaguer[] = {qualified_name_plain(arena, &parsed),
                            qualified_name_last(&parsed)->word};
    for (size_t i = 0; i < ARRAY_LENGTH(vaguer); i++) {
        struct instances found = {0};
        if (*vaguer[i] && strcmp(vaguer[i], name) != 0)
            error_destroy(function_find(image, arena, vaguer[i], &found));
        if (found.count)
            return found.items->kind == INSTANCE_UNDESCRIBED
                       ? demangle_for_display(arena, found.items->name, true)
                       : die_function_name(image, arena, &found.items->die, true);
    }
    return NULL;
}

static const char *suggest_qualified(struct image *image, struct arena *arena, const char *name)
{
    const char *namesake = find_namesake(image, arena, name);
    if (namesake || !strstr(name, "::"))
        return namesake;
    struct qualified_name wanted = qualified_name_parse(arena, name);
    struct suggestion suggestion = suggestion_for(qualified_name_plain(arena, &wanted));
    for (size_t i = 0; i < image->symbols.count; i++) {
        CLEANUP(arena_deinit) struct arena scratch = {0};
        const char *demangled = demangle(&scratch, image->symbols.items[i].name, false);
        struct qualified_name other = qualified_name_parse(&scratch, demangled ? demangled : "");
        if (other.path.count < wanted.path.count)
            continue;
        other.path = (struct name_path){other.path.parts + other.path.count - wanted.path.count,
                                        wanted.path.count};
        if (suggestion_would_take(&suggestion, qualified_name_plain(&scratch, &other)))
            suggestion_offer(&suggestion, qualified_name_plain(arena, &other));
    }
    return suggestion.best;
}

const char *function_suggest(struct image *image, struct arena *arena, const char *name)
{
    enum {
        MOST_SEARCHES = 8
    };
    const char *other = image->is_kernel ? NULL : suggest_qualified(image, arena, name);
    if (other)
        return other;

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

#include "resolve/global.h"

#include <dwarf.h>
#include <string.h>

#include "image/data_symbols.h"
#include "image/die.h"
#include "image/die_scopes.h"
#include "image/dwarf_tagged.h"
#include "image/dwarf_type.h"
#include "image/relocations.h"
#include "resolve/global_symbol.h"
#include "resolve/module_global.h"

/* An entry with the name, and for an enumerator the type that it is in. */
struct namesake {
    Dwarf_Die die;
    Dwarf_Die enumeration;
};

struct namesakes {
    struct namesake *items;
    size_t count;
};

static void add_namesake(struct namesakes *found, struct arena *arena, struct namesake namesake)
{
    found->items = arena_grow(arena, found->items, found->count, sizeof namesake);
    found->items[found->count++] = namesake;
}

/* In C++, what a class or a namespace declares is defined among the unit's own entries too. */
static bool is_declared_at_top(struct image *image, Dwarf_Die *die)
{
    return !die_is_cxx(die) || !die_scope(image, die).addr;
}

static void search_unit(const struct scope *scope, Dwarf_Die *unit, const char *name,
                        struct namesakes *found)
{
    struct arena *arena = scope->frame.arena;
    FOR_EACH_CHILD (child, unit) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable && die_is_named(&child, name) &&
            is_declared_at_top(scope->frame.image, &child))
            add_namesake(found, arena, (struct namesake){.die = child});
        if (tag != DW_TAG_enumeration_type)
            continue;
        FOR_EACH_CHILD (enumerator, &child) {
            if (die_is_named(&enumerator, name))
                add_namesake(found, arena, (struct namesake){enumerator, child});
        }
    }
}

/* A search reads much of the image, and every site asks the same question. */
static struct error *search_image(const struct scope *scope, const char *name,
                                  struct namesakes *found)
{
    struct arena *arena = scope->frame.arena;
    const char *module = scope->frame.image->module;
    const char *key = module ? arena_printf(arena, "%s:%s", module, name) : name;
    void **known = table_at(scope->searched_names, arena, key, strlen(key));
    if (!*known) {
        struct units units;
        *found = (struct namesakes){0};
        TRY(units_that_may_name(&scope->frame.image->units, arena, name, &units));
        for (size_t i = 0; i < units.count; i++)
            search_unit(scope, &units.dies[i], name, found);
        *known = arena_copy(arena, found, sizeof *found);
    }
    *found = *(struct namesakes *)*known;
    return NULL;
}

static bool is_located(Dwarf_Die *die)
{
    return dwarf_hasattr(die, DW_AT_location) || dwarf_hasattr(die, DW_AT_const_value);
}

static bool is_external(Dwarf_Die *die)
{
    return dwarf_hasattr_integrate(die, DW_AT_external);
}

struct variable global_variable(const struct frame *frame, Dwarf_Die entry, Dwarf_Die enumeration)
{
    Dwarf_Die *die = &entry;
    struct variable variable = {.kind = VARIABLE_GLOBAL, .name = dwarf_diename(die), .die = *die};
    if (enumeration.addr) {
        uint64_t number = dwarf_enumerator_number(dwarf_type_from(frame->image, &enumeration), die);
        variable.kind = VARIABLE_ENUMERATOR;
        variable.type =
            type_of_enumerator(frame->arena, dwarf_type_of(frame->image, &enumeration), number);
        variable.location.place =
            place_of_value(frame->arena, fetch_constant(frame->arena, number));
        return variable;
    }
    variable.type = dwarf_type_of(frame->image, die);
    uint64_t slot;
    const char *symbol = die_string(die, DW_AT_linkage_name);
    symbol = symbol ? symbol : variable.name;
    bool by_symbol =
        is_external(die) && (!is_located(die) || image_got_slot(frame->image, symbol, &slot));
    const struct fetch *address = by_symbol ? global_variable_address(frame, symbol) : NULL;
    if (address)
        variable.location.place = place_in_memory(frame->arena, address, frame->space);
    else
        variable.location = location_of(frame, die);
    return variable;
}

/* A definition with a location says the most, and a declaration the least. */
static int worth(struct namesake *namesake)
{
    return 2 * is_located(&namesake->die) + !dwarf_hasattr(&namesake->die, DW_AT_declaration);
}

static void keep_better(struct namesake *best, struct namesake *candidate)
{
    if (!best->die.addr || worth(candidate) > worth(best))
        *best = *candidate;
}

static struct namesake search_own_unit(const struct scope *scope, const char *name)
{
    Dwarf_Die prototype = scope->prototype;
    Dwarf_Die unit = die_unit(&prototype);
    struct namesakes found = {0};
    struct namesake best = {0};
    search_unit(scope, &unit, name, &found);
    for (size_t i = 0; i < found.count; i++)
        keep_better(&best, &found.items[i]);
    return best;
}

/* Under LTO, a variable's location is in another unit than its declaration. */
static struct error *find_definition(const struct scope *scope, const char *name,
                                     struct namesake *own)
{
    struct namesakes found;
    TRY(search_image(scope, name, &found));
    const void *origin = own->die.addr;
    bool external = is_external(&own->die);
    for (struct namesake *other = found.items; other < found.items + found.count; other++) {
        if (external ? is_external(&other->die) : die_origin(&other->die).addr == origin)
            keep_better(own, other);
    }
    return NULL;
}

struct error *global_explain_differing(const char *name)
{
    return error_hint(
        error_create(ERROR_FAILED,
                     "this file does not use '%s', and others give it different values", name),
        "write the number that you mean");
}

/* Another file's static is not in scope: the name would mean it only by accident. */
static struct error *find_elsewhere(const struct scope *scope, const char *name, struct span span,
                                    struct namesake *best)
{
    struct namesakes found;
    struct namesake enumerator = {0};
    bool enumerators_differ = false;
    TRY(search_image(scope, name, &found));
    for (struct namesake *other = found.items; other < found.items + found.count; other++) {
        if (is_external(&other->die))
            keep_better(best, other);
        if (!other->enumeration.addr)
            continue;
        enumerator = enumerator.die.addr ? enumerator : *other;
        enumerators_differ |= die_number(&other->die, DW_AT_const_value, 0) !=
                              die_number(&enumerator.die, DW_AT_const_value, 0);
    }
    if (!best->die.addr && enumerators_differ)
        return error_underline(global_explain_differing(name), span);
    *best = best->die.addr ? *best : enumerator;
    return NULL;
}

/* A module sees the kernel's globals and enumerators, even those that it does not declare. */
static struct error *find_in_kernel(const struct scope *scope, const char *name, struct span span,
                                    const struct variable **variable)
{
    struct scope outer = *scope;
    struct namesake found = {0};
    outer.frame.image = image_kernel_of(scope->frame.image);
    if (outer.frame.image && outer.frame.image->dwarf)
        TRY(find_elsewhere(&outer, name, span, &found));
    struct variable described;
    if (found.enumeration.addr)
        described = global_variable(&outer.frame, found.die, found.enumeration);
    else if (found.die.addr)
        TRY(module_outside_variable(&scope->frame, outer.frame.image, found.die, span, &described));
    if (found.die.addr)
        *variable = arena_copy(scope->frame.arena, &described, sizeof described);
    return NULL;
}

/* Whether a module only declares the variable. */
static bool is_outside(const struct image *image, struct namesake *found, const char *name)
{
    return image->module && !found->enumeration.addr && is_external(&found->die) &&
           !is_located(&found->die) &&
           !image_data_symbol(image, name, &(struct data_symbol){0}, &(size_t){0});
}

struct error *global_find(const struct scope *scope, const char *name, struct span span,
                          bool anywhere, const struct variable **variable)
{
    Dwarf_Die prototype = scope->prototype;
    Dwarf_Die unit = prototype.addr ? die_unit(&prototype) : prototype;
    *variable = NULL;
    struct namesake found = unit.addr ? search_own_unit(scope, name) : (struct namesake){0};
    if (found.die.addr && !is_located(&found.die))
        TRY(find_definition(scope, name, &found));
    else if (!found.die.addr && anywhere)
        TRY(find_elsewhere(scope, name, span, &found));
    if (!found.die.addr)
        return anywhere ? find_in_kernel(scope, name, span, variable) : NULL;
    struct variable described;
    if (is_outside(scope->frame.image, &found, name))
        TRY(module_outside_variable(&scope->frame, scope->frame.image, found.die, span,
                                    &described));
    else
        described = global_variable(&scope->frame, found.die, found.enumeration);
    *variable = arena_copy(scope->frame.arena, &described, sizeof described);
    return NULL;
}

struct error *global_list(const struct scope *scope, struct variable **variables, size_t *count)
{
    struct arena *arena = scope->frame.arena;
    Dwarf_Die prototype = scope->prototype;

    struct table listed = {0};
    *variables = NULL;
    *count = 0;
    if (!prototype.addr)
        return NULL;
    Dwarf_Die unit = die_unit(&prototype);
    FOR_EACH_CHILD (child, &unit) {
        const char *name = dwarf_tag(&child) == DW_TAG_variable ? dwarf_diename(&child) : NULL;
        if (!name || !is_declared_at_top(scope->frame.image, &child) ||
            !table_add(&listed, arena, name, strlen(name)))
            continue;
        struct namesake found = {.die = child};
        /* A kernel's unit declares hundreds, and an external's symbol is quicker to find. */
        if (!is_located(&child) && !is_external(&child) && prototype.cu != scope->frame.function.cu)
            TRY(find_definition(scope, name, &found));
        *variables = arena_grow(arena, *variables, *count, sizeof **variables);
        (*variables)[(*count)++] = global_variable(&scope->frame, found.die, found.enumeration);
    }
    return NULL;
}

#include "resolve/function.h"

#include <dwarf.h>
#include <string.h>

#include "base/demangle.h"
#include "base/suggest.h"
#include "base/table.h"
#include "image/die.h"
#include "image/die_scopes.h"
#include "image/ifunc.h"
#include "resolve/function_query.h"
#include "resolve/patch_area.h"
#include "resolve/source_path.h"
#include "resolve/wrappers.h"

struct collector {
    struct point_search *search;
    struct instances *found;
    struct table seen; /* the addresses of out-of-line entries, and the DIEs of inlined ones */

    /* The rest is about one of the point's names. */
    struct pattern name;
    struct function_query query;
    bool in_c; /* the unit that is being walked */
    size_t matches;
    struct strings other_files; /* that define the name, when the point asks for a certain one */
    struct table other_files_seen;
    bool by_version;
    /* Definitions without code of their own: gcc leaves one when it merges identical functions. */
    Dwarf_Die prototype;
    size_t prototype_count;
    /* While set, the copies of this function are wanted, and go by `alias`. */
    const void *origin;
    struct function_match alias;
};

const char *function_of_symbol(struct arena *arena, const struct symbol *symbol)
{
    for (const char *dot = symbol->name; (dot = strchr(dot, '.')); dot++) {
        const char *name = arena_strndup(arena, symbol->name, (size_t)(dot - symbol->name));
        if (*name && symbol_is_function(symbol, name))
            return name;
    }
    return symbol->name;
}

bool function_is_boot_code(const struct image *image, uint64_t address)
{
    const char *section = image_code_section(image, address);
    return section && (strcmp(section, ".init.text") == 0 ||
                       (!image->module && strcmp(section, ".exit.text") == 0));
}

bool instances_are_boot_code(const struct image *image, const struct instances *instances)
{
    for (size_t i = 0; i < instances->count; i++) {
        if (!function_is_boot_code(image, instances->items[i].entry.address))
            return false;
    }
    return true;
}

bool function_entry_of(const struct image *image, struct copy *copy, struct instance *instance)
{
    *instance = copy_instance(copy);
    return copy_entry(copy, &instance->entry.address, &instance->entry.view) &&
           !copy_is_fragment(image, copy);
}

static bool is_in_wanted_file(struct collector *collector, Dwarf_Die *function)
{
    struct point_search *search = collector->search;
    if (!search->point->source.text || collector->by_version)
        return true;
    const char *path = function->addr ? source_path_of_definition(search->arena, function) : NULL;
    if (path && source_path_matches(search->point->source, path))
        return true;
    const char *shown =
        path ? die_shorten_path(function, die_declared_at(function).file) : "code without DWARF";
    if (table_add(&collector->other_files_seen, search->arena, shown, strlen(shown)))
        strings_add(&collector->other_files, search->arena, shown);
    return false;
}

static void add(struct collector *collector, struct instance instance)
{
    struct arena *arena = collector->search->arena;
    bool inlined = instance.kind == INSTANCE_INLINED;
    uint64_t key[] = {inlined, inlined ? (uintptr_t)instance.die.addr : instance.entry.address};
    if (!is_in_wanted_file(collector, &instance.die))
        return;
    collector->matches++;
    /* A mangled name picks one variant, whatever that does. */
    if (table_add(&collector->seen, arena, key, sizeof key) &&
        (is_mangled(collector->name.text) ||
         !instance_is_wrapper(collector->search->image, &instance)))
        instances_add(collector->found, arena, instance);
}

static void visit(void *context, struct copy *copy)
{
    struct collector *collector = context;
    struct function_match match =
        collector->origin ? collector->alias
                          : function_query_entry(&collector->query, &copy->die, collector->in_c);
    if (!match.name || (collector->origin && die_origin(&copy->die).addr != collector->origin))
        return;
    struct instance instance;
    if (function_entry_of(collector->search->image, copy, &instance)) {
        instance.name = match.name;
        instance.title = match.title;
        add(collector, instance);
    } else if (!copy->is_inlined && !copy->function.addr && !copy->is_discarded &&
               !collector->name.is_glob && !match.title &&
               !dwarf_hasattr(&copy->die, DW_AT_inline) &&
               die_origin(&copy->die).addr != collector->prototype.addr) {
        collector->prototype = die_origin(&copy->die);
        collector->prototype_count++;
    }
}

static struct error *search_dwarf(struct collector *collector)
{
    struct point_search *search = collector->search;
    struct units units;
    struct unit_index *index = &search->image->units;
    TRY(function_query_units(&collector->query, &units));
    for (size_t i = 0; i < units.count; i++) {
        size_t earlier = collector->found->count;
        collector->in_c = die_is_c(&units.dies[i]);
        copies_walk(search->image, &units.dies[i], visit, collector);
        if (function_query_is_broad(&collector->query) && collector->found->count > earlier)
            TRY(unit_check_lines(index, &units.dies[i]));
        if (search->point->kind == POINT_ENTRY)
            TRY(point_check_site_count(search, collector->found->count));
    }
    return NULL;
}

/* An alias, or a mangled name, is known to DWARF under another name. */
static struct error *add_code_at(struct collector *collector, uint64_t address,
                                 struct function_match match, bool with_inlined)
{
    struct point_search *search = collector->search;
    struct copy *copies = NULL;
    size_t count = 0;
    TRY(patch_area_skip(search->image, search->arena, &address));
    /* A function that was merged into another keeps its own prototype. An overload has another. */
    bool has_prototype = collector->prototype_count == 1 && !match.title;
    if (!has_prototype)
        TRY(copies_at(search->image, search->arena, address, &copies, &count));
    /* gcc copies a function into its thunk without a word of DWARF. clang describes the copy. */
    if (count && symbol_is_thunk(match.name) && match.title)
        return NULL;
    if (count == 0 || copies->function_entry != address) {
        Dwarf_Die prototype = has_prototype ? collector->prototype : (Dwarf_Die){0};
        add(collector, (struct instance){.kind = INSTANCE_UNDESCRIBED,
                                         .name = match.name,
                                         .title = match.title,
                                         .entry = {.address = address},
                                         .die = prototype,
                                         .function = prototype,
                                         .function_entry = address});
        return NULL;
    }
    struct instance instance = copy_instance(copies);
    instance.name = match.name;
    instance.title = match.title;
    add(collector, instance);
    /* Calls through an alias are inlined under the other name. gcc does not give the symbols of
     * C++ functions that only their own file can call. */
    if (with_inlined && (die_is_c(&instance.die) ||
                         (die_is_cxx(&instance.die) && !die_mangled_name(&instance.die)))) {
        Dwarf_Die unit = die_unit(&instance.die);
        collector->origin = die_origin(&instance.die).addr;
        collector->alias = match;
        copies_walk(search->image, &unit, visit, collector);
        collector->origin = NULL;
    }
    return NULL;
}

static struct error *add_implementations(struct collector *collector, const struct symbol *ifunc,
                                         struct function_match match)
{
    const char *name = match.name;
    struct point_search *search = collector->search;
    if (search->point->kind == POINT_OFFSET)
        return error_hint(
            error_at(ERROR_FAILED, search->point->span,
                     "'%s' is an IFUNC, so an offset could count from several functions", name),
            "name one of them; -n -p %s lists them", name);
    /* The resolver may match by a name of its own, and is never what was meant. */
    uint64_t resolver[] = {false, ifunc->address};
    table_add(&collector->seen, search->arena, resolver, sizeof resolver);

    struct addresses implementations = {0};
    struct error *error =
        ifunc_implementations(search->image, search->arena, ifunc, &implementations);
    if (error && !collector->name.is_glob)
        return error_underline(error, search->point->name_span);
    if (error)
        strings_add(&search->warnings, search->arena,
                    arena_printf(search->arena, "%s is not traced: %s", name, error->message));
    for (size_t i = 0; !error && i < implementations.count; i++)
        TRY(add_code_at(collector, implementations.items[i], match, false));
    error_destroy(error);
    return NULL;
}

static bool has_wanted_version(const struct point_spec *point, const struct symbol *symbol)
{
    return symbol->version && pattern_matches(point->source, symbol->version) &&
           (symbol->is_default_version || !point->default_version);
}

static bool is_collected(const struct collector *collector, uint64_t address)
{
    uint64_t key[] = {false, address};
    return table_has(&collector->seen, key, sizeof key);
}

static struct error *search_symbols(struct collector *collector, bool ifuncs)
{
    struct point_search *search = collector->search;
    const struct symbols *symbols = &search->image->symbols;
    for (size_t i = 0; i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->items[i];
        if (symbol->is_ifunc != ifuncs)
            continue;
        struct function_match match = function_query_symbol(&collector->query, symbol);
        if (!match.name || (collector->by_version && !has_wanted_version(search->point, symbol)) ||
            !image_code_section(search->image, symbol->address))
            continue;

        if (symbol->is_ifunc)
            TRY(add_implementations(collector, symbol, match));
        else if (is_collected(collector, symbol->address))
            collector->matches++;
        else
            TRY(add_code_at(collector, symbol->address, match, !strchr(match.name, '.')));
    }
    return NULL;
}

/* Lists the name's versions, and returns whether the point asks for one of them. */
static bool asks_for_version(const struct collector *collector, struct strings *versions)
{
    const struct point_search *search = collector->search;
    const struct symbols *symbols = &search->image->symbols;
    for (size_t i = 0; search->point->source.text && i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->items[i];
        if (!symbol->version || !function_query_symbol(&collector->query, symbol).name)
            continue;
        if (has_wanted_version(search->point, symbol))
            return true;
        strings_add(versions, search->arena,
                    arena_printf(search->arena, "%s%s", symbol->is_default_version ? "@@" : "@",
                                 symbol->version));
    }
    return false;
}

static struct error *explain_wrong_source(const struct collector *collector,
                                          const struct strings *versions)
{
    const struct point_spec *point = collector->search->point;
    struct error *error =
        error_at(ERROR_NOT_FOUND, point->span, "no function '%s' in %s '%s'", collector->name.text,
                 versions->count ? "a version or file" : "a file", point->source.text);
    if (versions->count && !collector->name.is_glob)
        suggest_among(error, point->source.text, "Its versions", versions);
    return suggest_among(error, point->source.text, "It is in", &collector->other_files);
}

static struct error *collect_name(struct collector *collector)
{
    struct point_search *search = collector->search;
    struct strings versions = {0};
    collector->query = function_query_for(search->image, search->arena, collector->name);
    collector->by_version = asks_for_version(collector, &versions);
    TRY(search_symbols(collector, true));
    if (search->image->dwarf && !collector->by_version)
        TRY(search_dwarf(collector));
    TRY(search_symbols(collector, false));
    if (collector->matches == 0 && collector->other_files.count)
        return explain_wrong_source(collector, &versions);
    return collector->matches
               ? NULL
               : function_query_refuse_call(&collector->query, search->point->name_span);
}

struct error *functions_collect(struct point_search *search, struct instances *stated)
{
    const struct patterns *names = &search->point->names;
    struct table seen = {0};
    *stated = (struct instances){0};
    for (size_t i = 0; i < names->count; i++) {
        struct collector collector = {
            .search = search, .found = stated, .seen = seen, .name = names->items[i]};
        TRY(collect_name(&collector));
        seen = collector.seen;
        /* Going on without one of {a,b} would miss its calls in silence. */
        if (collector.matches == 0) {
            search->missing = collector.name.text;
            stated->count = 0;
            break;
        }
    }
    return NULL;
}

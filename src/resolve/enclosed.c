#include "resolve/enclosed.h"

#include <dwarf.h>

#include "base/text.h"
#include "image/die.h"
#include "image/die_scopes.h"
#include "resolve/closure.h"
#include "resolve/global.h"
#include "resolve/locals.h"
#include "resolve/qualified_name.h"

enum {
    MOST_SCOPES = 256
};

struct candidate {
    Dwarf_Die die;
    Dwarf_Die enumeration;
    /* The first is in full. Others leave out inline namespaces, or an enum that is not scoped. */
    struct strings names;
};

struct candidates {
    struct candidate *items;
    size_t count;
};

/* As the source has it, without anonymous namespaces. */
static const char *name_of(const struct scope *scope, Dwarf_Die *die, bool with_inline)
{
    struct arena *arena = scope->frame.arena;
    struct qualified_name name =
        qualified_name_parse(arena, die_qualified_name(scope->frame.image, arena, die));
    if (!with_inline)
        qualified_name_mark_inline(&name, die_inline_namespaces(scope->frame.image, arena, die));
    return qualified_name_with_arguments(arena, &name);
}

static const char *joined(struct arena *arena, const char *outer, const char *name)
{
    return *outer ? arena_printf(arena, "%s::%s", outer, name) : name;
}

static const char *without_enum(struct arena *arena, const char *enumerator)
{
    struct qualified_name name = qualified_name_parse(arena, enumerator);
    if (name.path.count > 1) {
        name.path.parts[name.path.count - 2] = *qualified_name_last(&name);
        name.path.count--;
    }
    return qualified_name_with_arguments(arena, &name);
}

static void add_candidate(const struct scope *scope, Dwarf_Die *die, Dwarf_Die *parent,
                          struct candidates *found)
{
    struct arena *arena = scope->frame.arena;
    struct candidate candidate = {.die = *die};
    if (dwarf_tag(die) == DW_TAG_enumerator)
        candidate.enumeration = *parent;
    for (int with_inline = 1; with_inline >= 0; with_inline--) {
        const char *name = name_of(scope, die, with_inline);
        strings_add(&candidate.names, arena, name);
        if (candidate.enumeration.addr && !dwarf_hasattr(parent, DW_AT_enum_class))
            strings_add(&candidate.names, arena, without_enum(arena, name));
    }
    found->items = arena_grow(arena, found->items, found->count, sizeof candidate);
    found->items[found->count++] = candidate;
}

static void search(const struct scope *scope, Dwarf_Die *parent, const char *word, unsigned depth,
                   struct candidates *found)
{
    FOR_EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);
        bool is_value = tag == DW_TAG_variable || tag == DW_TAG_enumerator ||
                        (tag == DW_TAG_member && dwarf_hasattr(&child, DW_AT_declaration));
        if (is_value && die_is_named(&child, word))
            add_candidate(scope, &child, parent, found);
        if (depth < DIE_DEEPEST_NESTING &&
            (tag == DW_TAG_namespace || tag == DW_TAG_enumeration_type || die_is_class(&child)))
            search(scope, &child, word, depth + 1, found);
    }
}

/* A search reads much of the image, and every site asks the same question. */
static struct error *find_candidates(const struct scope *scope, const char *name,
                                     struct candidates *found)
{
    struct arena *arena = scope->frame.arena;
    const char *word = strchr(name, ':') ? strrchr(name, ':') + 1 : name;
    const char *key = arena_printf(arena, "::%s", word);
    void **known = table_at(scope->searched_names, arena, key, strlen(key));
    if (!*known) {
        struct units units;
        *found = (struct candidates){0};
        TRY(units_that_may_name(&scope->frame.image->units, arena, word, &units));
        for (size_t i = 0; i < units.count; i++)
            search(scope, &units.dies[i], word, 0, found);
        *known = arena_copy(arena, found, sizeof *found);
    }
    *found = *(struct candidates *)*known;
    return NULL;
}

/* 0 for another C++ file's own variable, which is not in scope. Rust's units are no files. */
static int worth(const struct scope *scope, struct candidate *candidate)
{
    Dwarf_Die *die = &candidate->die;
    Dwarf_Die declared = die_declaration(die);
    bool is_own = declared.cu == scope->prototype.cu;
    bool is_constant = dwarf_hasattr_integrate(die, DW_AT_const_value);
    bool is_external = dwarf_hasattr_integrate(die, DW_AT_external);
    if (!is_own && !is_external && !candidate->enumeration.addr && !die_is_rust(die))
        return 0;
    return 1 + is_own + 2 * (is_constant || dwarf_hasattr(die, DW_AT_location)) +
           4 * (is_own && !is_external);
}

static bool is_named(const struct candidate *candidate, const char *name)
{
    for (size_t i = 0; i < candidate->names.count; i++) {
        if (strcmp(candidate->names.items[i], name) == 0)
            return true;
    }
    return false;
}

static struct error *take_best(const struct scope *scope, struct candidates candidates,
                               const char *name, const struct variable **variable)
{
    struct candidate *end = candidates.items + candidates.count;
    struct candidate *best = NULL;
    for (struct candidate *next = candidates.items; next < end; next++) {
        if (is_named(next, name) && worth(scope, next) > (best ? worth(scope, best) : 0))
            best = next;
    }
    if (!best)
        return NULL;
    bool is_borrowed = best->enumeration.addr && best->die.cu != scope->prototype.cu;
    for (struct candidate *next = candidates.items; is_borrowed && next < end; next++) {
        if (is_named(next, name) && next->enumeration.addr &&
            die_number(&next->die, DW_AT_const_value, 0) !=
                die_number(&best->die, DW_AT_const_value, 0))
            return global_explain_differing(name);
    }
    struct variable found = global_variable(&scope->frame, best->die, best->enumeration);
    *variable = arena_copy(scope->frame.arena, &found, sizeof found);
    return NULL;
}

static void add_with_bases(const struct scope *scope, Dwarf_Die *class, struct strings *scopes)
{
    if (scopes->count == MOST_SCOPES)
        return;
    strings_add(scopes, scope->frame.arena, name_of(scope, class, true));
    if (!die_is_class(class))
        return;
    FOR_EACH_CHILD (child, class) {
        Dwarf_Die base;
        if (dwarf_tag(&child) == DW_TAG_inheritance && die_reference(&child, DW_AT_type, &base) &&
            dwarf_peel_type(&base, &base) == 0)
            add_with_bases(scope, &base, scopes);
    }
}

/* A lambda sees the statics and constants of the function around it, without capturing them. */
static struct error *take_from_around(const struct scope *scope, Dwarf_Die *function,
                                      Dwarf_Die local, const struct variable **variable)
{
    if (!local_is_static(&local) && !dwarf_hasattr(&local, DW_AT_const_value))
        return error_hint(
            error_create(ERROR_NOT_FOUND, "'%s' belongs to %s, and was not captured",
                         dwarf_diename(&local),
                         die_qualified_name(scope->frame.image, scope->frame.arena, function)),
            "probe a line of that function; a global is ::%s", dwarf_diename(&local));
    struct variable found = global_variable(&scope->frame, local, (Dwarf_Die){0});
    *variable = arena_copy(scope->frame.arena, &found, sizeof found);
    return NULL;
}

struct error *enclosed_find(const struct scope *scope, const char *name,
                            const struct variable **variable)
{
    struct arena *arena = scope->frame.arena;
    struct strings scopes = {0};
    bool is_absolute = text_starts_with(name, "::");
    Dwarf_Die outer = scope->prototype;
    while (!is_absolute && scopes.count < MOST_SCOPES &&
           (outer = die_scope(scope->frame.image, &outer)).addr) {
        Dwarf_Die local = dwarf_tag(&outer) == DW_TAG_subprogram ? closure_variable_in(&outer, name)
                                                                 : (Dwarf_Die){0};
        if (local.addr)
            return take_from_around(scope, &outer, local, variable);
        add_with_bases(scope, &outer, &scopes);
    }
    strings_add(&scopes, arena, "");

    struct candidates candidates;
    TRY(find_candidates(scope, name, &candidates));
    *variable = NULL;
    for (size_t i = 0; i < scopes.count && !*variable; i++)
        TRY(take_best(scope, candidates,
                      joined(arena, scopes.items[i], name + (is_absolute ? 2 : 0)), variable));
    return NULL;
}

static bool ends_in(const struct candidate *candidate, const char *name)
{
    for (size_t i = 0; i < candidate->names.count; i++) {
        const char *full = candidate->names.items[i];
        size_t skipped = strlen(full) - strlen(name);
        if (strlen(full) > strlen(name) && strcmp(full + skipped, name) == 0 &&
            full[skipped - 1] == ':')
            return true;
    }
    return false;
}

struct error *enclosed_find_by_end(const struct scope *scope, const char *name,
                                   const struct variable **variable, struct strings *others)
{
    struct arena *arena = scope->frame.arena;
    struct candidates candidates;
    struct table listed = {0};
    bool may_stand = true;
    TRY(find_candidates(scope, name, &candidates));
    for (struct candidate *next = candidates.items; next < candidates.items + candidates.count;
         next++) {
        const char *full = next->names.items[0];
        if (!ends_in(next, name) || !worth(scope, next) ||
            !table_add(&listed, arena, full, strlen(full)))
            continue;
        strings_add(others, arena, full);
        may_stand &= next->enumeration.addr || strchr(name, ':');
    }
    return others->count == 1 && may_stand
               ? take_best(scope, candidates, others->items[0], variable)
               : NULL;
}

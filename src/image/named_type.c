#include "image/named_type.h"

#include <dwarf.h>
#include <string.h>

#include "base/table.h"
#include "image/btf_type.h"
#include "image/definition.h"
#include "image/die.h"
#include "image/dwarf_type.h"

static const struct {
    const char *keyword;
    int tag;
} keywords[] = {
    {"struct", DW_TAG_structure_type},
    {"union", DW_TAG_union_type},
    {"enum", DW_TAG_enumeration_type},
    {"class", DW_TAG_class_type},
};

struct wanted {
    int tag;
    const char *name;
};

struct search {
    struct wanted wanted;
    struct arena *arena;
    struct table imported; /* units may import each other any number of times */
};

static bool imports_new_unit(struct search *search, Dwarf_Die *entry, Dwarf_Die *unit)
{
    return dwarf_tag(entry) == DW_TAG_imported_unit && die_reference(entry, DW_AT_import, unit) &&
           table_add(&search->imported, search->arena, &unit->addr, sizeof unit->addr);
}

/* Goes into blocks and imported units only if `parent` itself has no such entry. */
static bool find_inside(struct search *search, Dwarf_Die *parent, unsigned depth, Dwarf_Die *found)
{
    struct wanted wanted = search->wanted;
    FOR_EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);
        if ((tag == wanted.tag || (tag == DW_TAG_base_type && wanted.tag == DW_TAG_typedef)) &&
            die_is_named(&child, wanted.name)) {
            *found = child;
            return true;
        }
    }
    FOR_EACH_CHILD (child, parent) {
        Dwarf_Die inner = child;
        if (depth > 0 &&
            (dwarf_tag(&child) == DW_TAG_lexical_block ||
             imports_new_unit(search, &child, &inner)) &&
            find_inside(search, &inner, depth - 1, found))
            return true;
    }
    return false;
}

static bool find_nearby(Dwarf_Die function, struct wanted wanted, Dwarf_Die *found)
{
    enum {
        DEEPEST = 8
    };
    if (!function.addr)
        return false;
    Dwarf_Die unit = die_unit(&function);
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct search search = {.wanted = wanted, .arena = &arena};
    return find_inside(&search, &function, 0, found) ||
           find_inside(&search, &unit, DEEPEST, found) ||
           find_inside(&search, &function, DEEPEST, found);
}

static struct error *explain_missing(struct image *image, const char *shown, struct wanted wanted)
{
    if (!image->dwarf && image->is_kernel)
        return error_hint(
            image->btf
                ? error_create(ERROR_FAILED, "no type '%s' in the kernel's BTF", shown)
                : error_create(ERROR_FAILED,
                               "the kernel has no DWARF and no BTF, so the type '%s' is unknown",
                               shown),
            "%s, or read the memory with +OFFSET(...):TYPE",
            image->btf ? "check the spelling and the keyword" : "install its debug package");
    if (!image->dwarf)
        return image_hint_no_dwarf(
            image, error_create(ERROR_FAILED, "%s has no DWARF, so the type '%s' is unknown",
                                image->file.path, shown));
    struct error *error = error_create(ERROR_FAILED, "no type '%s' in %s", shown, image->file.path);
    for (size_t i = 0; i <= ARRAY_LENGTH(keywords); i++) {
        bool is_typedef = i == ARRAY_LENGTH(keywords);
        Dwarf_Die other = {0};
        error_destroy(definition_named(image, is_typedef ? DW_TAG_typedef : keywords[i].tag,
                                       wanted.name, shown, &other));
        if (other.addr)
            return error_hint(error, "did you mean '%s%s%s'?",
                              is_typedef ? "" : keywords[i].keyword, is_typedef ? "" : " ",
                              wanted.name);
    }
    return error_hint(
        error, "check the spelling; a compiler describes only the types that a program uses");
}

struct error *named_type_find(struct image *image, Dwarf_Die function, const char *keyword,
                              const char *name, struct type **type)
{
    struct wanted wanted = {DW_TAG_typedef, name};
    for (size_t i = 0; keyword && i < ARRAY_LENGTH(keywords); i++) {
        if (strcmp(keyword, keywords[i].keyword) == 0)
            wanted.tag = keywords[i].tag;
    }
    const char *shown = keyword ? arena_printf(&image->arena, "%s %s", keyword, name) : name;
    Dwarf_Die die = {0};
    if (!find_nearby(function, wanted, &die)) {
        *type = keyword ? NULL : type_built_in(&image->arena, name);
        if (!*type && !image->dwarf && image->btf)
            TRY(btf_type_named(image, keyword, name, type));
        if (*type)
            return NULL;
        if (image->dwarf)
            TRY(definition_named(image, wanted.tag, name, shown, &die));
    }
    /* C++ and Rust name a class or an enum without a keyword. */
    bool omits_keywords =
        !keyword && function.addr && (die_is_cxx(&function) || die_is_rust(&function));
    for (size_t i = 0; omits_keywords && !die.addr && i < ARRAY_LENGTH(keywords); i++)
        TRY(definition_named(image, keywords[i].tag, name, shown, &die));
    if (!die.addr)
        return explain_missing(image, shown, wanted);
    *type = dwarf_type_from(image, &die);
    return NULL;
}

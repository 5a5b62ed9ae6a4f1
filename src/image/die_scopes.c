#include "image/die_scopes.h"

#include <dwarf.h>

#include "base/buffer.h"
#include "base/demangle.h"
#include "base/sorted.h"
#include "image/die.h"

enum {
    DEEPEST_NAME = 32
};

/* From `start` on, and up to the next stretch, entries are directly in `scope`. */
struct stretch {
    uintptr_t start;
    Dwarf_Die scope;
};

struct stretches {
    struct stretch *items;
    size_t count;
};

static void add_stretch(struct stretches *list, struct arena *arena, const void *start,
                        Dwarf_Die scope)
{
    if (list->count && list->items[list->count - 1].scope.addr == scope.addr)
        return;
    list->items = arena_grow(arena, list->items, list->count, sizeof *list->items);
    list->items[list->count++] = (struct stretch){(uintptr_t)start, scope};
}

static void survey(struct stretches *list, struct arena *arena, Dwarf_Die *parent, Dwarf_Die scope,
                   unsigned depth)
{
    FOR_EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);
        add_stretch(list, arena, child.addr, scope);
        bool is_scope = die_is_class(&child) || tag == DW_TAG_namespace ||
                        tag == DW_TAG_enumeration_type ||
                        (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration));
        if (depth < DIE_DEEPEST_NESTING && (is_scope || tag == DW_TAG_lexical_block))
            survey(list, arena, &child, is_scope ? child : scope, depth + 1);
    }
}

Dwarf_Die die_declaration(Dwarf_Die *die)
{
    Dwarf_Die declared = die_origin(die);
    Dwarf_Die earlier;
    return die_reference(&declared, DW_AT_specification, &earlier) ? earlier : declared;
}

Dwarf_Die die_scope(struct image *image, Dwarf_Die *die)
{
    Dwarf_Die declared = die_declaration(die);
    Dwarf_Die unit = die_unit(&declared);
    void **known = table_at(&image->units.scopes, &image->arena, &unit.addr, sizeof unit.addr);
    if (!*known) {
        *known = arena_alloc(&image->arena, sizeof(struct stretches));
        survey(*known, &image->arena, &unit, (Dwarf_Die){0}, 0);
    }
    const struct stretches *list = *known;
    size_t count = COUNT_UP_TO(list->items, list->count, start, (uintptr_t)declared.addr);
    return count ? list->items[count - 1].scope : (Dwarf_Die){0};
}

static void add_qualified_name(struct buffer *out, struct image *image, Dwarf_Die *die,
                               unsigned depth)
{
    Dwarf_Die in_type_unit;
    if (die_reference(die, DW_AT_signature, &in_type_unit))
        die = &in_type_unit;
    Dwarf_Die scope = die_scope(image, die);
    if (scope.addr && depth < DEEPEST_NAME) {
        add_qualified_name(out, image, &scope, depth + 1);
        buffer_add_text(out, "::");
    }
    const char *name = dwarf_diename(die);
    const char *nameless = dwarf_tag(die) == DW_TAG_namespace ? ANONYMOUS_NAMESPACE : "{unnamed}";
    buffer_add_text(out, name ? name : nameless);
}

const char *die_qualified_name(struct image *image, struct arena *arena, Dwarf_Die *die)
{
    CLEANUP(buffer_deinit) struct buffer name = {0};
    if (die->addr)
        add_qualified_name(&name, image, die, 0);
    return arena_strdup(arena, buffer_text(&name));
}

const char *die_mangled_name(Dwarf_Die *die)
{
    const char *name = die_string(die, DW_AT_linkage_name);
    name = name ? name : die_string(die, DW_AT_MIPS_linkage_name);
    return name && is_mangled(name) ? name : NULL;
}

/* That of `holder`, without typedefs. A parameter's own qualifiers are no part of a signature. */
static void add_type(struct buffer *out, struct image *image, Dwarf_Die *holder, bool is_outermost,
                     unsigned depth)
{
    static const struct {
        int tag;
        const char *suffix;
    } modifiers[] = {
        {DW_TAG_pointer_type, "*"},           {DW_TAG_reference_type, "&"},
        {DW_TAG_rvalue_reference_type, "&&"}, {DW_TAG_const_type, " const"},
        {DW_TAG_volatile_type, " volatile"},  {DW_TAG_typedef, ""},
        {DW_TAG_restrict_type, ""},
    };
    Dwarf_Die type;
    if (depth > DEEPEST_NAME || !die_reference(holder, DW_AT_type, &type)) {
        buffer_add_text(out, "void");
        return;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(modifiers); i++) {
        if (dwarf_tag(&type) != modifiers[i].tag)
            continue;
        is_outermost &= !strpbrk(modifiers[i].suffix, "*&");
        add_type(out, image, &type, is_outermost, depth + 1);
        buffer_add_text(out, is_outermost ? "" : modifiers[i].suffix);
        return;
    }
    add_qualified_name(out, image, &type, 0);
}

static bool points_to_const(Dwarf_Die *parameter)
{
    Dwarf_Die type;
    return die_reference(parameter, DW_AT_type, &type) && dwarf_peel_type(&type, &type) == 0 &&
           die_reference(&type, DW_AT_type, &type) && dwarf_tag(&type) == DW_TAG_const_type;
}

static void add_signature(struct buffer *out, struct image *image, Dwarf_Die *function)
{
    Dwarf_Die declared = die_declaration(function);
    const char *separator = "";
    bool is_const = false;
    buffer_add_char(out, '(');
    FOR_EACH_CHILD (child, &declared) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_formal_parameter && dwarf_hasattr(&child, DW_AT_artificial)) {
            is_const |= points_to_const(&child);
        } else if (tag == DW_TAG_formal_parameter) {
            buffer_add_text(out, separator);
            add_type(out, image, &child, true, 0);
            separator = ", ";
        } else if (tag == DW_TAG_unspecified_parameters) {
            buffer_printf(out, "%s...", separator);
        }
    }
    buffer_add_text(out, is_const ? ") const" : ")");
}

const char *die_function_name(struct image *image, struct arena *arena, Dwarf_Die *function,
                              bool with_parameters)
{
    const char *symbol = die_mangled_name(function);
    const char *demangled = symbol ? demangle(arena, symbol, with_parameters) : NULL;
    if (demangled)
        return demangled;
    CLEANUP(buffer_deinit) struct buffer name = {0};
    add_qualified_name(&name, image, function, 0);
    if (with_parameters && die_is_cxx(function))
        add_signature(&name, image, function);
    return demangle_shorten(arena, buffer_text(&name));
}

const char *die_shown_name(struct image *image, struct arena *arena, Dwarf_Die *function,
                           bool demangles)
{
    const char *name = dwarf_diename(function);
    if (!name || !(die_is_cxx(function) || die_is_rust(function)))
        return name;
    if (demangles)
        return die_function_name(image, arena, function, false);
    return die_mangled_name(function) ? die_mangled_name(function) : name;
}

struct strings die_inline_namespaces(struct image *image, struct arena *arena, Dwarf_Die *die)
{
    struct strings names = {0};
    Dwarf_Die outer = *die;
    for (unsigned depth = 0; outer.addr && depth < DEEPEST_NAME; depth++) {
        if (dwarf_tag(&outer) == DW_TAG_namespace && dwarf_diename(&outer) &&
            dwarf_hasattr(&outer, DW_AT_export_symbols))
            strings_add(&names, arena, dwarf_diename(&outer));
        outer = die_scope(image, &outer);
    }
    return names;
}

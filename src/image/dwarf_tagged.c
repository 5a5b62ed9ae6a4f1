#include "image/dwarf_tagged.h"

#include <dwarf.h>

#include "base/bits.h"
#include "base/text.h"
#include "image/cxx_class.h"
#include "image/definition.h"
#include "image/die.h"
#include "image/die_scopes.h"
#include "image/dwarf_type.h"
#include "image/rust_enum.h"
#include "image/sequence.h"

enum {
    AT_GO_KIND = 0x2900,
    /* Completing a class completes its members, which in a damaged file may hold it again. */
    MOST_NESTED_COMPLETIONS = 4096
};

struct lazy_type {
    struct type type;
    struct image *image;
    Dwarf_Die die;
};

enum language dwarf_language_of(Dwarf_Die *die)
{
    if (die_is_cxx(die))
        return LANGUAGE_CXX;
    if (die_is_rust(die))
        return LANGUAGE_RUST;
    return die_is_go(die) ? LANGUAGE_GO : LANGUAGE_C;
}

/* False if it is computed at run time. */
static bool read_byte_offset(Dwarf_Die *member, uint64_t *offset)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    *offset = 0;
    if (!dwarf_attr(member, DW_AT_data_member_location, &attribute) ||
        dwarf_formudata(&attribute, offset) == 0)
        return true;
    if (dwarf_getlocation(&attribute, &ops, &count) != 0 || count != 1 ||
        ops[0].atom != DW_OP_plus_uconst)
        return false;
    *offset = ops[0].number;
    return true;
}

bool dwarf_member_from(struct image *image, Dwarf_Die *die, struct member *member)
{
    uint64_t byte_offset;
    bool is_base = dwarf_tag(die) == DW_TAG_inheritance;
    if ((dwarf_tag(die) != DW_TAG_member && !is_base) || dwarf_hasattr(die, DW_AT_declaration))
        return false;
    bool is_fixed = read_byte_offset(die, &byte_offset);
    *member = (struct member){
        .name = dwarf_diename(die),
        .type = dwarf_type_of(image, die),
        .bit_offset = 8 * byte_offset + die_number(die, DW_AT_data_bit_offset, 0),
        .bit_size = (unsigned)die_number(die, DW_AT_bit_size, 0),
        .is_base = is_base,
    };
    if (!is_fixed) {
        uint64_t slot = cxx_class_vtable_slot(die);
        member->vtable_slot = slot ? slot : MEMBER_SLOT_UNKNOWN;
    }
    member->type->declared_alignment =
        LARGER(member->type->declared_alignment, die_number(die, DW_AT_alignment, 0));
    /* The older encoding counts from the most significant bit of the storage unit. */
    if (dwarf_hasattr(die, DW_AT_bit_offset))
        member->bit_offset += 8 * die_number(die, DW_AT_byte_size, member->type->size) -
                              die_number(die, DW_AT_bit_offset, 0) - member->bit_size;
    return is_fixed || is_base;
}

static bool is_vtable_pointer(Dwarf_Die *die, const struct member *member)
{
    return member->name && text_starts_with(member->name, "_vptr") &&
           dwarf_hasattr(die, DW_AT_artificial);
}

static void read_members(struct lazy_type *lazy)
{
    struct type *type = &lazy->type;
    FOR_EACH_CHILD (child, &lazy->die) {
        struct member member;
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variant_part && !type->member_count)
            rust_enum_read(lazy->image, &child, type);
        else if (tag == DW_TAG_template_type_parameter && !type->first_argument)
            type->first_argument = dwarf_type_of(lazy->image, &child);
        else if (dwarf_member_from(lazy->image, &child, &member) &&
                 !is_vtable_pointer(&child, &member))
            type_add_member(&lazy->image->arena, type, member);
    }
}

static const char *namespace_of(struct lazy_type *lazy)
{
    if (lazy->type.language != LANGUAGE_CXX && lazy->type.language != LANGUAGE_RUST)
        return "";
    Dwarf_Die scope = die_scope(lazy->image, &lazy->die);
    return die_qualified_name(lazy->image, &lazy->image->arena, &scope);
}

static struct error *read_struct(struct lazy_type *lazy)
{
    struct type *type = &lazy->type;
    struct arena *arena = &lazy->image->arena;
    const char *space = namespace_of(lazy);
    const char *tag = type->tag ? type->tag : "";
    if (dwarf_hasattr(&lazy->die, DW_AT_declaration)) {
        if (sequence_define(arena, type, space, tag))
            return NULL;
        TRY(definition_find(lazy->image, type->name, &lazy->die));
    }
    type->size = die_number(&lazy->die, DW_AT_byte_size, 0);
    read_members(lazy);
    sequence_recognize(arena, type, space, tag);
    /* clang may describe a string, but not the struct in it that has the pointer. */
    if (type->sequence.kind == SEQUENCE_NONE && sequence_define(arena, type, space, tag))
        return NULL;
    /* Of Rust's structs, only the two words of a slice or a str travel as they would in C. */
    type->copied_as_bytes =
        type->language != LANGUAGE_RUST ||
        (type->sequence.kind != SEQUENCE_NONE && type->size == 2 * sizeof(uint64_t));
    if (type->language == LANGUAGE_CXX)
        cxx_class_find_passing(&lazy->die, type);
    if (dwarf_tag(&lazy->die) != DW_TAG_union_type && type->language < LANGUAGE_RUST)
        type_open_last_member(type);
    return NULL;
}

static struct error *complete_struct(struct type *type)
{
    struct lazy_type *lazy = (struct lazy_type *)type;
    struct completions *completions = &lazy->image->units.completions;
    completions->count = completions->depth ? completions->count + 1 : 0;
    if (completions->depth > DIE_DEEPEST_NESTING || completions->count > MOST_NESTED_COMPLETIONS)
        return error_create(ERROR_FAILED, "%s is nested too deeply", type->name);
    completions->depth++;
    struct error *error = read_struct(lazy);
    completions->depth--;
    return error;
}

uint64_t dwarf_enumerator_number(const struct type *type, Dwarf_Die *enumerator)
{
    uint64_t number = die_number(enumerator, DW_AT_const_value, 0);
    /* rustc gives a negative one as its bits. */
    return type->kind == TYPE_ENUM && type->is_signed
               ? extend_bits(number, 8 * (unsigned)type->size, true)
               : number;
}

static struct error *complete_enum(struct type *type)
{
    struct lazy_type *lazy = (struct lazy_type *)type;
    FOR_EACH_CHILD (child, &lazy->die) {
        const char *name = dwarf_diename(&child);
        if (dwarf_tag(&child) != DW_TAG_enumerator || !name)
            continue;
        type->enumerators = arena_grow(&lazy->image->arena, type->enumerators,
                                       type->enumerator_count, sizeof(struct enumerator));
        type->enumerators[type->enumerator_count++] =
            (struct enumerator){name, dwarf_enumerator_number(type, &child)};
    }
    return NULL;
}

struct type *dwarf_tagged_type(struct image *image, Dwarf_Die *die, enum type_kind kind,
                               const char *keyword)
{
    const char *tag = dwarf_diename(die);
    enum language language = dwarf_language_of(die);
    struct lazy_type *lazy = arena_alloc(&image->arena, sizeof *lazy);
    lazy->image = image;
    lazy->die = *die;
    lazy->type = (struct type){
        .kind = kind,
        .name = tag && language >= LANGUAGE_RUST
                    ? tag
                    : arena_printf(&image->arena, "%s %s", keyword, tag ? tag : "{...}"),
        .size = die_number(die, DW_AT_byte_size, 0),
        .declared_alignment = die_number(die, DW_AT_alignment, 0),
        .identity = die->addr,
        .tag = tag,
        .language = language,
        .go_kind = language == LANGUAGE_GO ? (unsigned)die_number(die, AT_GO_KIND, 0) : 0,
        .complete = kind == TYPE_ENUM ? complete_enum : complete_struct,
    };
    return &lazy->type;
}

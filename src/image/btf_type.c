#include "image/btf_type.h"

#include <bpf/btf.h>
#include <string.h>

#include "image/btf_names.h"

/* Deeper nesting is taken for a cycle in damaged BTF. */
enum {
    DEEPEST_NESTING = 64
};

/* A struct or enum whose contents are still in the BTF. */
struct lazy_type {
    struct type type;
    struct image *image;
    const struct btf_type *entry;
};

static struct type *read_type(struct image *image, uint32_t id, unsigned depth);

/* Older encoders mark no char as signed, and call a float an integer. */
static struct type *read_integer(struct image *image, const struct btf_type *entry)
{
    const char *name = btf_name(image->btf, entry->name_off);
    uint32_t size = entry->size;
    struct type *type = type_simple(&image->arena, TYPE_OTHER, name, size);
    if (!name || size == 0 || size > 16 || (size & (size - 1)) || btf_int_offset(entry) ||
        btf_int_bits(entry) != 8 * size)
        return type;
    const struct type *built_in = type_built_in(&image->arena, name);
    if (built_in && built_in->kind == TYPE_FLOAT)
        return type;
    type->kind = btf_int_encoding(entry) & BTF_INT_BOOL ? TYPE_BOOL : TYPE_INTEGER;
    type->is_signed = btf_int_encoding(entry) & BTF_INT_SIGNED || strcmp(name, "signed char") == 0;
    type->is_plain_char = size == 1 && strcmp(name, "char") == 0;
    return type;
}

static struct error *complete_struct(struct type *type)
{
    struct lazy_type *lazy = (struct lazy_type *)type;
    struct image *image = lazy->image;
    if (btf_is_fwd(lazy->entry)) {
        uint32_t id;
        TRY(btf_definition(image->btf, btf_kflag(lazy->entry) ? BTF_KIND_UNION : BTF_KIND_STRUCT,
                           btf_name(image->btf, lazy->entry->name_off), &id));
        if (!id)
            return error_hint(
                error_create(ERROR_FAILED, "the kernel's BTF does not define %s", type->name),
                "it may be a module's; read its memory with +OFFSET(...):TYPE");
        lazy->entry = btf__type_by_id(image->btf, id);
    }
    const struct btf_type *entry = lazy->entry;
    type->size = entry->size;
    type->copied_as_bytes = true;
    type->member_count = btf_vlen(entry);
    type->members = arena_alloc(&image->arena, type->member_count * sizeof *type->members);
    for (uint32_t i = 0; i < type->member_count; i++)
        type->members[i] = (struct member){
            .name = btf_name(image->btf, btf_members(entry)[i].name_off),
            .type = read_type(image, btf_members(entry)[i].type, 0),
            .bit_offset = btf_member_bit_offset(entry, i),
            .bit_size = btf_member_bitfield_size(entry, i),
        };
    if (btf_is_struct(entry))
        type_open_last_member(type);
    return NULL;
}

static struct error *complete_enum(struct type *type)
{
    struct lazy_type *lazy = (struct lazy_type *)type;
    struct image *image = lazy->image;
    type->enumerators =
        arena_alloc(&image->arena, btf_vlen(lazy->entry) * sizeof *type->enumerators);
    for (uint32_t i = 0; i < btf_vlen(lazy->entry); i++) {
        struct enumerator enumerator = btf_enumerator(image->btf, lazy->entry, i, type->is_signed);
        if (enumerator.name)
            type->enumerators[type->enumerator_count++] = enumerator;
    }
    return NULL;
}

static struct type *read_tagged(struct image *image, const struct btf_type *entry)
{
    bool is_enum = btf_is_any_enum(entry);
    bool is_union = btf_is_union(entry) || (btf_is_fwd(entry) && btf_kflag(entry));
    const char *tag = btf_name(image->btf, entry->name_off);
    struct lazy_type lazy = {.image = image, .entry = entry};
    lazy.type = (struct type){
        .kind = is_enum ? TYPE_ENUM : TYPE_STRUCT,
        .name = arena_printf(&image->arena, "%s %s",
                             is_enum    ? "enum"
                             : is_union ? "union"
                                        : "struct",
                             tag ? tag : "{...}"),
        .size = btf_is_fwd(entry) ? 0 : entry->size,
        .identity = entry,
        .is_signed = is_enum && btf_enum_is_signed(image->btf, entry),
        .complete = is_enum ? complete_enum : complete_struct,
    };
    if (is_enum && (entry->size == 0 || entry->size > 8))
        lazy.type.kind = TYPE_OTHER;
    return arena_copy(&image->arena, &lazy, sizeof lazy);
}

static struct type *read_derived(struct image *image, const struct btf_type *entry, unsigned depth)
{
    struct arena *arena = &image->arena;
    struct type *type = read_type(image, entry->type, depth + 1);
    const char *name = btf_name(image->btf, entry->name_off);
    if (btf_is_ptr(entry))
        return type_pointer_to(arena, type);
    if (btf_is_typedef(entry) && name)
        type->name = name;
    if (btf_is_const(entry) || btf_is_volatile(entry))
        type_qualify(arena, type, btf_is_const(entry) ? "const" : "volatile");
    return type;
}

/* Each call makes a new type, which the caller may rename. */
static struct type *read_type(struct image *image, uint32_t id, unsigned depth)
{
    struct arena *arena = &image->arena;
    const struct btf_type *entry = btf__type_by_id(image->btf, id);
    if (id == 0)
        return type_simple(arena, TYPE_VOID, "void", 0);
    if (!entry || depth > DEEPEST_NESTING)
        return type_simple(arena, TYPE_OTHER, NULL, 0);
    if (btf_is_ptr(entry) || btf_is_typedef(entry) || btf_is_mod(entry))
        return read_derived(image, entry, depth);
    if (btf_is_composite(entry) || btf_is_fwd(entry) || btf_is_any_enum(entry))
        return read_tagged(image, entry);
    switch (btf_kind(entry)) {
    case BTF_KIND_INT:
        return read_integer(image, entry);
    case BTF_KIND_FLOAT:
        return type_simple(arena, TYPE_FLOAT, btf_name(image->btf, entry->name_off), entry->size);
    case BTF_KIND_ARRAY:
        return type_array_of(arena, read_type(image, btf_array(entry)->type, depth + 1),
                             btf_array(entry)->nelems, btf_array(entry)->nelems == 0);
    case BTF_KIND_FUNC_PROTO:
        return type_simple(arena, TYPE_FUNCTION, "function", 0);
    default:
        return type_simple(arena, TYPE_OTHER, NULL, 0);
    }
}

struct prototype btf_prototype_of(struct image *image, const struct btf_function *function)
{
    const struct btf_type *entry = function->prototype;
    struct prototype prototype = {
        .result = read_type(image, entry->type, 0),
        .parameters = arena_alloc(&image->arena, btf_vlen(entry) * sizeof *prototype.parameters),
    };
    for (uint32_t i = 0; i < btf_vlen(entry); i++) {
        const struct btf_param *parameter = &btf_params(entry)[i];
        if (parameter->type == 0)
            prototype.is_variadic = true;
        else
            prototype.parameters[prototype.count++] = (struct parameter){
                btf_name(image->btf, parameter->name_off), read_type(image, parameter->type, 0)};
    }
    return prototype;
}

struct error *btf_type_named(struct image *image, const char *keyword, const char *name,
                             struct type **type)
{
    unsigned kind = !keyword                        ? BTF_KIND_TYPEDEF
                    : strcmp(keyword, "union") == 0 ? BTF_KIND_UNION
                    : strcmp(keyword, "enum") == 0  ? BTF_KIND_ENUM
                                                    : BTF_KIND_STRUCT;
    uint32_t id;
    TRY(btf_definition(image->btf, kind, name, &id));
    *type = id ? read_type(image, id, 0) : NULL;
    return NULL;
}

struct error *btf_enumerator_named(struct image *image, const char *name, struct type **type,
                                   uint64_t *number)
{
    uint32_t id;
    TRY(btf_enum_with(image->btf, name, &id, number));
    *type = id ? read_type(image, id, 0) : NULL;
    return NULL;
}

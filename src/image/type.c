#include "image/type.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

struct error *type_complete(struct type *type)
{
    if (type->complete) {
        TRY(type->complete(type));
        type->complete = NULL;
    }
    return NULL;
}

bool type_is_complete(struct type *type)
{
    struct error *error = type_complete(type);
    bool is_complete = !error;
    error_destroy(error);
    return is_complete;
}

void type_add_member(struct arena *arena, struct type *type, struct member member)
{
    type->members = arena_grow(arena, type->members, type->member_count, sizeof member);
    type->members[type->member_count++] = member;
}

struct type *type_simple(struct arena *arena, enum type_kind kind, const char *name, uint64_t size)
{
    struct type type = {.kind = kind, .name = name ? name : "?", .size = size};
    return arena_copy(arena, &type, sizeof type);
}

void type_qualify(struct arena *arena, struct type *type, const char *qualifier)
{
    size_t length = strlen(type->name);
    if (length && type->name[length - 1] == '*')
        type->name = arena_printf(arena, "%s%s", type->name, qualifier);
    else if (!text_starts_with(type->name, qualifier))
        type->name = arena_printf(arena, "%s %s", qualifier, type->name);
}

void type_open_last_member(struct type *type)
{
    struct type *last = type->member_count > 1 ? type->members[type->member_count - 1].type : NULL;
    if (last && last->kind == TYPE_ARRAY && last->element_count == 1)
        last->open_ended = true;
}

struct type *type_of_enumerator(struct arena *arena, struct type *enumeration, uint64_t number)
{
    bool fits = number <= INT32_MAX || (enumeration->is_signed && -number <= -(uint64_t)INT32_MIN);
    return fits ? type_integer(arena, sizeof(int32_t), true) : enumeration;
}

/* Where a variable's name would go, and so where C writes a further * or [N]: int (*HERE)[3]. */
static int declarator_position(const char *name)
{
    return (int)strcspn(name, ")[");
}

struct type *type_pointer_to(struct arena *arena, struct type *target)
{
    const char *name = target->name;
    int at = declarator_position(name);
    bool after_star = at && name[at - 1] == '*';
    struct type pointer = {
        .kind = TYPE_POINTER,
        .name = arena_printf(arena, "%.*s%s%s%s", at, name, after_star ? "" : " ",
                             name[at] == '[' ? "(*)" : "*", name + at),
        .size = 8,
        .target = target,
    };
    return arena_copy(arena, &pointer, sizeof pointer);
}

static struct error *complete_array(struct type *array)
{
    TRY(type_complete(array->target));
    array->size = array->element_count * array->target->size;
    return NULL;
}

struct type *type_array_of(struct arena *arena, struct type *element, uint64_t count,
                           bool open_ended)
{
    int base_length = declarator_position(element->name);
    const char *bound = count ? arena_printf(arena, "%" PRIu64, count) : "";
    struct type array = {
        .kind = TYPE_ARRAY,
        .name = arena_printf(arena, "%.*s[%s]%s", base_length, element->name, bound,
                             element->name + base_length),
        .target = element,
        .element_count = count,
        .open_ended = open_ended,
        .complete = complete_array,
    };
    return arena_copy(arena, &array, sizeof array);
}

/* The first name is C's own. Every supported architecture has 64-bit longs. */
static const struct {
    const char *names[7];
    enum type_kind kind;
    unsigned size;
    bool is_signed;
} built_ins[] = {
    {{"signed char", "s8", "__s8", "int8_t"}, TYPE_INTEGER, 1, true},
    {{"unsigned char", "u8", "__u8", "uint8_t"}, TYPE_INTEGER, 1, false},
    {{"short", "s16", "__s16", "int16_t"}, TYPE_INTEGER, 2, true},
    {{"unsigned short", "u16", "__u16", "uint16_t"}, TYPE_INTEGER, 2, false},
    {{"int", "s32", "__s32", "int32_t"}, TYPE_INTEGER, 4, true},
    {{"unsigned int", "u32", "__u32", "uint32_t"}, TYPE_INTEGER, 4, false},
    {{"long", "s64", "__s64", "int64_t", "ssize_t", "intptr_t", "ptrdiff_t"},
     TYPE_INTEGER,
     8,
     true},
    {{"unsigned long", "u64", "__u64", "uint64_t", "size_t", "uintptr_t"}, TYPE_INTEGER, 8, false},
    {{"__int128"}, TYPE_INTEGER, 16, true},
    {{"unsigned __int128"}, TYPE_INTEGER, 16, false},
    {{"char"}, TYPE_INTEGER, 1, true},
    {{"_Bool", "bool"}, TYPE_BOOL, 1, false},
    {{"float"}, TYPE_FLOAT, 4, false},
    {{"double"}, TYPE_FLOAT, 8, false},
    {{"long double"}, TYPE_FLOAT, 16, false},
    {{"void"}, TYPE_VOID, 0, false},
};

static struct type *make_built_in(struct arena *arena, size_t row, const char *name)
{
    struct type type = {
        .kind = built_ins[row].kind,
        .name = name,
        .size = built_ins[row].size,
        .is_signed = built_ins[row].is_signed,
        .is_plain_char = strcmp(name, "char") == 0,
        .is_long_double = strcmp(name, "long double") == 0,
    };
    return arena_copy(arena, &type, sizeof type);
}

struct type *type_built_in(struct arena *arena, const char *name)
{
    for (size_t row = 0; row < ARRAY_LENGTH(built_ins); row++) {
        const char *const *names = built_ins[row].names;
        for (size_t i = 0; i < ARRAY_LENGTH(built_ins[row].names) && names[i]; i++) {
            if (strcmp(names[i], name) == 0)
                return make_built_in(arena, row, names[i]);
        }
    }
    return NULL;
}

struct type *type_integer(struct arena *arena, uint64_t size, bool is_signed)
{
    size_t row = 0;
    while (built_ins[row].size < SMALLER(size, 16U) || built_ins[row].is_signed != is_signed)
        row++;
    return make_built_in(arena, row, built_ins[row].names[0]);
}

bool type_is_alike(const struct type *a, const struct type *b)
{
    if (a->kind != b->kind || a->is_signed != b->is_signed || a->is_plain_char != b->is_plain_char)
        return false;
    if (a->target)
        return a->element_count == b->element_count && type_is_alike(a->target, b->target);
    if (a->kind == TYPE_STRUCT || a->kind == TYPE_ENUM)
        return a->identity == b->identity;
    return a->size == b->size;
}

bool type_is_integral(const struct type *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL || type->kind == TYPE_ENUM;
}

#include "image/type.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

enum {
    DEEPEST_ANONYMOUS_MEMBER = 32,
    MOST_MEMBERS = 65536
};

struct error *type_complete(struct type *type)
{
    if (type->complete) {
        TRY(type->complete(type));
        type->complete = NULL;
    }
    return NULL;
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

struct member_list {
    struct arena *arena;
    struct member *items;
    size_t count;
    size_t visited;
};

static bool is_listed(const struct member_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].name, name) == 0)
            return true;
    }
    return false;
}

static bool has_own_member(const struct type *type, const char *name)
{
    for (size_t i = 0; i < type->member_count; i++) {
        if (type->members[i].name && strcmp(type->members[i].name, name) == 0)
            return true;
    }
    return false;
}

/* The enclosing structs, outermost last. Their own members hide a base class's. */
struct enclosing {
    const struct type *type;
    const struct enclosing *outer;
    unsigned depth;
};

static bool is_hidden(const struct member_list *list, const struct enclosing *outer,
                      const char *name)
{
    for (const struct enclosing *scope = outer; scope; scope = scope->outer) {
        if (has_own_member(scope->type, name))
            return true;
    }
    return outer && is_listed(list, name);
}

static struct error *list_members(struct member_list *list, struct type *type, uint64_t bit_offset,
                                  const struct enclosing *outer)
{
    struct enclosing here = {type, outer, outer ? outer->depth + 1 : 0};
    TRY(type_complete(type));
    list->visited += type->member_count;
    if (here.depth > DEEPEST_ANONYMOUS_MEMBER || list->visited > MOST_MEMBERS)
        return error_create(ERROR_FAILED, "%s contains itself: its debug information is damaged",
                            type->name);
    for (size_t i = 0; i < type->member_count; i++) {
        struct member member = type->members[i];
        member.bit_offset += bit_offset;
        if (!member.name && member.type->kind == TYPE_STRUCT) {
            TRY(list_members(list, member.type, member.bit_offset, &here));
        } else if (member.name && !is_hidden(list, outer, member.name)) {
            list->items = arena_grow(list->arena, list->items, list->count, sizeof member);
            list->items[list->count++] = member;
        }
    }
    return NULL;
}

struct error *type_named_members(struct type *type, struct arena *arena, struct member **members,
                                 size_t *count)
{
    struct member_list list = {.arena = arena};
    TRY(list_members(&list, type, 0, NULL));
    *members = list.items;
    *count = list.count;
    return NULL;
}

/* Lists the members that a struct or class lets one name. */
#include "image/type.h"

#include <string.h>

#include "base/table.h"

enum {
    DEEPEST_ANONYMOUS_MEMBER = 32,
    MOST_MEMBERS = 65536
};

/* A class, or one of its bases. */
struct subobject {
    const char *name; /* NULL for the class itself */
    const struct subobject *derived;
};

struct listed {
    struct member member;
    const struct subobject *in;
};

struct member_list {
    struct arena *arena;
    struct listed *items;
    size_t count;
    size_t visited;
    struct table virtual_bases;
    bool has_bases;
};

static struct error *list_members(struct member_list *list, const struct member *whole,
                                  const struct subobject *in, unsigned depth);

static void add(struct member_list *list, struct member member, const struct subobject *in)
{
    member.base_name = in->name;
    list->items = arena_grow(list->arena, list->items, list->count, sizeof *list->items);
    list->items[list->count++] = (struct listed){member, in};
}

static struct error *list_base(struct member_list *list, struct member base,
                               const struct subobject *derived, unsigned depth)
{
    const char *name = base.type->tag ? base.type->tag : "?";
    list->has_bases = true;
    if (base.vtable_slot) {
        /* An object has one, however many of its bases ask for it. */
        if (!table_add(&list->virtual_bases, list->arena, &base.type->identity,
                       sizeof base.type->identity))
            return NULL;
        struct virtual_step step = {base.through, base.bit_offset, base.vtable_slot};
        base.through = arena_copy(list->arena, &step, sizeof step);
        base.bit_offset = 0;
    }
    /* Its definition may be in a library. The other members can still be read. */
    if (!type_is_complete(base.type)) {
        base.name = name;
        add(list, base, derived);
        return NULL;
    }
    struct subobject subobject = {arena_strndup(list->arena, name, strcspn(name, "<")), derived};
    return list_members(list, &base, arena_copy(list->arena, &subobject, sizeof subobject), depth);
}

static struct error *list_members(struct member_list *list, const struct member *whole,
                                  const struct subobject *in, unsigned depth)
{
    struct type *type = whole->type;
    TRY(type_complete(type));
    list->visited += type->member_count;
    if (depth > DEEPEST_ANONYMOUS_MEMBER || list->visited > MOST_MEMBERS)
        return error_create(ERROR_FAILED, "%s contains itself: its debug information is damaged",
                            type->name);
    for (size_t i = 0; i < type->member_count; i++) {
        struct member member = type->members[i];
        member.bit_offset += whole->bit_offset;
        member.through = whole->through;
        if (member.name)
            add(list, member, in);
        else if (member.type->kind == TYPE_STRUCT)
            TRY(member.is_base ? list_base(list, member, in, depth + 1)
                               : list_members(list, &member, in, depth + 1));
    }
    return NULL;
}

static bool hides(const struct listed *a, const struct listed *b)
{
    const struct subobject *derived = b->in->derived;
    while (derived && derived != a->in)
        derived = derived->derived;
    return derived != NULL;
}

/* As in C++, the bare name is that of the member which hides all others of that name. */
static bool needs_qualifier(const struct member_list *list, const struct listed *listed)
{
    for (const struct listed *other = list->items; other < list->items + list->count; other++) {
        if (other != listed && strcmp(other->member.name, listed->member.name) == 0 &&
            !hides(listed, other))
            return listed->in->name != NULL;
    }
    return false;
}

/* A base that is inherited twice goes by the classes that it comes through. */
static const char *qualified(const struct member_list *list, const struct listed *listed)
{
    const char *name = arena_printf(list->arena, "%s::%s", listed->in->name, listed->member.name);
    bool is_repeated = false;
    for (const struct listed *other = list->items; other < list->items + list->count; other++)
        is_repeated |= other != listed && other->in->name &&
                       strcmp(other->in->name, listed->in->name) == 0 &&
                       strcmp(other->member.name, listed->member.name) == 0;
    for (const struct subobject *in = listed->in->derived; is_repeated && in->name;
         in = in->derived)
        name = arena_printf(list->arena, "%s::%s", in->name, name);
    return name;
}

struct error *type_named_members(struct type *type, struct arena *arena, struct member **members,
                                 size_t *count)
{
    struct member_list list = {.arena = arena};
    struct table names = {0};
    const struct subobject itself = {0};
    TRY(list_members(&list, &(struct member){.type = type}, &itself, 0));
    *members = arena_alloc(arena, list.count * sizeof **members);
    *count = list.count;
    for (size_t i = 0; i < list.count; i++) {
        struct member *member = &(*members)[i];
        *member = list.items[i].member;
        if (!list.has_bases || !needs_qualifier(&list, &list.items[i]))
            continue;
        /* Instances of one template, such as a tuple's bases, have the same name even then. */
        const char *name = member->name = qualified(&list, &list.items[i]);
        for (size_t n = 1; !table_add(&names, arena, member->name, strlen(member->name)); n++)
            member->name = arena_printf(arena, "%s_%zu", name, n);
    }
    return NULL;
}

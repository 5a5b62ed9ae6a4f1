#include "resolve/kernel_structs.h"

#include <string.h>

#include "image/named_type.h"
#include "resolve/built_in.h"
#include "resolve/resolve.h"

struct error *kernel_struct_find(const struct evaluation *evaluation, const char *name,
                                 struct type **type)
{
    const struct resolve_request *request = evaluation->request;
    void **known = table_at(&request->built_ins->kernel_structs, evaluation_arena(evaluation), name,
                            strlen(name));
    if (!*known) {
        struct image *image;
        struct type *found;
        TRY(request->kernel_types.open(request->kernel_types.context, &image));
        TRY(named_type_find(image, (Dwarf_Die){0}, "struct", name, &found));
        *known = found;
    }
    *type = *known;
    return NULL;
}

struct error *kernel_struct_member(struct arena *arena, struct type *type, const char *name,
                                   struct member *member)
{
    struct member *members;
    size_t count;
    TRY(type_named_members(type, arena, &members, &count));
    for (size_t i = 0; i < count; i++) {
        if (strcmp(members[i].name, name) == 0) {
            *member = members[i];
            return NULL;
        }
    }
    return error_create(ERROR_FAILED, "this kernel's %s has no member '%s'", type->name, name);
}

struct error *kernel_struct_follow(const struct evaluation *evaluation, const char *name,
                                   struct operand *pointer)
{
    struct member member = {0};
    struct operand whole = {.type = pointer->type->target,
                            .place = operand_target(evaluation, *pointer)};
    TRY(kernel_struct_member(evaluation_arena(evaluation), whole.type, name, &member));
    *pointer = operand_member(whole, &member);
    return NULL;
}

struct error *kernel_struct_task(const struct evaluation *evaluation, struct operand *task)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct type *type = type_built_in(arena, "void");
    struct error *error = kernel_struct_find(evaluation, "task_struct", &type);
    *task = operand_of_number(arena, type_pointer_to(arena, type), fetch_fact(arena, FACT_TASK));
    return error;
}

struct error *kernel_struct_explain(struct error *cause, struct span what)
{
    if (!cause)
        return NULL;
    struct error *error = error_at(ERROR_FAILED, what, "%.*s needs the kernel's types: %s",
                                   SPAN_TEXT(what), cause->message);
    for (size_t i = 0; i < cause->hints.count; i++)
        error_hint(error, "%s", cause->hints.items[i]);
    error_destroy(cause);
    return error;
}

#include "resolve/task_layout.h"

#include <string.h>

#include "image/named_type.h"
#include "resolve/kernel_structs.h"

/* Gives the offset of a member of `*type`, and then makes that what the member points to. */
static struct error *step(struct image *kernel, struct type **type, const char *name, __u32 *offset)
{
    struct member member = {0};
    TRY(kernel_struct_member(&kernel->arena, *type, name, &member));
    *offset = (__u32)(member.bit_offset / 8);
    *type = member.type;
    while ((*type)->target)
        *type = (*type)->target;
    return NULL;
}

static struct error *offset_in(struct image *kernel, struct type *type, const char *name,
                               __u32 *offset)
{
    return step(kernel, &type, name, offset);
}

struct error *task_layout_of_pids(struct image *kernel, struct pids_layout *layout)
{
    struct type *type;
    TRY(named_type_find(kernel, (Dwarf_Die){0}, "struct", "task_struct", &type));
    TRY(offset_in(kernel, type, "group_leader", &layout->leader));
    TRY(step(kernel, &type, "thread_pid", &layout->pid));
    TRY(offset_in(kernel, type, "level", &layout->level));
    return offset_in(kernel, type, "numbers", &layout->numbers);
}

static struct error *find_controller(struct image *kernel, const char *controller, uint64_t *index)
{
    const char *name = arena_printf(&kernel->arena, "%s_cgrp_id",
                                    strcmp(controller, "blkio") == 0 ? "io" : controller);
    struct type *ids;
    TRY(named_type_find(kernel, (Dwarf_Die){0}, "enum", "cgroup_subsys_id", &ids));
    TRY(type_complete(ids));
    for (size_t i = 0; i < ids->enumerator_count; i++) {
        *index = ids->enumerators[i].number;
        if (strcmp(ids->enumerators[i].name, name) == 0)
            return NULL;
    }
    return error_create(ERROR_FAILED, "this kernel's types have no %s", name);
}

struct error *task_layout_of_cgroups(struct image *kernel, const char *controller,
                                     struct cgroups_layout *layout)
{
    uint64_t index = 0;
    struct type *type;
    TRY(find_controller(kernel, controller, &index));
    TRY(named_type_find(kernel, (Dwarf_Die){0}, "struct", "task_struct", &type));
    TRY(step(kernel, &type, "cgroups", &layout->set));
    TRY(step(kernel, &type, "subsys", &layout->state));
    layout->state += (__u32)(index * sizeof(uint64_t));
    TRY(offset_in(kernel, type, "parent", &layout->parent));
    TRY(step(kernel, &type, "cgroup", &layout->cgroup));
    TRY(step(kernel, &type, "kn", &layout->node));
    return offset_in(kernel, type, "id", &layout->id);
}

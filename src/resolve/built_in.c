#include "resolve/built_in.h"

#include <string.h>

#include "bpf/built_ins.h"
#include "image/named_type.h"
#include "resolve/resolve.h"

static struct operand fact_operand(struct arena *arena, const char *type, enum hit_fact fact)
{
    return operand_of_number(arena, type_built_in(arena, type), fetch_fact(arena, fact));
}

static struct error *find_task_type(const struct evaluation *evaluation, struct type **type)
{
    const struct resolve_request *request = evaluation->request;
    struct image *image;
    if (!request->built_ins->task) {
        TRY(request->kernel_types.open(request->kernel_types.context, &image));
        TRY(named_type_find(image, (Dwarf_Die){0}, "struct", "task_struct",
                            &request->built_ins->task));
    }
    *type = request->built_ins->task;
    return NULL;
}

/* Without the kernel's types it is a plain pointer, and what is wrong with them is returned. */
static struct error *find_task(const struct evaluation *evaluation, struct operand *task)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct type *type = type_built_in(arena, "void");
    struct error *error = find_task_type(evaluation, &type);
    *task = operand_of_number(arena, type_pointer_to(arena, type), fetch_fact(arena, FACT_TASK));
    return error;
}

static struct error *find_member(struct arena *arena, struct type *type, const char *name,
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

static struct error *follow(const struct evaluation *evaluation, const char *name,
                            struct operand *pointer)
{
    struct member member = {0};
    struct operand whole = {.type = pointer->type->target,
                            .place = operand_target(evaluation, *pointer)};
    TRY(find_member(evaluation_arena(evaluation), whole.type, name, &member));
    *pointer = operand_member(whole, &member);
    return NULL;
}

static struct error *find_pid_layout(struct arena *arena, struct type *pid,
                                     union pid_layout *layout)
{
    struct member level = {0};
    struct member numbers = {0};
    struct member namespace = {0};
    struct member common = {0};
    struct member inode = {0};
    TRY(find_member(arena, pid, "level", &level));
    TRY(find_member(arena, pid, "numbers", &numbers));
    TRY(find_member(arena, numbers.type->target, "ns", &namespace));
    TRY(find_member(arena, namespace.type->target, "ns", &common));
    TRY(find_member(arena, common.type, "inum", &inode));
    *layout = (union pid_layout){.level = (uint16_t)(level.bit_offset / 8),
                                 .numbers = (uint16_t)(numbers.bit_offset / 8),
                                 .inode = (uint32_t)((common.bit_offset + inode.bit_offset) / 8)};
    return NULL;
}

/* Reads $pid, $tid or $ppid from the task, as the kernel's task_pid_nr_ns does. */
static struct error *read_id(const struct evaluation *evaluation, enum built_in which,
                             struct operand *id)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct operand pointer;
    union pid_layout layout;
    TRY(find_task(evaluation, &pointer));
    if (which == BUILT_IN_PPID)
        TRY(follow(evaluation, "real_parent", &pointer));
    if (which != BUILT_IN_TID)
        TRY(follow(evaluation, "group_leader", &pointer));
    TRY(follow(evaluation, "thread_pid", &pointer));
    TRY(find_pid_layout(arena, pointer.type->target, &layout));
    *id = operand_of_number(arena, type_built_in(arena, "int"),
                            fetch_pid_number(arena, operand_number(arena, pointer), layout.packed));
    return NULL;
}

/* The kernel's helper gives 0 for a task in a namespace below xprobe's, which has an id here. */
static struct operand own_id(const struct evaluation *evaluation, enum built_in which)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct operand id = fact_operand(arena, "int", which == BUILT_IN_PID ? FACT_PID : FACT_TID);
    if (!evaluation->request->built_ins->in_pid_namespace)
        return id;
    struct operand read = id;
    error_destroy(read_id(evaluation, which, &read));
    const struct fetch *quick = operand_number(arena, id);
    return operand_of_number(arena, id.type,
                             fetch_select(arena, quick, quick, operand_number(arena, read)));
}

static struct error *find_parent(const struct evaluation *evaluation, const struct expr *expr,
                                 struct operand *operand)
{
    struct error *cause = read_id(evaluation, BUILT_IN_PPID, operand);
    if (!cause)
        return NULL;
    struct error *error =
        error_at(ERROR_FAILED, expr->span, "$ppid needs the kernel's types: %s", cause->message);
    for (size_t i = 0; i < cause->hints.count; i++)
        error_hint(error, "%s", cause->hints.items[i]);
    error_destroy(cause);
    return error;
}

static struct operand comm_operand(const struct evaluation *evaluation)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct operand comm = {
        .type = type_array_of(arena, evaluation_char_type(evaluation), RECORD_COMM_SIZE, false)};
    for (enum hit_fact word = FACT_COMM_START; word <= FACT_COMM_END; word++)
        place_append(&comm.place, arena,
                     (struct piece){.fetch = fetch_fact(arena, word), .bit_size = 64});
    return comm;
}

/* It is a constant at each site. It is captured as a number, so that sites share a program. */
static struct operand site_name(const struct evaluation *evaluation, enum hit_fact fact)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct site *site = evaluation->site;
    const char *name = fact == FACT_EVENT ? site->event : evaluation->instance->name;
    if (!name) {
        struct operand nameless = operand_of_text(evaluation, "", 0);
        nameless.place = place_unavailable(arena, STATUS_NOT_AT_THIS_SITE);
        return nameless;
    }
    struct table *names = &evaluation->request->built_ins->names;
    void **known = table_at(names, arena, name, strlen(name));
    if (!*known)
        *known = arena_copy(arena, &(struct named_number){name, names->count},
                            sizeof(struct named_number));
    struct operand text = operand_of_text(evaluation, name, strlen(name));
    text.site_name = *known;
    text.site_name_number = fetch_fact(arena, fact);
    *(fact == FACT_EVENT ? &site->names.event : &site->names.function) =
        (uint32_t)text.site_name->number;
    return text;
}

struct error *built_in_operand(const struct evaluation *evaluation, const struct expr *expr,
                               struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    if (expr->kind != EXPR_BUILT_IN)
        return error_at(ERROR_FAILED, expr->span, "this version does not support %.*s",
                        SPAN_TEXT(expr->span));
    switch (expr->built_in) {
    case BUILT_IN_PID:
    case BUILT_IN_TID:
        *operand = own_id(evaluation, expr->built_in);
        break;
    case BUILT_IN_PPID:
        return find_parent(evaluation, expr, operand);
    case BUILT_IN_UID:
        *operand = fact_operand(arena, "unsigned int", FACT_UID);
        break;
    case BUILT_IN_COMM:
        *operand = comm_operand(evaluation);
        break;
    case BUILT_IN_CPU:
        *operand = fact_operand(arena, "int", FACT_CPU);
        break;
    case BUILT_IN_CGROUP:
        *operand = fact_operand(arena, "u64", FACT_CGROUP);
        break;
    case BUILT_IN_TASK:
        error_destroy(find_task(evaluation, operand));
        break;
    case BUILT_IN_TARGET:
        if (!evaluation->request->built_ins->has_target)
            return error_hint(
                error_at(ERROR_USAGE, expr->span, "$target is a COMMAND's pid, and there is none"),
                "add -- COMMAND, or write the pid as a number");
        *operand = fact_operand(arena, "int", FACT_TARGET);
        break;
    case BUILT_IN_EVENT:
    case BUILT_IN_FUNC:
        *operand =
            site_name(evaluation, expr->built_in == BUILT_IN_EVENT ? FACT_EVENT : FACT_FUNCTION);
        break;
    }
    return NULL;
}

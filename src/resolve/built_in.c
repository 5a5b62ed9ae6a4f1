#include "resolve/built_in.h"

#include <string.h>

#include "base/demangle.h"
#include "bpf/built_ins.h"
#include "image/die.h"
#include "image/die_scopes.h"
#include "resolve/kernel_structs.h"
#include "resolve/resolve.h"

static struct operand fact_operand(struct arena *arena, const char *type, enum hit_fact fact)
{
    return operand_of_number(arena, type_built_in(arena, type), fetch_fact(arena, fact));
}

static struct error *find_pid_layout(struct arena *arena, struct type *pid,
                                     union pid_layout *layout)
{
    struct member level = {0};
    struct member numbers = {0};
    struct member namespace = {0};
    struct member common = {0};
    struct member inode = {0};
    TRY(kernel_struct_member(arena, pid, "level", &level));
    TRY(kernel_struct_member(arena, pid, "numbers", &numbers));
    TRY(kernel_struct_member(arena, numbers.type->target, "ns", &namespace));
    TRY(kernel_struct_member(arena, namespace.type->target, "ns", &common));
    TRY(kernel_struct_member(arena, common.type, "inum", &inode));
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
    TRY(kernel_struct_task(evaluation, &pointer));
    if (which == BUILT_IN_PPID)
        TRY(kernel_struct_follow(evaluation, "real_parent", &pointer));
    if (which != BUILT_IN_TID)
        TRY(kernel_struct_follow(evaluation, "group_leader", &pointer));
    TRY(kernel_struct_follow(evaluation, "thread_pid", &pointer));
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

const struct fetch *built_in_pid(const struct evaluation *evaluation)
{
    return operand_number(evaluation_arena(evaluation), own_id(evaluation, BUILT_IN_PID));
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

static const char *function_name(const struct evaluation *evaluation)
{
    const struct instance *instance = evaluation->instance;
    struct arena *arena = evaluation_arena(evaluation);
    Dwarf_Die die = instance->die;
    bool demangles = !evaluation->request->no_demangle;
    if (instance->kind != INSTANCE_UNDESCRIBED && die.addr &&
        (die_is_cxx(&die) || die_is_rust(&die)))
        return die_shown_name(evaluation->scope->frame.image, arena, &die, demangles);
    return instance->name && demangles ? demangle_for_display(arena, instance->name, false)
                                       : instance->name;
}

/* It is a constant at each site. It is captured as a number, so that sites share a program. */
static struct operand site_name(const struct evaluation *evaluation, enum hit_fact fact)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct site *site = evaluation->site;
    const char *name = fact == FACT_EVENT ? site->event : function_name(evaluation);
    if (!name) {
        struct operand nameless = operand_of_text(evaluation, "", 0);
        nameless.place = place_unavailable(arena, STATUS_NOT_AT_THIS_SITE);
        return nameless;
    }
    struct built_in_state *state = evaluation->request->built_ins;
    void **known = table_at(&state->numbers, arena, name, strlen(name));
    if (!*known) {
        strings_add(&state->names, arena, arena_strdup(arena, name));
        *known = arena_copy(arena, &(struct named_number){name, state->names.count},
                            sizeof(struct named_number));
    }
    struct operand text = operand_of_text(evaluation, name, strlen(name));
    text.site_name = *known;
    text.site_name_number = fetch_fact(arena, fact);
    *(fact == FACT_EVENT ? &site->names.event : &site->names.function) =
        (uint32_t)text.site_name->number;
    return text;
}

static struct operand is_inside(const struct evaluation *evaluation, const struct expr *expr)
{
    struct arena *arena = evaluation_arena(evaluation);
    const struct resolve_request *request = evaluation->request;
    size_t index = 0;
    while (strcmp(request->spec->ins[index]->name, expr->name) != 0)
        index++;
    const struct fetch *stack_pointer =
        request->object->kind == OBJECT_PROGRAM
            ? fetch_register(arena, request->object->arch->stack_pointer)
            : fetch_constant(arena, 0);
    return operand_of_number(
        arena, type_built_in(arena, "int"),
        fetch_call(arena, (struct fetch){.routine = ROUTINE_IS_INSIDE,
                                         .number = request->inside_numbers[index],
                                         .left = stack_pointer}));
}

/* At its entry, a function has no frame yet, and some unwinders would skip its caller. */
static const struct fetch *caller_at_entry(const struct evaluation *evaluation)
{
    const struct frame *frame = &evaluation->scope->frame;
    const struct instance *instance = evaluation->instance;
    bool is_entry = !evaluation->site->tracepoint && !evaluation->returning &&
                    instance->kind != INSTANCE_INLINED &&
                    frame->point.address == instance->function_entry;
    return is_entry ? frame_return_address_at_entry(frame) : fetch_constant(frame->arena, 0);
}

static struct error *find_stack(const struct evaluation *evaluation, const struct expr *expr,
                                struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    bool of_kernel = expr->kind == EXPR_KERNEL_STACK;
    bool in_program = evaluation->request->object->kind == OBJECT_PROGRAM;
    if (of_kernel && in_program)
        return error_hint(
            error_at(ERROR_FAILED, expr->span, "a probe in a program has no kernel stack"),
            "its own stack is $ustack");
    struct value stack = {
        .kind = VALUE_HEX,
        .style = of_kernel ? STYLE_KERNEL_STACK : STYLE_USER_STACK,
        .size = sizeof(uint64_t),
        .type_name = "stack",
        .fetch = fetch_call(
            arena, (struct fetch){.routine = of_kernel ? ROUTINE_KERNEL_STACK : ROUTINE_USER_STACK,
                                  .left = of_kernel ? caller_at_entry(evaluation)
                                                    : built_in_pid(evaluation)}),
    };
    /* After a uretprobe, the function's own frame is gone. */
    if (in_program && evaluation->returning)
        stack.fetch = fetch_at_entry(arena, stack.fetch);
    *operand = (struct operand){.type = type_simple(arena, TYPE_OTHER, stack.type_name, 0),
                                .place = place_unavailable(arena, STATUS_UNSUPPORTED_TYPE),
                                .shown = arena_copy(arena, &stack, sizeof stack)};
    return NULL;
}

struct error *built_in_operand(const struct evaluation *evaluation, const struct expr *expr,
                               struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    if (expr->kind == EXPR_IN) {
        *operand = is_inside(evaluation, expr);
        return NULL;
    }
    if (expr->kind != EXPR_BUILT_IN)
        return find_stack(evaluation, expr, operand);
    switch (expr->built_in) {
    case BUILT_IN_PID:
    case BUILT_IN_TID:
        *operand = own_id(evaluation, expr->built_in);
        break;
    case BUILT_IN_PPID:
        return kernel_struct_explain(read_id(evaluation, BUILT_IN_PPID, operand), expr->span);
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
        error_destroy(kernel_struct_task(evaluation, operand));
        break;
    case BUILT_IN_TARGET:
        if (!evaluation->request->built_ins->has_target)
            return error_hint(error_at(ERROR_USAGE, expr->span,
                                       "$target is the traced process, and there is none"),
                              "add -- COMMAND or --pid, or write the pid as a number");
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

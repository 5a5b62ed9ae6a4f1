#include "run/stack_maps.h"

#include <unistd.h>

#include "plan/unwind_base.h"
#include "plan/walk.h"
#include "run/side_maps.h"

enum {
    KERNEL_MESSAGE_BYTES = 8 << 20,
    USER_MESSAGE_BYTES = 32 << 20,
    MOST_SENT_STACKS = 65536,
    MOST_RULES = 65536,
    MOST_PROCESSES = 16384,
};

bool site_names_user_code(const struct site *site)
{
    return site_calls(site, ROUTINE_USER_STACK) || site_calls(site, ROUTINE_SYMBOL);
}

bool stack_maps_need_processes(const struct points *points)
{
    return points_call(points, ROUTINE_USER_STACK) || points_call(points, ROUTINE_SYMBOL);
}

bool stack_maps_are_used(const struct points *points)
{
    return stack_maps_need_processes(points) || points_call(points, ROUTINE_KERNEL_STACK);
}

static void describe_registers(struct settings *settings, const struct arch *arch)
{
    settings->code_register =
        arch->registers[arch->instruction_pointer].saved_offset / sizeof(uint64_t);
    for (enum unwind_base base = 0; base < BASE_FRAME_ADDRESS; base++)
        settings->base_registers[base] =
            arch->registers[unwind_base_register(arch, base)].saved_offset / sizeof(uint64_t);
    settings->code_mask = arch_code_mask(arch);
    settings->entry_frame_offset = arch->entry_frame_offset;
    settings->red_zone = arch->red_zone;
}

static void load_program(struct bpf_object *object, const char *name)
{
    bpf_program__set_autoload(bpf_object__find_program_by_name(object, name), true);
}

void stack_maps_configure(struct bpf_object *object, struct settings *settings,
                          const struct points *points)
{
    bool unwinds = points_call(points, ROUTINE_USER_STACK);
    side_map_grow(object, "stack_messages", (size_t)sysconf(_SC_PAGESIZE));
    if (!stack_maps_are_used(points))
        return;
    side_map_grow(object, "stack_messages",
                  stack_maps_need_processes(points) ? USER_MESSAGE_BYTES : KERNEL_MESSAGE_BYTES);
    side_map_grow_blank(object, "sent_stacks", MOST_SENT_STACKS);
    if (!stack_maps_need_processes(points))
        return;
    side_map_grow_blank(object, "spaces", MOST_PROCESSES);
    side_map_grow(object, "unwind_rules", MOST_RULES);
    side_map_grow(object, "walks", unwinds ? STACK_MOST_WALKS : 1);
    describe_registers(settings, points->sites[0]->object->arch);
    load_program(object, "space_at_exec");
    load_program(object, "space_at_exit");
    for (size_t i = 0; i < points->site_count; i++) {
        if (points->sites[i]->object->kind == OBJECT_KERNEL &&
            site_calls(points->sites[i], ROUTINE_USER_STACK))
            load_program(object, "find_user_registers");
    }
}

/* Its program slows every system call, so it stays for only one. */
struct error *stack_maps_find_registers(const struct bpf_object *object,
                                        const volatile struct user_registers *found)
{
    struct bpf_program *program = bpf_object__find_program_by_name(object, "find_user_registers");
    if (!bpf_program__autoload(program))
        return NULL;
    struct bpf_link *link = bpf_program__attach(program);
    getppid();
    bpf_link__destroy(link);
    if (found->distance)
        return NULL;
    return error_hint(
        error_create(ERROR_FAILED, "$ustack in the kernel cannot find a task's user registers"),
        "it needs the tracepoint raw_syscalls:sys_enter; a probe in the program does not");
}

#include "cli/kernel_frames.h"

#include <stdlib.h>

#include "base/sorted.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/module_target.h"
#include "image/kallsyms.h"
#include "image/loaded_modules.h"

/* kallsyms has no sizes. Further from a name than this is memory that has none. */
enum {
    FURTHEST_FROM_NAME = 1 << 20
};

struct kernel_name {
    uint64_t address;
    const struct kallsyms_entry *entry;
};

static int by_address(const void *left, const void *right)
{
    return COMPARE(((const struct kernel_name *)left)->address,
                   ((const struct kernel_name *)right)->address);
}

/* It changes when a module comes or goes. */
static uint64_t state_of_modules(void)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct strings modules = loaded_modules(&arena);
    uint64_t state = 0;
    for (size_t i = 0; i < modules.count; i++)
        state = 31 * state + loaded_module_instance(modules.items[i]);
    return state;
}

/* The kernel stops there without a sign. */
static size_t deepest_stack(void)
{
    CLEANUP(buffer_deinit) struct buffer setting = {0};
    return file_read("/proc/sys/kernel/perf_event_max_stack", &setting)
               ? strtoul(buffer_text(&setting), NULL, 10)
               : SIZE_MAX;
}

/* The running kernel's own, whatever --kallsyms names: a saved copy is of another boot. */
static void prepare(struct kernel_frames *kernel)
{
    struct kallsyms kallsyms = {0};
    kernel->is_ready = true;
    kernel->deepest_stack = deepest_stack();
    kernel->state_of_modules = state_of_modules();
    struct error *error = kallsyms_read(KALLSYMS_PATH, kernel->arena, &kallsyms);
    kernel->count = error || kallsyms.is_hidden ? 0 : kallsyms.count;
    error_destroy(error);
    kernel->names = arena_alloc(kernel->arena, kernel->count * sizeof *kernel->names);
    for (size_t i = 0; i < kernel->count; i++)
        kernel->names[i] = (struct kernel_name){kallsyms.entries[i].address, &kallsyms.entries[i]};
    qsort(kernel->names, kernel->count, sizeof *kernel->names, by_address);
}

/* What is added to the link-time addresses of `object`. A module is linked where it was loaded. */
static bool find_slide(struct kernel_frames *kernel, const struct object *object, uint64_t *slide)
{
    *slide = 0;
    if (object->module)
        return true;
    for (size_t i = 0; !kernel->anchor && i < kernel->count; i++) {
        if (strcmp(kernel->names[i].entry->name, object->anchor) == 0)
            kernel->anchor = kernel->names[i].address;
    }
    *slide = kernel->anchor - object->anchor_address;
    return kernel->anchor != 0;
}

/* NULL if it cannot be opened. */
static struct target *find_target(struct kernel_frames *kernel, const char *module)
{
    const char *name = module ? module : "";
    struct target *target = table_get(&kernel->by_module, name, strlen(name) + 1);
    if (target || !table_add(&kernel->tried, kernel->arena, name, strlen(name) + 1))
        return target;
    struct error *error = module ? targets_module(kernel->targets, module, &target)
                                 : targets_kernel(kernel->targets, &target);
    target = error ? NULL : target;
    error_destroy(error);
    return *table_at(&kernel->by_module, kernel->arena, name, strlen(name) + 1) = target;
}

static const struct kallsyms_entry *entry_at(const struct kernel_frames *kernel, uint64_t address)
{
    size_t after = COUNT_UP_TO(kernel->names, kernel->count, address, address);
    const struct kallsyms_entry *entry = after ? kernel->names[after - 1].entry : NULL;
    return entry && address - entry->address < FURTHEST_FROM_NAME ? entry : NULL;
}

static struct stack_frames find_frames(struct kernel_frames *kernel, uint64_t address,
                                       bool is_exact)
{
    struct stack_frame plain = {.offset = address};
    struct stack_frames frames = {0};
    const struct kallsyms_entry *entry = entry_at(kernel, address - !is_exact);
    if ((!entry || entry->module) && kernel->state_of_modules != state_of_modules()) {
        prepare(kernel);
        entry = entry_at(kernel, address - !is_exact);
    }
    if (entry) {
        struct target *target = find_target(kernel, entry->module);
        uint64_t slide;
        if (target && find_slide(kernel, &target->object, &slide))
            frames =
                image_frames_at(target->image, kernel->arena, address - slide, is_exact, false);
        if (frames.count && frames.items[frames.count - 1].symbol)
            return frames;
        /* Behind a module's last name may be a BPF program, which is not listed. */
        if (!entry->module || !frames.count)
            plain = (struct stack_frame){.symbol = entry->name,
                                         .offset = address - entry->address,
                                         .object = entry->module ? entry->module : "vmlinux"};
    }
    frames = (struct stack_frames){0};
    stack_frames_add(&frames, kernel->arena, plain);
    return frames;
}

struct stack_frames kernel_frames_at(struct kernel_frames *kernel, uint64_t address, bool is_exact)
{
    if (!kernel->is_ready)
        prepare(kernel);
    uint64_t key[] = {address, is_exact};
    struct stack_frames *known = table_get(&kernel->by_address, key, sizeof key);
    if (known)
        return *known;
    struct stack_frames frames = find_frames(kernel, address, is_exact);
    *table_at(&kernel->by_address, kernel->arena, key, sizeof key) =
        arena_copy(kernel->arena, &frames, sizeof frames);
    return frames;
}

/* What leads from a tracepoint to its program, and what a kretprobe returns through. */
static bool is_machinery(struct stack_frames frames)
{
    static const char *const starts[] = {"perf_trace_", "__traceiter_", "perf_syscall_",
                                         "arch_rethook_trampoline", "__kretprobe_trampoline"};
    const char *name = frames.items[frames.count - 1].symbol;
    for (size_t i = 0; name && i < ARRAY_LENGTH(starts); i++) {
        if (text_starts_with(name, starts[i]))
            return true;
    }
    return false;
}

static void add_address(struct kernel_frames *kernel, struct stack_frames *all, uint64_t address,
                        bool is_exact)
{
    struct stack_frames frames = kernel_frames_at(kernel, address, is_exact);
    for (size_t i = 0; (is_exact || !is_machinery(frames)) && i < frames.count; i++)
        stack_frames_add(all, kernel->arena, frames.items[i]);
}

/* Before Linux 5.16 the kernel does not look up the address that a kretprobe has replaced. */
static bool hides_caller(struct kernel_frames *kernel, uint64_t address)
{
    const struct kallsyms_entry *entry = entry_at(kernel, address);
    return entry && strcmp(entry->name, "kretprobe_trampoline") == 0;
}

struct stack_frames kernel_frames_of(struct kernel_frames *kernel,
                                     const struct located_stack *stack, const struct site *site,
                                     uint32_t *end)
{
    struct stack_frames all = {0};
    size_t next = 0;
    uint64_t slide;
    if (!kernel->is_ready)
        prepare(kernel);
    /* The kernel starts a byte late at a kprobe, and with the caller at a kretprobe. */
    if (!site->tracepoint && find_slide(kernel, site->object, &slide)) {
        add_address(kernel, &all, site->address + slide, true);
        next = !site->at_return;
    }
    if (stack->caller && next && !hides_caller(kernel, stack->caller) &&
        (stack->count < 2 || stack->frames[1].address != stack->caller))
        add_address(kernel, &all, stack->caller, false);
    for (; next < stack->count && !hides_caller(kernel, stack->frames[next].address); next++)
        add_address(kernel, &all, stack->frames[next].address, false);
    if (next < stack->count)
        *end = END_UNKNOWN_CODE;
    else if (stack->count >= kernel->deepest_stack)
        *end = END_TOO_DEEP;
    return all;
}

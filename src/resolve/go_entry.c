#include "resolve/go_entry.h"

#include <string.h>

#include "base/table.h"
#include "resolve/code.h"

/* In instructions. A restart saves and reloads every register that has an argument. */
enum {
    LONGEST_CHECK = 16,
    LONGEST_RESTART = 96,
};

/* The code makes one call, and then jumps back to `check` or before. Nothing else calls without a
 * frame, and the callee may be hidden behind a linker's stub. */
static bool is_restart(const struct image *image, const struct go_function *function,
                       uint64_t address, uint64_t check)
{
    unsigned calls = 0;
    struct instruction next;
    for (int i = 0; i < LONGEST_RESTART && go_frame_size(&image->go, function, address) == 0 &&
                    code_instruction_at(image, address, &next);
         i++, address += next.length) {
        if (next.is_jump || !next.falls_through)
            return calls == 1 && !next.falls_through && next.jump_target >= function->start &&
                   next.jump_target <= check;
        calls += next.is_call;
    }
    return false;
}

uint64_t go_after_stack_check(const struct image *image, uint64_t start)
{
    struct go_function function;
    if (!go_function_at(&image->go, start, &function) || function.start != start)
        return start;
    uint64_t after = start;
    uint64_t address = start;
    struct instruction next;
    for (int i = 0; i < LONGEST_CHECK && go_frame_size(&image->go, &function, address) == 0 &&
                    code_instruction_at(image, address, &next) && next.falls_through;
         i++, address += next.length) {
        if (!next.is_jump)
            continue;
        /* ppc64le has the restart in line, and jumps over it. */
        if (is_restart(image, &function, address + next.length, address))
            return next.jump_target > address ? next.jump_target : after;
        if (!is_restart(image, &function, next.jump_target, address))
            break;
        after = address + next.length;
    }
    return after;
}

static uint64_t registers_passed(const struct arch *arch)
{
    uint64_t passed = register_bit(arch->stack_pointer) | register_bit(arch->go.goroutine);
    for (unsigned i = 0; i < arch->go.register_count; i++)
        passed |= register_bit(arch->go.registers[i]);
    return passed;
}

uint64_t go_past_restartable(const struct image *image, uint64_t address)
{
    uint64_t scratch = image->arch->go.restart_scratch;
    if (!scratch || !go_function_at(&image->go, address, &(struct go_function){0}))
        return address;
    struct instruction next;
    for (int i = 0; i < LONGEST_CHECK && code_instruction_at(image, address, &next) &&
                    next.written_registers == scratch && !next.writes_memory && !next.reserves;
         i++)
        address += next.length;
    return address;
}

/* On ppc64le, a prologue first copies the link register to one that a uprobe must not write. */
uint64_t go_first_site(const struct image *image, uint64_t address)
{
    if (!go_function_at(&image->go, address, &(struct go_function){0}))
        return address;
    struct instruction next;
    for (int i = 0; i < LONGEST_CHECK && code_instruction_at(image, address, &next) &&
                    next.loses_result && !next.writes_memory && !next.is_call &&
                    !(next.written_registers & registers_passed(image->arch));
         i++)
        address += next.length;
    return go_past_restartable(image, address);
}

/* The wrapper of a generic function has other type arguments than the code that it calls. */
static const char *without_type_arguments(struct arena *arena, const char *name)
{
    const char *open = strchr(name, '[');
    const char *close = open ? strrchr(open, ']') : NULL;
    return close ? arena_printf(arena, "%.*s%s", (int)(open - name), name, close + 1) : name;
}

/* NULL unless it is a Go function's own code. */
static const char *name_of(const struct image *image, struct arena *arena,
                           const struct instance *instance, bool *is_wrapper)
{
    struct go_function function;
    if (instance->kind == INSTANCE_INLINED ||
        !go_function_at(&image->go, instance->function_entry, &function))
        return NULL;
    *is_wrapper = function.is_wrapper;
    return without_type_arguments(arena, function.name);
}

void go_drop_wrappers(const struct image *image, struct instances *instances)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct table wrapped = {0};
    bool is_wrapper = false;
    for (size_t i = 0; i < instances->count; i++) {
        const char *name = name_of(image, &arena, &instances->items[i], &is_wrapper);
        if (name && !is_wrapper)
            table_add(&wrapped, &arena, name, strlen(name));
    }
    size_t kept = 0;
    for (size_t i = 0; i < instances->count; i++) {
        const char *name = name_of(image, &arena, &instances->items[i], &is_wrapper);
        if (!name || !is_wrapper || !table_has(&wrapped, name, strlen(name)))
            instances->items[kept++] = instances->items[i];
    }
    instances->count = kept;
}

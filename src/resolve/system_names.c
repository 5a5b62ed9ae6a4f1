#include "resolve/system_names.h"

#include <string.h>

#include "resolve/conversion.h"

enum {
    LAST_ERRNO = 133,
    FIRST_REAL_TIME_SIGNAL = 32
};

/* Programs never see these, but a probe in the kernel does. */
static const struct enumerator kernel_errors[] = {
    {"ERESTARTSYS", 512},
    {"ERESTARTNOINTR", 513},
    {"ERESTARTNOHAND", 514},
    {"ENOIOCTLCMD", 515},
    {"ERESTART_RESTARTBLOCK", 516},
    {"EPROBE_DEFER", 517},
    {"EOPENSTALE", 518},
    {"ENOTSUPP", 524},
    {"EIOCBQUEUED", 529},
};

/* The Makefile lists them from the kernel's headers for the architecture that xprobe runs on. */
static const struct enumerator system_calls[] = {
#include "system_calls.inc"
};

static void add(struct arena *arena, struct type *type, const char *name, uint64_t number)
{
    if (!name)
        return;
    type->enumerators =
        arena_grow(arena, type->enumerators, type->enumerator_count, sizeof *type->enumerators);
    type->enumerators[type->enumerator_count++] = (struct enumerator){name, number};
}

static void add_errors(struct arena *arena, struct type *type, int64_t sign)
{
    for (int number = 1; number <= LAST_ERRNO; number++)
        add(arena, type, strerrorname_np(number), (uint64_t)(sign * number));
    for (size_t i = 0; i < ARRAY_LENGTH(kernel_errors); i++)
        add(arena, type, kernel_errors[i].name, (uint64_t)sign * kernel_errors[i].number);
}

/* The kernel's SIGRTMIN is 32 and libc's is 34, so those are left as numbers. */
static void add_signals(struct arena *arena, struct type *type)
{
    for (int number = 1; number < FIRST_REAL_TIME_SIGNAL; number++)
        add(arena, type, arena_printf(arena, "SIG%s", sigabbrev_np(number)), (uint64_t)number);
}

void system_names_convert(struct arena *arena, enum cast_kind kind, struct operand *operand)
{
    bool is_wide = !operand->is_untyped && operand->type->size >= sizeof(int64_t);
    struct type *type = type_simple(arena, TYPE_ENUM, is_wide ? "long" : "int",
                                    is_wide ? sizeof(int64_t) : sizeof(int32_t));
    type->is_signed = true;
    if (kind == CAST_ERRNO)
        add_errors(arena, type, -1);
    /* A positive result is a count or a descriptor. */
    if (kind == CAST_ERRNO && !is_wide && !operand->is_result)
        add_errors(arena, type, 1);
    if (kind == CAST_SIGNAL)
        add_signals(arena, type);
    for (size_t i = 0; kind == CAST_SYSCALL && i < ARRAY_LENGTH(system_calls); i++)
        add(arena, type, system_calls[i].name, system_calls[i].number);
    bool is_pointer = operand->type->kind == TYPE_POINTER;
    *operand = convert(arena, *operand, type);
    operand->in_hex = is_pointer;
}

bool system_names_find(struct arena *arena, const char *name, struct operand *operand)
{
    struct type names = {0};
    add(arena, &names, "NULL", 0);
    add_errors(arena, &names, 1);
    add_signals(arena, &names);
    for (size_t i = 0; i < names.enumerator_count; i++) {
        if (strcmp(names.enumerators[i].name, name) == 0) {
            *operand = operand_of_number(arena, type_built_in(arena, "int"),
                                         fetch_constant(arena, names.enumerators[i].number));
            return true;
        }
    }
    return false;
}

#include "resolve/tracepoint_scope.h"

#include <string.h>

#define SYSCALL_NUMBER "__syscall_nr"

enum {
    /* The kernel overwrites these bytes before it runs a BPF program. */
    COMMON_SIZE = 8,
    LOCATOR_HALF = 2, /* bytes in each half of a __data_loc */
};

static const struct fetch *in_record(struct arena *arena, uint64_t offset)
{
    return fetch_with_constant(arena, FETCH_ADD, fetch_record(arena), offset);
}

static struct place place_of_field(struct arena *arena, const struct event_field *field)
{
    /* A system call's record is made for BPF alone, and older kernels put the number right after
     * the common bytes even when a real-time kernel's format has more of those. */
    bool is_displaced = strcmp(field->name, SYSCALL_NUMBER) == 0 && field->offset != COMMON_SIZE;
    if (field->offset < COMMON_SIZE || is_displaced)
        return place_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    const struct fetch *address = in_record(arena, field->offset);
    if (field->storage == FIELD_SCALAR || field->storage == FIELD_ARRAY)
        return place_in_memory(arena, address, SPACE_BY_ADDRESS);
    const struct fetch *offset = fetch_load(arena, address, LOCATOR_HALF, SPACE_BY_ADDRESS);
    const struct fetch *length = fetch_load(arena, in_record(arena, field->offset + LOCATOR_HALF),
                                            LOCATOR_HALF, SPACE_BY_ADDRESS);
    const struct fetch *base =
        in_record(arena, field->storage == FIELD_REL_LOC ? field->offset + field->size : 0);
    return place_of_sized_array(arena, fetch_binary(arena, FETCH_ADD, base, offset), length,
                                SPACE_BY_ADDRESS);
}

const struct event_field *tracepoint_field(const struct event_format *format, const char *name)
{
    for (size_t i = 0; i < format->field_count; i++) {
        if (strcmp(format->fields[i].name, name) == 0)
            return &format->fields[i];
    }
    return NULL;
}

struct variable tracepoint_variable(struct arena *arena, const struct kernel_opener *kernel,
                                    const struct event_field *field)
{
    return (struct variable){.kind = VARIABLE_PARAMETER,
                             .name = field->name,
                             .type = field_type(arena, kernel, field),
                             .location.place = place_of_field(arena, field)};
}

struct scope tracepoint_scope(const struct tracepoint_match *match, struct image *image,
                              const struct kernel_opener *kernel, struct arena *arena)
{
    const struct event_format *format = &match->format;
    /* Whatever address a program passes, the kernel takes it for the program's own. */
    struct scope scope = {
        .frame = {.arena = arena,
                  .image = image,
                  .space = match->enters_syscall ? SPACE_USER : SPACE_BY_ADDRESS},
        .is_described = true,
        .tracepoint = match,
        .variables = arena_alloc(arena, format->field_count * sizeof *scope.variables),
    };
    const struct event_field *number = tracepoint_field(format, SYSCALL_NUMBER);
    for (size_t i = 0; i < format->field_count; i++) {
        const struct event_field *field = &format->fields[i];
        if (field == number)
            continue;
        struct variable variable = tracepoint_variable(arena, kernel, field);
        /* Each takes a whole word, whose low bytes come first. */
        if (match->enters_syscall && field->storage == FIELD_SCALAR)
            variable.type = field_type_declared(arena, kernel, field->type);
        scope.variables[scope.variable_count++] = variable;
    }
    scope.parameter_count = scope.variable_count;
    if (number) {
        scope.variables[scope.variable_count] = tracepoint_variable(arena, kernel, number);
        scope.variables[scope.variable_count++].kind = VARIABLE_LOCAL;
    }
    return scope;
}

struct error *tracepoint_raw_operand(const struct evaluation *evaluation, const struct expr *expr,
                                     struct operand *operand)
{
    const struct scope *scope = evaluation->scope;
    if (expr->kind != EXPR_ARGUMENT || !scope->tracepoint->enters_syscall)
        return error_hint(
            error_at(ERROR_FAILED, expr->span, "%.*s cannot be read at a tracepoint",
                     SPAN_TEXT(expr->span)),
            "a tracepoint has only its fields; $vars reads them all, and -V lists them");
    if (expr->number > scope->parameter_count)
        return error_at(ERROR_FAILED, expr->span, "%s takes %zu argument%s", evaluation->where,
                        scope->parameter_count, scope->parameter_count == 1 ? "" : "s");
    *operand =
        operand_untyped(scope->frame.arena, scope->variables[expr->number - 1].location.place);
    return NULL;
}

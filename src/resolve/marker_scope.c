#include "resolve/marker_scope.h"

#include <string.h>

#include "resolve/marker_symbol.h"

/* The type of an argument in memory whose note has no size. */
#define UNSIZED "word"

/* A note tells a struct from a number only by an odd size. */
static struct type *type_of(struct arena *arena, const struct marker_operand *operand)
{
    unsigned size = operand->size;
    if (size == 0)
        return type_simple(arena, TYPE_INTEGER, UNSIZED, sizeof(uint64_t));
    if (operand->is_float)
        return type_simple(arena, TYPE_FLOAT,
                           size == sizeof(float)    ? "float"
                           : size == sizeof(double) ? "double"
                                                    : arena_printf(arena, "f%u", 8 * size),
                           size);
    if (size > 2 * sizeof(uint64_t) || size & (size - 1))
        return type_array_of(arena, type_built_in(arena, "u8"), size, false);
    struct type *type =
        type_simple(arena, TYPE_INTEGER,
                    arena_printf(arena, "%c%u", operand->is_signed ? 's' : 'u', 8 * size), size);
    type->is_signed = operand->is_signed;
    return type;
}

static struct place place_of(struct arena *arena, const struct marker_note *note,
                             const struct marker_operand *operand)
{
    if (note->operands_disagree)
        return place_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    if (operand->fetch->op == FETCH_UNAVAILABLE)
        return place_unavailable(arena, operand->fetch->status);
    return operand->in_memory ? place_in_memory(arena, operand->fetch, SPACE_USER)
                              : place_of_value(arena, operand->fetch);
}

void marker_scope(struct site_resolver *resolver, const struct marker_match *match,
                  struct site *site, struct scope *scope)
{
    struct arena *arena = resolver->arena;
    const struct image *image = resolver->request->image;
    site_scope(resolver, &match->instance, site, scope);
    site->marker = match->note->name;

    struct marker_symbol_context context = {image, &match->instance};
    struct marker_operands operands = marker_operands_parse(
        arena, image->arch, marker_symbols_at(&context), match->note->operands);
    struct variable *variables =
        arena_alloc(arena, (operands.count + scope->variable_count) * sizeof *variables);
    for (size_t i = 0; i < operands.count; i++)
        variables[i] =
            (struct variable){.kind = VARIABLE_PARAMETER,
                              .name = arena_printf(arena, "$arg%zu", i + 1),
                              .type = type_of(arena, &operands.items[i]),
                              .location.place = place_of(arena, match->note, &operands.items[i])};
    for (size_t i = 0; i < scope->variable_count; i++) {
        variables[operands.count + i] = scope->variables[i];
        variables[operands.count + i].kind = VARIABLE_LOCAL;
    }
    scope->variables = variables;
    scope->variable_count += operands.count;
    scope->parameter_count = operands.count;
    scope->is_described = true;
}

struct error *marker_argument(const struct evaluation *evaluation, const struct expr *expr,
                              struct operand *operand)
{
    const struct scope *scope = evaluation->scope;
    if (expr->number > scope->parameter_count)
        return error_hint(error_at(ERROR_FAILED, expr->span, "%%%s has %zu argument%s",
                                   evaluation->site->marker, scope->parameter_count,
                                   scope->parameter_count == 1 ? "" : "s"),
                          "$params reads them all, and -V lists them");
    const struct variable *argument = &scope->variables[expr->number - 1];
    *operand = strcmp(argument->type->name, UNSIZED) == 0
                   ? operand_untyped(scope->frame.arena, argument->location.place)
                   : operand_of_variable(evaluation, argument);
    return NULL;
}

#include "resolve/go_scope.h"

#include <string.h>

#include "image/die.h"
#include "resolve/go_signature.h"

enum {
    WORD = 8
};

bool go_is_compiled(const struct image *image, const struct instance *instance)
{
    Dwarf_Die die = instance->die;
    struct go_function function;
    return die.addr && die_is_go(&die) &&
           !(go_function_at(&image->go, instance->function_entry, &function) &&
             function.is_assembly);
}

/* The compiler's own are such as ~r0 and .dict. */
static bool is_from_source(const char *name)
{
    return name && *name != '~' && *name != '.' && strcmp(name, "_") != 0;
}

static void append(struct scope *scope, struct variable variable)
{
    scope->variables =
        arena_grow(scope->frame.arena, scope->variables, scope->variable_count, sizeof variable);
    scope->variables[scope->variable_count++] = variable;
}

/* DWARF has &x for an x that was moved to the heap. That hides the parameter that it came from. */
static void follow_to_heap(struct scope *scope, struct variable *variable)
{
    struct arena *arena = scope->frame.arena;
    if (variable->name[0] != '&' || variable->type->kind != TYPE_POINTER)
        return;
    variable->name++;
    variable->type = variable->type->target;
    variable->location =
        (struct location){.place = place_in_memory(
                              arena, place_read(arena, variable->location.place, 64), SPACE_USER)};
    for (struct variable *other = scope->variables; other < variable; other++) {
        if (other->name && strcmp(other->name, variable->name) == 0) {
            other->location = variable->location;
            variable->name = NULL;
            return;
        }
    }
}

static bool is_result(struct variable *variable, Dwarf_Die *prototype)
{
    FOR_EACH_CHILD (child, prototype) {
        if (variable->name && die_is_named(&child, variable->name))
            return go_is_result(&child);
    }
    return false;
}

void go_scope_correct(struct scope *scope, const struct instance *instance)
{
    struct scope read = *scope;
    bool is_call = instance->kind != INSTANCE_INLINED && scope->frame.at_entry;
    scope->variables = NULL;
    scope->variable_count = 0;
    struct go_signature signature =
        is_call ? go_signature_of(&scope->frame) : (struct go_signature){0};
    for (size_t i = 0; i < signature.parameter_count; i++)
        append(scope, signature.parameters[i]);
    for (size_t i = 0; !is_call && i < read.parameter_count; i++) {
        if (!is_result(&read.variables[i], &scope->prototype))
            append(scope, read.variables[i]);
    }
    scope->parameter_count = scope->variable_count;

    /* In its body, a function's results are like its locals. */
    for (size_t i = 0; !is_call && !scope->at_inlined_entry && i < read.variable_count; i++) {
        struct variable local = read.variables[i];
        local.kind = VARIABLE_LOCAL;
        if (i >= read.parameter_count || is_result(&local, &scope->prototype))
            append(scope, local);
    }
    for (size_t i = 0; i < scope->variable_count; i++) {
        if (is_from_source(scope->variables[i].name))
            follow_to_heap(scope, &scope->variables[i]);
        else
            scope->variables[i].name = NULL;
    }
}

/* Several results are the members of a struct, and those without a name go by their positions. */
static struct operand result_of_all(struct arena *arena, const struct go_signature *signature)
{
    if (signature->result_count == 1)
        return (struct operand){.type = signature->results->type,
                                .place = signature->results->location.place};
    struct operand all = {
        .type =
            type_simple(arena, signature->result_count ? TYPE_STRUCT : TYPE_VOID, "results", 0)};
    struct type *type = all.type;
    type->member_count = signature->result_count;
    type->members = arena_alloc(arena, type->member_count * sizeof *type->members);
    for (size_t i = 0; i < type->member_count; i++) {
        struct variable *result = &signature->results[i];
        uint64_t size = go_layout_of(arena, &result->die).size;
        type->members[i] = (struct member){
            .name = is_from_source(result->name) ? result->name : arena_printf(arena, "r%zu", i),
            .type = result->type,
            .bit_offset = 8 * type->size};
        place_append_window(&all.place, arena, result->location.place, 8 * size);
        type->size += size;
    }
    return all;
}

/* Assembly in the runtime's packages may have either convention, and only a symbol tells which. */
static bool has_unknown_convention(const struct image *image, const struct go_function *function)
{
    return function->is_assembly && !go_is_abi0(image, function->start) &&
           !image_symbol_address(image, "runtime.text", &(uint64_t){0});
}

void go_add_results(const struct scope *entry, struct scope *scope, struct operand *result)
{
    const struct frame *frame = &entry->frame;
    struct arena *arena = frame->arena;
    const struct image *image = frame->image;
    struct go_function function;
    if (!go_function_at(&image->go, frame->point.address, &function))
        return;
    if (!entry->is_described) {
        bool is_in_register =
            !go_is_abi0(image, function.start) && !has_unknown_convention(image, &function);
        *result = operand_untyped(
            arena, is_in_register
                       ? place_of_value(arena, fetch_register(arena, image->arch->go.registers[0]))
                       : place_unavailable(arena, STATUS_UNSUPPORTED_LOCATION));
        return;
    }
    struct go_signature signature = go_signature_of(frame);
    *result = result_of_all(arena, &signature);
    size_t count = scope->variable_count;
    const struct variable *parameters = scope->variables;
    scope->variables = NULL;
    scope->variable_count = 0;
    for (size_t i = 0; i < count; i++)
        append(scope, parameters[i]);
    for (size_t i = 0; i < signature.result_count; i++) {
        signature.results[i].kind = VARIABLE_LOCAL;
        if (is_from_source(signature.results[i].name))
            append(scope, signature.results[i]);
    }
}

bool go_has_arguments(const struct evaluation *evaluation)
{
    const struct frame *frame = &evaluation->scope->frame;
    Dwarf_Die die = evaluation->instance->die;
    if (go_function_at(&frame->image->go, frame->point.address, &(struct go_function){0}))
        return true;
    return die.addr ? die_is_go(&die)
                    : !frame->image->go.count && elf_has_go(frame->image->file.elf);
}

struct error *go_argument(const struct evaluation *evaluation, const struct expr *expr,
                          struct place *place)
{
    const struct frame *frame = &evaluation->scope->frame;
    struct arena *arena = frame->arena;
    struct go_convention convention = frame->image->arch->go;
    struct go_function function;
    if (evaluation->scope->at_inlined_entry)
        return error_hint(error_at(ERROR_FAILED, expr->span, "an inlined copy of %s has no %.*s",
                                   evaluation->where, SPAN_TEXT(expr->span)),
                          "name the parameter");
    if (!go_function_at(&frame->image->go, frame->point.address, &function) ||
        has_unknown_convention(frame->image, &function))
        return error_hint(error_at(ERROR_FAILED, expr->span,
                                   "%s may take its %.*s in a register or on the stack, as Go has "
                                   "two calling conventions",
                                   evaluation->where, SPAN_TEXT(expr->span)),
                          "name the register, or a word of the stack as in $stack1");
    uint64_t index = expr->number - 1;
    uint64_t in_registers =
        go_is_abi0(frame->image, function.start) ? 0 : convention.register_count;
    if (index < in_registers)
        *place = place_of_value(arena, fetch_register(arena, convention.registers[index]));
    else
        *place = place_in_memory(
            arena,
            fetch_with_constant(arena, FETCH_ADD, frame_address(frame),
                                convention.stack_offset + WORD * (index - in_registers)),
            SPACE_USER);
    return NULL;
}

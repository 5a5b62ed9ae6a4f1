#include "resolve/raw_operand.h"

#include <string.h>

#include "arch/kernel_abi.h"
#include "base/suggest.h"
#include "resolve/abi.h"
#include "resolve/approach.h"
#include "resolve/conversion.h"
#include "resolve/global_symbol.h"
#include "resolve/go_scope.h"
#include "resolve/marker_scope.h"
#include "resolve/moved_callers.h"
#include "resolve/system_call.h"
#include "resolve/tracepoint_scope.h"

enum {
    WORD_SIZE = 8
};

static struct place word_at(const struct frame *frame, const struct fetch *base, uint64_t index)
{
    return place_in_memory(frame->arena,
                           fetch_with_constant(frame->arena, FETCH_ADD, base, WORD_SIZE * index),
                           frame->space);
}

static bool is_spelled(const char *spelling, const char *name)
{
    return spelling && strcmp(spelling, name) == 0;
}

static struct error *find_register(const struct evaluation *evaluation, const struct expr *expr,
                                   struct place *place)
{
    const struct frame *frame = &evaluation->scope->frame;
    uint64_t address =
        approach_site_address(frame->image, evaluation->instance, frame->point.address);
    struct arena *arena = frame->arena;
    const struct arch *arch = frame->image->arch;
    struct strings names = {0};
    for (unsigned number = 0; number < arch->register_count; number++) {
        const struct arch_register *known = &arch->registers[number];
        bool is_half = is_spelled(known->low_half_name, expr->name);
        if (is_half || is_spelled(known->name, expr->name) ||
            is_spelled(known->assembly_name, expr->name)) {
            const struct fetch *contents = number == arch->instruction_pointer
                                               ? fetch_link_address(arena, address)
                                               : frame_register(frame, number);
            *place = place_of_value(arena, fetch_extend(arena, contents, is_half ? 32 : 64, false));
            return NULL;
        }
        if (known->name)
            strings_add(&names, arena, known->name);
    }
    return suggest_among(error_at(ERROR_FAILED, expr->span, "no register '%%%s'", expr->name),
                         expr->name, "Registers", &names);
}

static struct place argument_by_convention(const struct frame *frame, uint64_t index)
{
    const struct arch *arch = frame->image->arch;
    if (index < arch->argument_register_count)
        return place_of_value(frame->arena, frame_register(frame, arch->argument_registers[index]));
    return word_at(frame, frame_address(frame),
                   index - arch->argument_register_count +
                       arch->stack_arguments_offset / WORD_SIZE);
}

/* Which word of the parameter in `slot` is the argument at `index`, if any is. */
static bool find_word(const struct arch *arch, const struct abi_slot *slot, uint64_t size,
                      uint64_t index, uint64_t *word)
{
    if (index >= arch->argument_register_count) {
        *word = index - arch->argument_register_count + arch->stack_arguments_offset / WORD_SIZE -
                slot->stack_offset / WORD_SIZE;
        return slot->kind == ABI_SLOT_STACK && *word < ROUND_UP(size, WORD_SIZE) / WORD_SIZE;
    }
    for (*word = 0; slot->kind == ABI_SLOT_REGISTERS && *word < slot->register_count; ++*word) {
        if (slot->registers[*word] == arch->argument_registers[index])
            return true;
    }
    return false;
}

/* What an ordinary call would have passed there, so that every copy of a function agrees. */
static struct place argument_by_parameters(const struct scope *scope, uint64_t index)
{
    const struct frame *frame = &scope->frame;
    struct arena *arena = frame->arena;
    struct abi_call call = abi_call_of(scope);
    for (size_t i = 0; i < scope->parameter_count; i++) {
        uint64_t size = call.types[i].size;
        uint64_t word;
        if (!find_word(frame->image->arch, &call.slots[i], size, index, &word))
            continue;
        const struct variable *parameter = &scope->variables[i];
        struct place place = place_advance(parameter->location.place, 64 * word);
        if (size - WORD_SIZE * word >= WORD_SIZE)
            return place;
        unsigned bits = 8 * (unsigned)(size % WORD_SIZE);
        const struct fetch *number =
            fetch_extend(arena, place_read(arena, place, bits), bits, parameter->type->is_signed);
        return place_of_value(
            arena,
            fetch_extend(arena, number, LARGER(bits, frame->image->arch->argument_bits), false));
    }
    return place_unavailable(arena, STATUS_NOT_AT_THIS_SITE);
}

/* A compiler may drop or split the parameters of a function that no other file calls. Whoever
 * names such a clone by its own symbol means its registers. */
static bool has_own_convention(const struct evaluation *evaluation)
{
    const struct frame *frame = &evaluation->scope->frame;
    const struct instance *instance = evaluation->instance;
    const struct symbol *symbol =
        symbols_containing(&frame->image->symbols, frame->point.address, instance->name);
    if (instance->position.kind == POSITION_INSTRUCTION)
        return false;
    if (symbol && symbol_is_clone(symbol))
        return !is_spelled(instance->name, symbol->name);
    const struct scope *scope = evaluation->scope;
    return scope->prototype.addr && symbol && abi_may_be_rewritten(scope, symbol) &&
           !scope->is_variadic;
}

static struct error *explain_clone(const struct frame *frame, const struct expr *expr)
{
    const char *clone = symbols_containing(&frame->image->symbols, frame->point.address, "")->name;
    return error_hint(
        error_at(ERROR_FAILED, expr->span,
                 "%s is a compiler's clone, and without DWARF its %.*s may be another argument",
                 clone, SPAN_TEXT(expr->span)),
        "probe %s by that name to read its registers as they are", clone);
}

static struct error *check_argument_number(const struct evaluation *evaluation,
                                           const struct expr *expr)
{
    const struct scope *scope = evaluation->scope;
    const struct moved_callers *moved = moved_callers_at(scope->frame.image, evaluation->instance);
    if (moved && expr->number > moved->shared_parameters)
        return error_hint(error_at(ERROR_FAILED, expr->span,
                                   "%s stands in for %s, and does not take its %.*s",
                                   moved->successor, moved->function, SPAN_TEXT(expr->span)),
                          "for its own arguments, probe %s by that name", moved->successor);
    if (scope->saved_registers && expr->number > SYSTEM_CALL_ARGUMENTS)
        return error_hint(
            error_at(ERROR_FAILED, expr->span, "a system call has no %.*s", SPAN_TEXT(expr->span)),
            "its arguments are $arg1 to $arg%d", SYSTEM_CALL_ARGUMENTS);
    return NULL;
}

static struct error *find_argument(const struct evaluation *evaluation, const struct expr *expr,
                                   struct place *place)
{
    const struct scope *scope = evaluation->scope;
    const struct instance *instance = evaluation->instance;
    /* An inlined line may be the first of its caller, whose arguments are not the ones meant. */
    bool is_inlined_line =
        instance->kind == INSTANCE_INLINED && instance->position.kind == POSITION_LINE;
    if (!scope->at_inlined_entry && (!scope->frame.at_entry || is_inlined_line))
        return error_hint(
            error_at(ERROR_FAILED, expr->span,
                     "%.*s is known only where a function is entered, not at %s",
                     SPAN_TEXT(expr->span), evaluation->where),
            "by then its register may hold something else; name the parameter, or the register");
    TRY(check_argument_number(evaluation, expr));
    if (go_has_arguments(evaluation))
        return go_argument(evaluation, expr, place);
    if (scope->saved_registers)
        *place = system_call_argument(scope, expr->number - 1);
    else if (!scope->at_inlined_entry && !has_own_convention(evaluation))
        *place = argument_by_convention(&scope->frame, expr->number - 1);
    else if (scope->prototype.addr)
        *place = argument_by_parameters(scope, expr->number - 1);
    else if (scope->frame.image->is_kernel && !scope->frame.image->dwarf)
        return explain_clone(&scope->frame, expr);
    else
        *place = place_unavailable(scope->frame.arena, STATUS_OPTIMIZED_OUT);
    return NULL;
}

struct error *raw_operand(const struct evaluation *evaluation, const struct expr *expr,
                          struct operand *operand)
{
    if (evaluation->scope->tracepoint && expr->kind != EXPR_IMMEDIATE)
        return tracepoint_raw_operand(evaluation, expr, operand);
    if (evaluation->site->marker && expr->kind == EXPR_ARGUMENT)
        return marker_argument(evaluation, expr, operand);
    const struct frame *frame = &evaluation->scope->frame;
    const struct fetch *stack = frame_register(frame, frame->image->arch->stack_pointer);
    const struct fetch *number = fetch_constant(frame->arena, expr->number);
    if (expr->kind == EXPR_SYMBOL)
        TRY(global_symbol_address(frame, expr->name, expr->span, &number));
    *operand = operand_untyped(
        frame->arena, place_of_value(frame->arena, expr->kind == EXPR_STACK ? stack : number));
    if (expr->kind == EXPR_STACK_ENTRY)
        operand->place = word_at(frame, stack, expr->number);
    if (expr->kind == EXPR_REGISTER)
        return find_register(evaluation, expr, &operand->place);
    return expr->kind == EXPR_ARGUMENT ? find_argument(evaluation, expr, &operand->place) : NULL;
}

struct error *raw_memory(const struct evaluation *evaluation, const struct expr *expr,
                         struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    TRY(convert_to_scalar(evaluation, expr->operand, operand));
    const struct fetch *address =
        fetch_with_constant(arena, FETCH_ADD, operand_number(arena, *operand), expr->number);
    *operand = operand_untyped(
        arena, place_in_memory(arena, address, expr->user_memory ? SPACE_USER : evaluation->space));
    operand->is_raw_memory = true;
    return NULL;
}

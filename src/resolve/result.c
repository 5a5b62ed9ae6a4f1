#include "resolve/result.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"
#include "resolve/abi.h"
#include "resolve/callers.h"
#include "resolve/code.h"
#include "resolve/flow.h"

enum {
    LONGEST_WAIT_FOR_USE = 16 /* in instructions */
};

/* A push does not count: compilers push any register to align the stack. Nor does what
 * overwrites the register, as `xor %eax,%eax` reads it in name only. */
static bool reads(const struct arch *arch, const struct instruction *instruction, unsigned number)
{
    bool moves_stack = instruction->written_registers & register_bit(arch->stack_pointer);
    for (size_t i = 0; i < ARRAY_LENGTH(instruction->moves) && !moves_stack; i++) {
        const struct move *move = &instruction->moves[i];
        if (move->kind != MOVE_NONE &&
            (move->base == number || (move->kind == MOVE_STORE && move->value == number)))
            return true;
    }
    return !instruction->is_nop && !moves_stack &&
           (instruction->consumed_registers & ~instruction->written_registers &
            register_bit(number));
}

static bool is_used_after(const struct image *image, uint64_t call, unsigned number)
{
    struct instruction next;
    if (!code_instruction_at(image, call, &next) || !next.is_call)
        return false;
    uint64_t address = call + next.length;
    for (int i = 0; i < LONGEST_WAIT_FOR_USE && code_instruction_at(image, address, &next); i++) {
        if (next.is_call)
            return false;
        if (reads(image->arch, &next, number))
            return true;
        if ((next.written_registers & register_bit(number)) ||
            !(next.falls_through || next.is_jump))
            return false;
        address = next.falls_through ? address + next.length : next.jump_target;
    }
    return false;
}

/* A caller may keep a value of its own in a register that it knows the function to leave alone. */
static bool is_written_by(const struct image *image, const struct symbol *function, unsigned number)
{
    CLEANUP(flow_deinit) struct flow flow = {0};
    flow_load_range(&flow, image, function->address, function->address + function->size);
    for (const struct step *step = flow.steps; step < flow.steps + flow.count; step++) {
        if (!step->instruction.is_call &&
            (step->instruction.written_registers & register_bit(number)))
            return true;
    }
    return false;
}

/* A compiler that sees all the calls drops a result that none of them uses, or that is always the
 * same, and leaves the prototype as it was. One caller that reads it proves that it is there. */
static bool may_be_dropped(const struct scope *scope, const struct instance *instance,
                           const struct abi_slot *slot)
{
    struct image *image = scope->frame.image;
    uint64_t entry = instance->entry.address;
    const struct symbol *symbol = symbols_containing(&image->symbols, entry, instance->name);
    if (!symbol)
        return false;
    bool is_clone = symbol_is_clone(symbol);
    /* Whoever names a clone by its own symbol, and knows no type, means the register. */
    if (is_clone && !scope->result_type && instance->name &&
        strcmp(instance->name, symbol->name) == 0)
        return false;
    if (!is_clone && !(scope->prototype.addr && abi_may_be_rewritten(scope, symbol)))
        return false;

    CLEANUP(arena_deinit) struct arena arena = {0};
    struct addresses calls = branches_to(image, &arena, entry);
    /* Then it is called through pointers, which fixes its convention. A module's calls are not
     * in its file until it is loaded. */
    if (!is_clone && calls.count == 0 && !image->module)
        return false;
    for (unsigned i = 0; i < slot->register_count; i++) {
        bool is_used = false;
        for (size_t j = 0; j < calls.count && !is_used; j++)
            is_used = is_used_after(image, calls.items[j], slot->registers[i]);
        if (!is_used || (is_clone && !is_written_by(image, symbol, slot->registers[i])))
            return true;
    }
    return false;
}

/* Other languages and conventions agree with C's about one number, but not about a struct. */
static bool has_known_convention(const struct scope *scope, const struct type *type)
{
    Dwarf_Die prototype = scope->prototype;
    Dwarf_Die function = scope->frame.function;
    if (!prototype.addr || (type->kind != TYPE_STRUCT && type->size <= sizeof(uint64_t)))
        return true;
    /* Rust returns the two words of a pointer to a str or a slice as C would. */
    if (die_is_rust(&prototype))
        return type->sequence.kind != SEQUENCE_NONE;
    return (die_is_c(&prototype) || die_is_cxx(&prototype)) &&
           die_number(&function, DW_AT_calling_convention, DW_CC_normal) == DW_CC_normal;
}

/* Rust may return up to two numbers in registers, each of up to 16 bytes. */
static bool is_built_in_place(struct type *type)
{
    enum {
        PAIR = 16,
        LARGEST_PAIR = 32
    };
    if (!type_is_complete(type) || type->language != LANGUAGE_RUST)
        return type->passed_by_address;
    return type->size > (type->sequence.kind == SEQUENCE_NONE ? LARGEST_PAIR : PAIR);
}

/* The caller says where. LLVM may make that an ordinary first argument, and gcc's clones differ. */
static struct place place_chosen_by_caller(const struct scope *scope,
                                           const struct instance *instance)
{
    const struct frame *frame = &scope->frame;
    const struct arch *arch = frame->image->arch;
    const struct symbol *symbol =
        symbols_containing(&frame->image->symbols, instance->entry.address, instance->name);
    if (symbol &&
        (symbol_is_clone(symbol) || (abi_may_be_rewritten(scope, symbol) &&
                                     arch->result_address_register != arch->argument_registers[0])))
        return place_unavailable(frame->arena, STATUS_UNSUPPORTED_LOCATION);
    return place_in_memory(
        frame->arena,
        fetch_at_entry(frame->arena, frame_register(frame, arch->result_address_register)),
        frame->space);
}

static struct place place_of_result(const struct scope *scope, const struct instance *instance,
                                    struct type *type)
{
    const struct frame *frame = &scope->frame;
    if (is_built_in_place(type))
        return place_chosen_by_caller(scope, instance);
    struct abi_type reduced = abi_type_of(frame->arena, type);
    struct abi_slot slot = frame->image->arch->place_result(&reduced);
    if (slot.kind != ABI_SLOT_REGISTERS || slot.by_reference || !has_known_convention(scope, type))
        return place_unavailable(frame->arena, type->kind == TYPE_FLOAT
                                                   ? STATUS_FLOAT_REGISTER
                                                   : STATUS_UNSUPPORTED_LOCATION);
    if (type->kind != TYPE_FLOAT && may_be_dropped(scope, instance, &slot))
        return place_unavailable(frame->arena, STATUS_OPTIMIZED_OUT);
    return abi_place_of_slot(frame, &slot);
}

struct operand result_of(const struct scope *scope, const struct instance *instance)
{
    struct operand result = scope->result_type
                                ? (struct operand){.type = scope->result_type}
                                : operand_untyped(scope->frame.arena, (struct place){0});
    if (result.type->kind != TYPE_VOID)
        result.place = place_of_result(scope, instance, result.type);
    return result;
}

#include "resolve/validity.h"

#include "image/die.h"
#include "resolve/code.h"
#include "resolve/stores.h"
#include "resolve/unwind.h"

/* gcc's lists follow every instruction. LLVM's pass over the prologue and the epilogue. */
static bool is_tracked(const struct frame *frame, bool from_list)
{
    Dwarf_Die function = frame->function;
    return from_list && die_is_from_gcc(&function);
}

static enum value_status register_at_entry(const struct frame *frame, unsigned number,
                                           bool from_list)
{
    const struct arch *arch = frame->image->arch;
    bool holds =
        from_list ? number != arch->stack_pointer : arch->registers[number].carries_arguments;
    return holds ? STATUS_OK : STATUS_NOT_STORED_YET;
}

/* A prologue that aligns the stack then makes room once. */
static bool is_aligned_and_settled(const struct data_flow *data, struct known stack)
{
    unsigned number = data->arch->stack_pointer;
    if (stack.kind != KNOWN_STACK)
        return false;
    for (size_t step = stack.origin + 1; step < data->flow.count; step++) {
        struct known later = data->before[step].registers[number];
        if (!known_same_base(later, stack))
            break;
        if (later.offset)
            return later.offset == stack.offset;
    }
    return stack.offset == 0;
}

static bool stack_is_settled(const struct frame *frame)
{
    Dwarf_Die function = frame->function;
    const struct image *image = frame->image;
    if (!die_is_from_gcc(&function) &&
        unwind_stack_is_settled(image, code_entry_of(&function), frame->point.address))
        return true;
    size_t step;
    const struct data_flow *data = frame->callee ? NULL : data_flow_of(frame, &step);
    return data &&
           is_aligned_and_settled(data, data->before[step].registers[image->arch->stack_pointer]);
}

static bool is_ever_written(const struct data_flow *data, unsigned number)
{
    for (size_t step = 0; step < data->flow.count; step++) {
        if (data->flow.steps[step].instruction.written_registers >> number & 1)
            return true;
    }
    return false;
}

enum value_status validity_of_register(const struct frame *frame, unsigned number, bool from_list)
{
    const struct arch *arch = frame->image->arch;
    Dwarf_Die function = frame->function;
    if (frame->at_entry)
        return register_at_entry(frame, number, from_list);
    if (is_tracked(frame, from_list))
        return STATUS_OK;
    if (number == arch->stack_pointer)
        return stack_is_settled(frame) ? STATUS_OK : STATUS_OPTIMIZED_OUT;

    if (number >= CONTENTS_REGISTERS)
        return from_list ? STATUS_OK : STATUS_UNSUPPORTED_LOCATION;

    /* Unoptimised code may move one parameter into the register that another came in. */
    bool is_argument = arch->registers[number].carries_arguments;
    if (frame->callee || (from_list ? !(arch->preserved_registers >> number & 1)
                                    : is_argument && !die_is_unoptimized(&function)))
        return STATUS_OK;
    size_t step;
    const struct data_flow *data = data_flow_of(frame, &step);
    if (!data)
        return from_list ? STATUS_OK : STATUS_UNSUPPORTED_LOCATION;
    const struct contents *contents = &data->before[step];
    if (contents->popped_registers >> number & 1)
        return STATUS_OPTIMIZED_OUT;
    struct known held = contents->registers[number];
    bool is_from_entry = held.kind == KNOWN_ENTRY && held.offset == 0;
    if (is_from_entry && held.origin == number && (!is_argument || is_ever_written(data, number)))
        return STATUS_NOT_STORED_YET;
    /* Unoptimised code reuses the scratch register of a `register` variable that is dead. */
    bool is_scratch = !(arch->preserved_registers >> number & 1) && die_is_unoptimized(&function);
    return is_scratch && !is_from_entry ? STATUS_OPTIMIZED_OUT : STATUS_OK;
}

enum value_status validity_of_passed_struct(const struct frame *frame, unsigned number)
{
    size_t step;
    if (frame->at_entry || frame->callee ||
        !frame->image->arch->registers[number].carries_arguments)
        return STATUS_OK;
    const struct data_flow *data = data_flow_of(frame, &step);
    struct known held = data ? data->before[step].registers[number] : (struct known){0};
    return held.kind == KNOWN_ENTRY && held.offset == 0 ? STATUS_OK : STATUS_OPTIMIZED_OUT;
}

/* Where `address` is in the stack, if it is a register plus a constant. */
static struct known stack_address(const struct frame *frame, const struct contents *contents,
                                  const struct fetch *address)
{
    int64_t offset = 0;
    if (address->op == FETCH_ADD && address->right->op == FETCH_CONSTANT) {
        offset = (int64_t)address->right->number;
        address = address->left;
    }
    struct known known = address->op == FETCH_REGISTER
                             ? contents_address(contents, (unsigned)address->number, offset)
                             : (struct known){0};
    return known_is_stack(frame->image->arch, known) ? known : (struct known){0};
}

enum value_status validity_of_slot(const struct frame *frame, struct slot_use use)
{
    if (frame->callee || frame->at_entry || is_tracked(frame, use.from_list))
        return STATUS_OK;
    size_t step;
    const struct data_flow *data = data_flow_of(frame, &step);
    if (!data)
        return STATUS_OK;
    const struct contents *contents = &data->before[step];
    struct frame_part part = {stack_address(frame, contents, use.address), LARGER(use.size, 1)};
    bool is_from_caller = part.address.kind == KNOWN_ENTRY &&
                          part.address.offset >= (int32_t)data->arch->stack_arguments_offset;
    if (part.address.kind == KNOWN_NOTHING || is_from_caller)
        return STATUS_OK;

    if (!(use.is_parameter && !use.from_list ? stores_on_every_path(data, part, step)
                                             : stores_on_some_path(data, part, step)))
        return STATUS_NOT_STORED_YET;
    /* Off the stack, the frame is gone. A call may have written there, or an interrupt. */
    struct known top = contents->registers[data->arch->stack_pointer];
    bool is_below = known_same_base(top, part.address)
                        ? part.address.offset < (int64_t)top.offset - frame_red_zone(frame)
                        : top.kind == KNOWN_ENTRY;
    return is_below ? STATUS_OPTIMIZED_OUT : STATUS_OK;
}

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

static bool is_deepest(const struct data_flow *data, struct known stack)
{
    for (size_t step = 0; step < data->flow.count; step++) {
        struct known other = data->before[step].registers[data->arch->stack_pointer];
        if (other.kind == KNOWN_STACK ||
            (known_same_base(other, stack) && other.offset < stack.offset))
            return false;
    }
    return true;
}

static bool stack_is_settled(const struct frame *frame)
{
    Dwarf_Die function = frame->function;
    const struct image *image = frame->image;
    size_t step;
    /* Where calls do not push, only a prologue and an epilogue move the stack. The unwind tables
     * are no guide: they may go by the frame pointer, and clang 14 describes no epilogue there. */
    const struct data_flow *data =
        frame->callee || image->arch->entry_frame_offset ? NULL : data_flow_of(frame, &step);
    if (data && data->before[step].registers[image->arch->stack_pointer].kind == KNOWN_ENTRY)
        return is_deepest(data, data->before[step].registers[image->arch->stack_pointer]);
    if (!die_is_from_gcc(&function) &&
        unwind_stack_is_settled(image, code_entry_of(&function), frame->point.address))
        return true;
    data = frame->callee ? NULL : data_flow_of(frame, &step);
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

/* gcc counts the two instructions that load from the GOT as one, so its lists do not show that the
 * first has overwritten the register. */
static bool holds_half_an_address(const struct frame *frame, unsigned number)
{
    const struct arch *arch = frame->image->arch;
    uint64_t address = frame->point.address;
    if (frame->callee || arch->instruction_alignment == 1)
        return false;
    CLEANUP(arena_deinit) struct arena arena = {0};
    uint64_t previous = address - arch->instruction_alignment;
    struct transfer first;
    struct instruction second;
    return arch->decode_transfer(
               elf_file_read_code(&frame->image->file, &arena, previous, address - previous),
               previous, &first) &&
           first.builds_address && first.assignments[0].to.base == number &&
           code_instruction_at(frame->image, address, &second) &&
           second.moves[0].kind == MOVE_LOAD && second.moves[0].base == number;
}

enum value_status validity_of_register(const struct frame *frame, unsigned number, bool from_list)
{
    const struct arch *arch = frame->image->arch;
    Dwarf_Die function = frame->function;
    if (frame->at_entry)
        return register_at_entry(frame, number, from_list);
    if (is_tracked(frame, from_list) && number == arch->stack_pointer)
        return validity_of_frame_base(frame, from_list);
    if (is_tracked(frame, from_list))
        return holds_half_an_address(frame, number) ? STATUS_OPTIMIZED_OUT : STATUS_OK;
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

/* In a frame that can grow, as for alloca, the offsets in gcc 12's lists are wrong on arm64 and
 * ppc64le. There, only such a frame is found by the frame pointer once code is optimised. */
enum value_status validity_of_frame_base(const struct frame *frame, bool from_list)
{
    const struct arch *arch = frame->image->arch;
    bool is_wrong = is_tracked(frame, from_list) && arch->entry_frame_offset == 0 &&
                    unwind_rule(frame->image, frame->point.address).base == arch->frame_pointer;
    return is_wrong ? STATUS_UNSUPPORTED_LOCATION : STATUS_OK;
}

/* Where `address` is in the stack, if it is a register plus a constant. */
static struct known stack_address(const struct frame *frame, const struct contents *contents,
                                  const struct fetch *address)
{
    uint64_t offset;
    address = fetch_split_offset(address, &offset);
    struct known known =
        address->op == FETCH_REGISTER
            ? contents_address(contents, (unsigned)address->number, (int64_t)offset)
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

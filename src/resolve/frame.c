#include "resolve/frame.h"

#include <dwarf.h>

#include "resolve/dwarf_machine.h"
#include "resolve/unwind.h"

static const struct fetch *add(const struct frame *frame, const struct fetch *base, uint64_t offset)
{
    return fetch_with_constant(frame->arena, FETCH_ADD, base, offset);
}

static const struct fetch *unsupported(const struct frame *frame)
{
    return fetch_unavailable(frame->arena, STATUS_UNSUPPORTED_LOCATION);
}

static struct place run_rule(const struct frame *frame, Dwarf_Op *ops, size_t count)
{
    struct dwarf_expression rule = {.ops = ops, .count = count, .from_unwind_table = true};
    return dwarf_machine_run(frame, &rule, (struct subject){0});
}

unsigned frame_red_zone(const struct frame *frame)
{
    const struct arch *arch = frame->image->arch;
    return frame->space == SPACE_USER ? arch->red_zone : arch->kernel_red_zone;
}

/* An epilogue's unwind rules may still name the slots that it has popped. */
static bool is_lost(const struct frame *frame, const struct fetch *saved)
{
    if (saved->op != FETCH_LOAD)
        return false;
    uint64_t offset;
    const struct fetch *base = fetch_split_offset(saved->left, &offset);
    return base->op == FETCH_REGISTER && base->number == frame->image->arch->stack_pointer &&
           (int64_t)offset < -(int64_t)frame_red_zone(frame);
}

/* What a register will hold once `frame` has returned. */
static const struct fetch *unwind_register(const struct frame *frame, unsigned number)
{
    /* A tail call leaves the registers as a return would. */
    if (frame->made_by)
        return unwind_register(frame->callee, number);
    CLEANUP(unwind_row_destroy) Dwarf_Frame *row = unwind_row(frame->image, frame->point.address);
    Dwarf_Op room[3];
    Dwarf_Op *ops;
    size_t count;
    if (!row || dwarf_frame_register(row, (int)number, room, &ops, &count) != 0)
        return unsupported(frame);
    /* No rule means unchanged. libdw 0.188 calls it undefined for rbx, which it takes for rax. */
    if (count == 0)
        return frame_register(frame, number);
    const struct fetch *saved = place_read(frame->arena, run_rule(frame, ops, count), 64);
    return is_lost(frame, saved) ? fetch_unavailable(frame->arena, STATUS_OPTIMIZED_OUT) : saved;
}

static const struct fetch *register_in_caller(const struct frame *frame, unsigned number)
{
    const struct arch *arch = frame->image->arch;
    if (number == arch->stack_pointer && !frame->made_by)
        return frame_address(frame->callee);
    if (arch->preserved_registers & register_bit(number))
        return unwind_register(frame->callee, number);
    return fetch_unavailable(frame->arena, STATUS_OPTIMIZED_OUT);
}

const struct fetch *frame_register(const struct frame *frame, uint64_t number)
{
    const struct arch *arch = frame->image->arch;
    bool is_named = number < arch->register_count && arch->registers[number].name;
    if (!is_named && number >= arch->first_float_register && number <= arch->last_float_register)
        return fetch_unavailable(frame->arena, STATUS_FLOAT_REGISTER);
    /* In a kprobe, the saved instruction pointer is not the site's address. */
    if (!is_named || number == arch->instruction_pointer)
        return unsupported(frame);
    return frame->callee ? register_in_caller(frame, (unsigned)number)
                         : fetch_register(frame->arena, (unsigned)number);
}

const struct fetch *frame_address(const struct frame *frame)
{
    const struct arch *arch = frame->image->arch;
    if (frame->made_by)
        return frame_address(frame->callee);
    if (frame->at_entry)
        return add(frame, frame_register(frame, arch->stack_pointer), arch->entry_frame_offset);
    CLEANUP(unwind_row_destroy) Dwarf_Frame *row = unwind_row(frame->image, frame->point.address);
    Dwarf_Op *ops;
    size_t count;
    if (!row || dwarf_frame_cfa(row, &ops, &count) != 0 || count == 0)
        return unsupported(frame);
    for (size_t i = 0; i < count; i++) {
        if (ops[i].atom == DW_OP_call_frame_cfa)
            return unsupported(frame);
    }
    enum address_space space;
    const struct fetch *address =
        place_address(frame->arena, run_rule(frame, ops, count), 0, &space);
    return address ? address : unsupported(frame);
}

const struct fetch *frame_return_address(const struct frame *frame)
{
    return unwind_register(frame, frame->image->arch->return_address);
}

const struct fetch *frame_return_address_at_entry(const struct frame *frame)
{
    const struct arch *arch = frame->image->arch;
    if (arch->entry_frame_offset == 0)
        return fetch_register(frame->arena, arch->return_address);
    return fetch_load(frame->arena, fetch_register(frame->arena, arch->stack_pointer),
                      sizeof(uint64_t), frame->space);
}

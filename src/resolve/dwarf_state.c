#include "resolve/dwarf_state.h"

#include <dwarf.h>

#include "resolve/dwarf_machine.h"
#include "resolve/entry_value.h"
#include "resolve/validity.h"

bool dwarf_op_loads(const Dwarf_Op *op)
{
    return op->atom == DW_OP_deref || op->atom == DW_OP_deref_size ||
           op->atom == DW_OP_deref_type || op->atom == DW_OP_GNU_deref_type;
}

bool dwarf_op_is_register(const Dwarf_Op *op, uint64_t *number)
{
    *number = op->atom == DW_OP_regx ? op->number : (uint64_t)op->atom - DW_OP_reg0;
    return op->atom == DW_OP_regx || (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31);
}

bool dwarf_op_is_register_offset(const Dwarf_Op *op, uint64_t *number, uint64_t *offset)
{
    *number = op->atom == DW_OP_bregx ? op->number : (uint64_t)op->atom - DW_OP_breg0;
    *offset = op->atom == DW_OP_bregx ? op->number2 : op->number;
    return op->atom == DW_OP_bregx || (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31);
}

static bool is_typed_register(const Dwarf_Op *op)
{
    return op->atom == DW_OP_regval_type || op->atom == DW_OP_GNU_regval_type;
}

static const struct fetch *unavailable(const struct dwarf_state *state, enum value_status status)
{
    return fetch_unavailable(state->frame->arena, status);
}

static const struct fetch *add(const struct dwarf_state *state, const struct fetch *base,
                               uint64_t offset)
{
    return fetch_with_constant(state->frame->arena, FETCH_ADD, base, offset);
}

static const struct fetch *read_register(struct dwarf_state *state, uint64_t number)
{
    const struct frame *frame = state->frame;
    const struct fetch *contents = frame_register(frame, number);
    if (contents->op == FETCH_UNAVAILABLE || state->expression->from_unwind_table)
        return contents;
    state->uses_registers = true;
    enum value_status status =
        validity_of_register(frame, (unsigned)number, state->expression->from_list);
    if (status == STATUS_OK && state->subject.is_parameter && state->subject.is_struct &&
        !state->expression->from_list)
        status = validity_of_passed_struct(frame, (unsigned)number);
    return status == STATUS_OK ? contents : unavailable(state, status);
}

static const struct fetch *frame_slot(struct dwarf_state *state, uint64_t offset)
{
    const struct frame *frame = state->frame;
    Dwarf_Die function = frame->function;
    struct dwarf_expression base;
    state->uses_registers = state->uses_frame_base = true;
    /* A frame base that is counted from itself would never end. */
    if (state->expression->from_unwind_table ||
        dwarf_whatattr(&state->expression->attribute) == DW_AT_frame_base ||
        location_list_select(&function, DW_AT_frame_base, frame->point, &base) != STATUS_OK)
        return unavailable(state, STATUS_UNSUPPORTED_LOCATION);

    /* At the entry, only what the caller pushed is on the stack. After a tail call, not even that.
     */
    bool from_frame_address = base.count == 1 && base.ops[0].atom == DW_OP_call_frame_cfa;
    if (frame->at_entry &&
        !(from_frame_address && (int64_t)offset >= frame->image->arch->stack_arguments_offset))
        return unavailable(state, STATUS_NOT_STORED_YET);
    if (frame->made_by)
        return unavailable(state, STATUS_OPTIMIZED_OUT);
    enum value_status status = validity_of_frame_base(frame, state->expression->from_list);
    return status == STATUS_OK ? add(state, dwarf_machine_value(frame, &base), offset)
                               : unavailable(state, status);
}

const struct fetch *dwarf_link_address(const struct frame *frame, uint64_t address)
{
    /* Discarded data and the kernel's per-CPU offsets do not move with the image. */
    if (!image_loads(frame->image, address))
        return fetch_unavailable(frame->arena, STATUS_OPTIMIZED_OUT);
    return fetch_link_address(frame->arena, address);
}

static const struct fetch *link_address(struct dwarf_state *state, const Dwarf_Op *op)
{
    Dwarf_Addr address = op->number;
    Dwarf_Attribute indexed;
    if (op->atom != DW_OP_addr &&
        (dwarf_getlocation_attr(dwarf_state_attribute(state), op, &indexed) != 0 ||
         dwarf_formaddr(&indexed, &address) != 0))
        return unavailable(state, STATUS_UNSUPPORTED_LOCATION);
    return dwarf_link_address(state->frame, address);
}

static const struct fetch *removed_parameter(struct dwarf_state *state, const Dwarf_Op *op)
{
    Dwarf_Die parameter;
    if (dwarf_getlocation_die(dwarf_state_attribute(state), op, &parameter) != 0)
        return unavailable(state, STATUS_UNSUPPORTED_LOCATION);
    state->uses_entry_value = true;
    return entry_value_of_parameter(state->frame, &parameter);
}

/* Runs what follows an entry value if it reads memory that the function has already loaded.
 * Returns how many operations that took, or SIZE_MAX. */
static size_t use_loaded_copy(struct dwarf_state *state, uint64_t number, const Dwarf_Op *ops,
                              size_t count)
{
    size_t used = count > 0 && ops[0].atom == DW_OP_plus_uconst;
    bool is_location = used == count && state->subject.size;
    uint64_t size = state->subject.size;
    if (used < count && (ops[used].atom == DW_OP_deref || ops[used].atom == DW_OP_deref_size))
        size = ops[used].atom == DW_OP_deref ? sizeof(uint64_t) : ops[used].number;
    else if (!is_location)
        return SIZE_MAX;
    const struct fetch *copy =
        entry_value_of_memory(state->frame, number, used ? (int64_t)ops[0].number : 0, size);
    if (!copy)
        return SIZE_MAX;
    dwarf_stack_push(&state->stack, copy);
    state->is_value = is_location;
    return used + !is_location;
}

static size_t apply_entry_value(struct dwarf_state *state, const Dwarf_Op *ops, size_t count)
{
    Dwarf_Attribute *attribute = dwarf_state_attribute(state);
    Dwarf_Attribute block;
    Dwarf_Op *inner;
    size_t inner_count;
    uint64_t number;
    if (dwarf_getlocation_attr(attribute, ops, &block) != 0 ||
        dwarf_getlocation(&block, &inner, &inner_count) != 0 || inner_count != 1 ||
        !(dwarf_op_is_register(inner, &number) || is_typed_register(inner))) {
        dwarf_stack_fail(&state->stack, STATUS_OPTIMIZED_OUT);
        return 1;
    }
    if (is_typed_register(inner)) {
        dwarf_stack_push_typed(&state->stack,
                               entry_value_of_register(state->frame, inner->number, sizeof number),
                               attribute, inner);
        return 1;
    }
    size_t used = use_loaded_copy(state, number, ops + 1, count - 1);
    if (used != SIZE_MAX)
        return 1 + used;
    /* An int is often copied without the upper half of its register. */
    uint64_t size = state->subject.size;
    if (count != 2 || ops[1].atom != DW_OP_stack_value || size == 0 || size > sizeof number)
        size = sizeof number;
    state->uses_entry_value = true;
    dwarf_stack_push(&state->stack, entry_value_of_register(state->frame, number, size));
    return 1;
}

enum value_status dwarf_state_check_memory(const struct dwarf_state *state,
                                           const struct fetch *address, uint64_t size)
{
    if (address->op == FETCH_UNAVAILABLE)
        return STATUS_OK;
    /* The compiler means what was there when the function read it. */
    if (state->uses_entry_value && !entry_memory_is_unchanged(state->frame))
        return STATUS_OPTIMIZED_OUT;
    /* Of a caller's memory, only its own spills are safe from the callee. */
    if (state->frame->callee && !state->expression->from_unwind_table && !state->uses_frame_base)
        return STATUS_OPTIMIZED_OUT;
    if (!state->uses_registers)
        return STATUS_OK;
    return validity_of_slot(state->frame,
                            (struct slot_use){address, size, state->subject.is_parameter,
                                              state->expression->from_list});
}

/* The number that `op` pushes, or NULL. */
static const struct fetch *read_state(struct dwarf_state *state, const Dwarf_Op *op)
{
    uint64_t number;
    uint64_t offset;
    if (dwarf_op_is_register(op, &number)) {
        state->is_value = true;
        return read_register(state, number);
    }
    if (dwarf_op_is_register_offset(op, &number, &offset))
        return add(state, read_register(state, number), offset);
    switch (op->atom) {
    case DW_OP_fbreg:
        return frame_slot(state, op->number);
    case DW_OP_call_frame_cfa:
        return frame_address(state->frame);
    case DW_OP_addr:
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return link_address(state, op);
    case DW_OP_GNU_parameter_ref:
        return removed_parameter(state, op);
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address:
        return unavailable(state, STATUS_THREAD_LOCAL);
    default:
        return NULL;
    }
}

size_t dwarf_state_apply(struct dwarf_state *state, const Dwarf_Op *ops, size_t count)
{
    if (ops->atom == DW_OP_entry_value || ops->atom == DW_OP_GNU_entry_value)
        return apply_entry_value(state, ops, count);
    if (is_typed_register(ops)) {
        dwarf_stack_push_typed(&state->stack, read_register(state, ops->number),
                               dwarf_state_attribute(state), ops);
        return 1;
    }
    const struct fetch *number = read_state(state, ops);
    if (number)
        dwarf_stack_push(&state->stack, number);
    return number != NULL;
}

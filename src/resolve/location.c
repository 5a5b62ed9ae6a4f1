#include "resolve/location.h"

#include <dwarf.h>
#include <stdlib.h>

#include "resolve/dwarf_stack.h"

/* What the operations so far say about the current piece. */
enum result_kind {
    RESULT_ADDRESS,
    RESULT_VALUE,
    RESULT_BYTES
};

struct machine {
    const struct frame *frame;
    struct dwarf_expression *expression;
    struct dwarf_stack stack;
    enum result_kind result;
    struct bytes bytes; /* for RESULT_BYTES */
    bool uses_registers;
    bool uses_stack;
};

const struct fetch *frame_register(const struct frame *frame, uint64_t number)
{
    const struct arch *arch = frame->image->arch;
    if (number >= arch->first_float_register && number <= arch->last_float_register)
        return fetch_unavailable(frame->arena, STATUS_FLOAT_REGISTER);
    /* In a kprobe, the saved instruction pointer is not the site's address. */
    if (number >= arch->register_count || number == arch->instruction_pointer)
        return fetch_unavailable(frame->arena, STATUS_UNSUPPORTED_LOCATION);
    return fetch_register(frame->arena, (unsigned)number);
}

static const struct fetch *add(const struct frame *frame, const struct fetch *base, uint64_t offset)
{
    return fetch_with_constant(frame->arena, FETCH_ADD, base, offset);
}

static const struct fetch *unwind_frame_address(const struct frame *frame, Dwarf_CFI *table)
{
    Dwarf_Frame *row;
    if (!table || dwarf_cfi_addrframe(table, frame->point.address, &row) != 0)
        return NULL;
    Dwarf_Op *ops;
    size_t count;
    const struct fetch *address = NULL;
    if (dwarf_frame_cfa(row, &ops, &count) == 0 && count == 1 && ops[0].atom == DW_OP_bregx)
        address = add(frame, frame_register(frame, ops[0].number), ops[0].number2);
    free(row);
    return address;
}

const struct fetch *frame_address(const struct frame *frame)
{
    const struct arch *arch = frame->image->arch;
    if (frame->at_entry)
        return add(frame, frame_register(frame, arch->stack_pointer), arch->entry_frame_offset);
    const struct fetch *address = unwind_frame_address(frame, frame->image->eh_frame);
    if (!address)
        address = unwind_frame_address(frame, dwarf_getcfi(frame->image->dwarf));
    return address ? address : fetch_unavailable(frame->arena, STATUS_UNSUPPORTED_LOCATION);
}

static const struct fetch *unavailable(const struct machine *machine, enum value_status status)
{
    return fetch_unavailable(machine->frame->arena, status);
}

/* Compilers describe the stack as the prologue leaves it, and a fixed location as it is once the
 * prologue has moved the parameter there. Neither holds at the first instruction. */
static const struct fetch *read_register(struct machine *machine, uint64_t number)
{
    const struct arch *arch = machine->frame->image->arch;
    const struct fetch *contents = frame_register(machine->frame, number);
    bool is_stack = number == arch->stack_pointer ||
                    (number == arch->frame_pointer && !machine->expression->from_list);
    machine->uses_registers = true;
    machine->uses_stack |= number == arch->stack_pointer;
    if (contents->op == FETCH_REGISTER && machine->frame->at_entry &&
        (is_stack ||
         (!machine->expression->from_list && !arch->registers[number].carries_arguments)))
        return unavailable(machine, STATUS_NOT_STORED_YET);
    return contents;
}

static bool is_register_op(const Dwarf_Op *op, uint64_t *number)
{
    *number = op->atom == DW_OP_regx ? op->number : (uint64_t)op->atom - DW_OP_reg0;
    return op->atom == DW_OP_regx || (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31);
}

static bool is_register_offset_op(const Dwarf_Op *op, uint64_t *number, uint64_t *offset)
{
    *number = op->atom == DW_OP_bregx ? op->number : (uint64_t)op->atom - DW_OP_breg0;
    *offset = op->atom == DW_OP_bregx ? op->number2 : op->number;
    return op->atom == DW_OP_bregx || (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31);
}

static const struct fetch *frame_slot(struct machine *machine, uint64_t offset)
{
    const struct frame *frame = machine->frame;
    Dwarf_Die function = frame->function;
    struct dwarf_expression base;
    machine->uses_registers = machine->uses_stack = true;
    if (location_list_select(&function, DW_AT_frame_base, frame->point, &base) != STATUS_OK ||
        base.count != 1)
        return unavailable(machine, STATUS_UNSUPPORTED_LOCATION);

    bool from_frame_address = base.ops[0].atom == DW_OP_call_frame_cfa;
    /* At the entry, only what the caller pushed is on the stack. */
    if (frame->at_entry && !(from_frame_address && (int64_t)offset >= 0))
        return unavailable(machine, STATUS_NOT_STORED_YET);
    uint64_t number;
    uint64_t base_offset;
    if (from_frame_address)
        return add(frame, frame_address(frame), offset);
    if (is_register_op(base.ops, &number))
        return add(frame, frame_register(frame, number), offset);
    if (is_register_offset_op(base.ops, &number, &base_offset))
        return add(frame, frame_register(frame, number), base_offset + offset);
    return unavailable(machine, STATUS_UNSUPPORTED_LOCATION);
}

/* What a register held at the entry is known only there. Later it holds something else. */
static const struct fetch *entry_value(struct machine *machine, const Dwarf_Op *op)
{
    Dwarf_Attribute inner;
    Dwarf_Op *ops;
    size_t count;
    uint64_t number;
    if (machine->frame->at_entry &&
        dwarf_getlocation_attr(&machine->expression->attribute, op, &inner) == 0 &&
        dwarf_getlocation(&inner, &ops, &count) == 0 && count == 1 && is_register_op(ops, &number))
        return frame_register(machine->frame, number);
    return unavailable(machine, STATUS_OPTIMIZED_OUT);
}

static const struct fetch *link_address(struct machine *machine, const Dwarf_Op *op)
{
    Dwarf_Addr address = op->number;
    Dwarf_Attribute indexed;
    if (op->atom != DW_OP_addr &&
        (dwarf_getlocation_attr(&machine->expression->attribute, op, &indexed) != 0 ||
         dwarf_formaddr(&indexed, &address) != 0))
        return unavailable(machine, STATUS_UNSUPPORTED_LOCATION);
    /* Discarded data and the kernel's per-CPU offsets do not move with the image. */
    if (!image_loads(machine->frame->image, address))
        return unavailable(machine, STATUS_OPTIMIZED_OUT);
    return fetch_link_address(machine->frame->arena, address);
}

/* The number that `op` pushes, if it is one of those that look at the traced code's state. */
static const struct fetch *read_state(struct machine *machine, const Dwarf_Op *op)
{
    uint64_t number;
    uint64_t offset;
    if (is_register_op(op, &number)) {
        machine->result = RESULT_VALUE;
        return read_register(machine, number);
    }
    if (is_register_offset_op(op, &number, &offset)) {
        machine->uses_stack |= number == machine->frame->image->arch->frame_pointer;
        return add(machine->frame, read_register(machine, number), offset);
    }
    switch (op->atom) {
    case DW_OP_fbreg:
        return frame_slot(machine, op->number);
    case DW_OP_call_frame_cfa: /* Go's way to write DW_OP_fbreg 0 */
        machine->uses_registers = machine->uses_stack = true;
        return frame_address(machine->frame);
    case DW_OP_addr:
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return link_address(machine, op);
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        return entry_value(machine, op);
    case DW_OP_regval_type:
    case DW_OP_GNU_regval_type:
        return frame_register(machine->frame, op->number)->status == STATUS_FLOAT_REGISTER
                   ? unavailable(machine, STATUS_FLOAT_REGISTER)
                   : unavailable(machine, STATUS_UNSUPPORTED_LOCATION);
    case DW_OP_implicit_pointer:
    case DW_OP_GNU_implicit_pointer:
    case DW_OP_GNU_parameter_ref:
    case DW_OP_GNU_variable_value:
        return unavailable(machine, STATUS_OPTIMIZED_OUT);
    default:
        return NULL;
    }
}

static void step(struct machine *machine, const Dwarf_Op *op)
{
    const struct fetch *state = read_state(machine, op);
    Dwarf_Block block;
    if (state) {
        dwarf_stack_push(&machine->stack, state);
    } else if (op->atom == DW_OP_stack_value) {
        machine->result = RESULT_VALUE;
    } else if (op->atom == DW_OP_implicit_value &&
               dwarf_getlocation_implicit_value(&machine->expression->attribute, op, &block) == 0) {
        machine->result = RESULT_BYTES;
        machine->bytes = (struct bytes){block.data, block.length};
    } else {
        dwarf_stack_apply(&machine->stack, &machine->expression->attribute, op);
    }
}

static void append_bytes(struct place *place, struct arena *arena, struct bytes bytes)
{
    struct reader reader = {.bytes = bytes};
    while (reader.position < bytes.size) {
        size_t size = SMALLER(bytes.size - reader.position, sizeof(uint64_t));
        place_append(place, arena,
                     (struct piece){.fetch = fetch_constant(arena, reader_number(&reader, size)),
                                    .bit_size = 8 * size});
    }
}

/* Adds what the operations since the last piece computed, and starts afresh. */
static void end_piece(struct machine *machine, struct place *place, uint64_t bit_size)
{
    struct arena *arena = machine->frame->arena;
    if (machine->result == RESULT_BYTES &&
        (bit_size == PIECE_ALL_BITS || bit_size == 8 * machine->bytes.size)) {
        append_bytes(place, arena, machine->bytes);
    } else {
        place_append(place, arena,
                     (struct piece){.in_memory = machine->result == RESULT_ADDRESS,
                                    .fetch = dwarf_stack_result(&machine->stack),
                                    .space = machine->frame->space,
                                    .bit_size = bit_size});
    }
    dwarf_stack_init(&machine->stack, arena, machine->frame->space);
    machine->result = RESULT_ADDRESS;
}

static struct location evaluate(const struct frame *frame, struct dwarf_expression *expression)
{
    struct machine machine = {.frame = frame, .expression = expression};
    dwarf_stack_init(&machine.stack, frame->arena, frame->space);
    struct place place = {0};
    for (size_t i = 0; i < expression->count; i++) {
        const Dwarf_Op *op = &expression->ops[i];
        if (op->atom == DW_OP_piece) {
            end_piece(&machine, &place, 8 * op->number);
        } else if (op->atom == DW_OP_bit_piece) {
            if (op->number2)
                dwarf_stack_fail(&machine.stack, STATUS_UNSUPPORTED_LOCATION);
            end_piece(&machine, &place, op->number);
        } else {
            step(&machine, op);
        }
    }
    if (place.count == 0)
        end_piece(&machine, &place, PIECE_ALL_BITS);
    return (struct location){.place = place,
                             .is_fixed = !expression->from_list && machine.uses_registers,
                             .uses_stack = machine.uses_stack};
}

static struct place constant_place(struct arena *arena, Dwarf_Attribute *attribute)
{
    Dwarf_Word number;
    Dwarf_Block block;
    struct place place = {0};
    if (dwarf_formudata(attribute, &number) == 0)
        return place_of_value(arena, fetch_constant(arena, number));
    if (dwarf_formblock(attribute, &block) != 0)
        return place_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    append_bytes(&place, arena, (struct bytes){block.data, block.length});
    return place;
}

struct location location_of(const struct frame *frame, Dwarf_Die *variable)
{
    Dwarf_Attribute constant;
    if (!dwarf_hasattr(variable, DW_AT_location) &&
        dwarf_attr_integrate(variable, DW_AT_const_value, &constant))
        return (struct location){.place = constant_place(frame->arena, &constant)};

    struct dwarf_expression expression;
    enum value_status status =
        location_list_select(variable, DW_AT_location, frame->point, &expression);
    if (status != STATUS_OK)
        return (struct location){.place = place_unavailable(frame->arena, status)};
    return evaluate(frame, &expression);
}

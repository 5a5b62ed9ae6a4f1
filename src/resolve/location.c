#include "resolve/location.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"
#include "image/dwarf_type.h"
#include "resolve/dwarf_machine.h"
#include "resolve/go_pieces.h"

/* 0 if it is not known before run time. */
static uint64_t size_of(Dwarf_Die *variable)
{
    Dwarf_Die type;
    Dwarf_Word size;
    return die_reference(variable, DW_AT_type, &type) && dwarf_aggregate_size(&type, &size) == 0
               ? size
               : 0;
}

/* gcc and clang both write a negative number as sdata, unless it fills its type. */
static struct place constant_number(struct arena *arena, Dwarf_Attribute *attribute,
                                    uint64_t number)
{
    unsigned form = dwarf_whatform(attribute);
    bool is_negative =
        (form == DW_FORM_sdata || form == DW_FORM_implicit_const) && (int64_t)number < 0;
    uint64_t words[] = {number, is_negative ? UINT64_MAX : 0};
    return place_of_bytes(arena, (struct bytes){(const uint8_t *)words, sizeof words});
}

static struct place constant_place(const struct frame *frame, Dwarf_Die *variable,
                                   Dwarf_Attribute *attribute)
{
    struct arena *arena = frame->arena;
    Dwarf_Word number;
    Dwarf_Block block;
    const char *text = dwarf_formstring(attribute);
    if (text && dwarf_type_of(frame->image, variable)->kind == TYPE_ARRAY)
        return place_of_bytes(arena, (struct bytes){(const uint8_t *)text, strlen(text) + 1});
    if (dwarf_formaddr(attribute, &number) == 0)
        return place_of_value(arena, dwarf_link_address(frame, number));
    if (dwarf_formblock(attribute, &block) == 0)
        return place_of_bytes(arena, (struct bytes){block.data, block.length});
    if (!text && dwarf_formudata(attribute, &number) == 0)
        return constant_number(arena, attribute, number);
    return place_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
}

struct request {
    struct frame frame;
    Dwarf_Die variable;
    struct dwarf_expression expression;
    unsigned nesting;
};

static struct place evaluate(void *context)
{
    struct request *request = context;
    struct subject subject = {
        size_of(&request->variable), dwarf_tag(&request->variable) == DW_TAG_formal_parameter,
        dwarf_type_of(request->frame.image, &request->variable)->kind == TYPE_STRUCT,
        request->nesting};
    struct place place = dwarf_machine_run(&request->frame, &request->expression, subject);
    return die_is_go(&request->variable)
               ? go_pieces_correct(request->frame.arena, &request->variable, &request->expression,
                                   place)
               : place;
}

static void describe(const struct arch *arch, const struct dwarf_expression *expression,
                     struct location *location)
{
    bool uses_registers = false;
    bool loads = expression->ops[expression->count - 1].atom != DW_OP_stack_value;
    for (const Dwarf_Op *op = expression->ops; op < expression->ops + expression->count; op++) {
        uint64_t number;
        uint64_t offset;
        loads |= dwarf_op_loads(op);
        if (op->atom == DW_OP_fbreg || op->atom == DW_OP_call_frame_cfa) {
            uses_registers = location->uses_stack = true;
        } else if (dwarf_op_is_register_offset(op, &number, &offset)) {
            uses_registers = true;
            location->uses_stack |= number == arch->stack_pointer || number == arch->frame_pointer;
        } else if (dwarf_op_is_register(op, &number)) {
            uses_registers = true;
        }
    }
    location->uses_stack &= loads;
    location->is_fixed = uses_registers && !expression->from_list;
}

struct location location_nested(const struct frame *frame, Dwarf_Die *variable, unsigned nesting)
{
    Dwarf_Attribute constant;
    if (!dwarf_hasattr(variable, DW_AT_location) &&
        dwarf_attr_integrate(variable, DW_AT_const_value, &constant))
        return (struct location){.place = constant_place(frame, variable, &constant)};

    struct request request = {.frame = *frame, .variable = *variable, .nesting = nesting};
    enum value_status status =
        location_list_select(variable, DW_AT_location, frame->point, &request.expression);
    if (status != STATUS_OK)
        return (struct location){.place = place_unavailable(frame->arena, status)};
    struct location location = {
        .place = place_deferred(frame->arena, evaluate,
                                arena_copy(frame->arena, &request, sizeof request))};
    describe(frame->image->arch, &request.expression, &location);
    return location;
}

struct location location_of(const struct frame *frame, Dwarf_Die *variable)
{
    return location_nested(frame, variable, 0);
}

const struct fetch *location_number(const struct frame *frame, Dwarf_Die *variable,
                                    unsigned nesting)
{
    const struct type *type = dwarf_type_of(frame->image, variable);
    if ((!type_is_integral(type) && type->kind != TYPE_POINTER) || type->size == 0 ||
        type->size > sizeof(uint64_t))
        return fetch_unavailable(frame->arena, STATUS_UNSUPPORTED_LOCATION);
    unsigned bits = 8 * (unsigned)type->size;
    struct place place = location_nested(frame, variable, nesting).place;
    return fetch_extend(frame->arena, place_read(frame->arena, place, bits), bits, type->is_signed);
}

#include "resolve/entry_value.h"

#include <dwarf.h>

#include "image/die.h"
#include "resolve/callers.h"
#include "resolve/code.h"
#include "resolve/data_flow.h"
#include "resolve/dwarf_machine.h"
#include "resolve/patch_area.h"
#include "resolve/tail_calls.h"

/* How many frames up a value is followed, and how much of a BPF program it may take. */
enum {
    DEEPEST_CALLER = 3,
    MOST_CALLS_TRIED = 512,
    MOST_NODES = FETCH_MOST_NODES / 2,
};

static const struct fetch *optimized_out(const struct frame *frame)
{
    return fetch_unavailable(frame->arena, STATUS_OPTIMIZED_OUT);
}

static bool serves(struct known held, struct known wanted)
{
    return known_same_base(held, wanted) && held.size >= wanted.size &&
           (held.kind == KNOWN_ENTRY || held.offset == wanted.offset);
}

static const struct fetch *read_slot(const struct frame *frame, const struct contents *contents,
                                     const struct slot *slot)
{
    for (unsigned number = 0; number < CONTENTS_REGISTERS; number++) {
        struct known base = contents_address(contents, number, 0);
        if (known_same_base(base, slot->address))
            return fetch_load(
                frame->arena,
                fetch_with_constant(frame->arena, FETCH_ADD, frame_register(frame, number),
                                    (uint64_t)slot->address.offset - (uint64_t)base.offset),
                slot->value.size, frame->space);
    }
    return NULL;
}

static const struct fetch *find_copy(const struct frame *frame, struct known wanted)
{
    size_t step;
    const struct data_flow *data = frame->callee ? NULL : data_flow_of(frame, &step);
    if (!data)
        return NULL;
    const struct contents *contents = &data->before[step];
    const struct fetch *copy = NULL;
    struct known held;
    for (unsigned number = 0; !copy && number < CONTENTS_REGISTERS; number++) {
        held = contents->registers[number];
        if (serves(held, wanted))
            copy = frame_register(frame, number);
    }
    for (const struct slot *slot = contents->slots;
         !copy && slot < contents->slots + CONTENTS_SLOTS; slot++) {
        held = slot->value;
        if (serves(held, wanted) &&
            (!slot->was_exposed_to_call || data_flow_reloads(data, slot->address)))
            copy = read_slot(frame, contents, slot);
    }
    return copy ? fetch_with_constant(frame->arena, FETCH_ADD, copy,
                                      (uint64_t)wanted.offset - (uint64_t)held.offset)
                : NULL;
}

/* A register, or else a parameter's entry. */
struct wanted {
    uint64_t number;
    const void *parameter;
};

static bool describes(Dwarf_Die *passed, struct wanted wanted)
{
    Dwarf_Die parameter;
    if (wanted.parameter)
        return (die_reference(passed, DW_AT_call_parameter, &parameter) ||
                die_reference(passed, DW_AT_abstract_origin, &parameter)) &&
               parameter.addr == wanted.parameter;
    struct dwarf_expression where;
    uint64_t number;
    return location_list_select(passed, DW_AT_location, (struct code_point){0}, &where) ==
               STATUS_OK &&
           where.count == 1 && dwarf_op_is_register(where.ops, &number) && number == wanted.number;
}

/* `made_by` is for a tail call. */
static const struct fetch *passed_at(const struct frame *frame, const struct call_site *site,
                                     const struct call_site *made_by, struct wanted wanted)
{
    struct frame caller = {.arena = frame->arena,
                           .image = frame->image,
                           .function = site->function,
                           .point = {.address = site->address},
                           .space = frame->space,
                           .operations_left = frame->operations_left,
                           .callee = frame,
                           .depth = frame->depth + 1,
                           .made_by = made_by,
                           .calls_tried = frame->calls_tried};
    Dwarf_Die call = site->die;
    FOR_EACH_CHILD (passed, &call) {
        struct dwarf_expression value;
        unsigned attribute =
            dwarf_hasattr(&passed, DW_AT_call_value) ? DW_AT_call_value : DW_AT_GNU_call_site_value;
        if (!describes(&passed, wanted) ||
            location_list_select(&passed, attribute, caller.point, &value) != STATUS_OK)
            continue;
        /* It holds for this instruction alone, as an entry of a list does. */
        value.from_list = true;
        return dwarf_machine_value(&caller, &value);
    }
    return optimized_out(frame);
}

struct choice {
    struct fetch_case *cases;
    size_t count;
    unsigned nodes;
};

/* `call` left the return address, and `entered` is it or the tail call that followed. */
static void add_case(struct choice *choice, const struct frame *frame, const struct call_site *call,
                     const struct call_site *entered, struct wanted wanted)
{
    if (++*frame->calls_tried > MOST_CALLS_TRIED)
        return;
    uint64_t mask = frame->image->arch->return_address_mask;
    struct fetch_case found = {mask ? call->return_address & mask : call->return_address,
                               passed_at(frame, entered, entered == call ? NULL : call, wanted)};
    if (found.value->op == FETCH_UNAVAILABLE || choice->nodes + found.value->nodes >= MOST_NODES)
        return;
    choice->nodes += found.value->nodes + 1;
    choice->cases = arena_grow(frame->arena, choice->cases, choice->count, sizeof found);
    choice->cases[choice->count++] = found;
}

static uint64_t called_at(const struct image *image, Dwarf_Die *function)
{
    return code_local_entry(image, patch_area_start(image, code_entry_of(function)));
}

static void add_tail_call(struct choice *choice, const struct frame *frame, uint64_t entry,
                          const struct call_site *jump, struct wanted wanted)
{
    Dwarf_Die function = jump->function;
    uint64_t start = called_at(frame->image, &function);
    if (tail_calls_into(frame->image, start, entry) != 1 ||
        tail_calls_into(frame->image, start, start) != 0)
        return;
    struct callers callers = callers_of(frame->image, start);
    for (size_t i = 0; i < callers.count; i++) {
        if (callers.sites[i].return_address)
            add_case(choice, frame, &callers.sites[i], jump, wanted);
    }
}

static const struct fetch *ask_callers(const struct frame *asking, struct wanted wanted)
{
    unsigned calls_tried = 0;
    struct frame frame = *asking;
    if (!frame.calls_tried)
        frame.calls_tried = &calls_tried;
    if (frame.made_by)
        return passed_at(&frame, frame.made_by, NULL, wanted);
    uint64_t entry = called_at(frame.image, &frame.function);
    if (frame.depth >= DEEPEST_CALLER || tail_calls_into(frame.image, entry, entry) != 0)
        return optimized_out(&frame);

    struct choice choice = {0};
    struct callers callers = callers_of(frame.image, entry);
    for (const struct call_site *site = callers.sites; site < callers.sites + callers.count;
         site++) {
        if (site->return_address)
            add_case(&choice, &frame, site, site, wanted);
        else
            add_tail_call(&choice, &frame, entry, site, wanted);
    }
    if (choice.count == 0)
        return optimized_out(&frame);
    const struct fetch *linked =
        fetch_binary(frame.arena, FETCH_SUBTRACT, frame_return_address(&frame),
                     fetch_link_address(frame.arena, 0));
    if (frame.image->arch->return_address_mask)
        linked = fetch_with_constant(frame.arena, FETCH_AND, linked,
                                     frame.image->arch->return_address_mask);
    const struct fetch *value =
        fetch_switch(frame.arena, linked, choice.cases, choice.count, optimized_out(&frame));
    return value->op == FETCH_UNAVAILABLE ? optimized_out(&frame) : value;
}

const struct fetch *entry_value_of_register(const struct frame *frame, uint64_t number,
                                            uint64_t size)
{
    if (frame->at_entry)
        return frame_register(frame, number);
    const struct fetch *copy =
        number < CONTENTS_REGISTERS
            ? find_copy(frame, (struct known){KNOWN_ENTRY, (uint8_t)size, (uint32_t)number, 0})
            : NULL;
    return copy ? copy : ask_callers(frame, (struct wanted){.number = number});
}

const struct fetch *entry_value_of_parameter(const struct frame *frame, Dwarf_Die *parameter)
{
    return ask_callers(frame, (struct wanted){.parameter = parameter->addr});
}

const struct fetch *entry_value_of_memory(const struct frame *frame, uint64_t number,
                                          int64_t offset, uint64_t size)
{
    if (number >= CONTENTS_REGISTERS || offset != (int32_t)offset || size == 0 ||
        size > sizeof(uint64_t))
        return NULL;
    const struct fetch *copy =
        frame->at_entry ? NULL
                        : find_copy(frame, (struct known){KNOWN_LOADED, (uint8_t)size,
                                                          (uint32_t)number, (int32_t)offset});
    return copy ? fetch_extend(frame->arena, copy, 8 * (unsigned)size, false) : NULL;
}

bool entry_memory_is_unchanged(const struct frame *frame)
{
    if (frame->at_entry)
        return true;
    size_t step;
    const struct data_flow *data = frame->callee ? NULL : data_flow_of(frame, &step);
    return data && !data->before[step].memory_changed;
}

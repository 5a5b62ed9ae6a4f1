#include "resolve/abi.h"

#include "image/die.h"

enum {
    MOST_STEPS = 100000,
    DEEPEST_NESTING = 64
};

struct flattening {
    struct arena *arena;
    struct abi_type result;
    unsigned steps;
    unsigned depth;
};

static void add_scalar(struct flattening *flattening, enum abi_class class, uint64_t offset,
                       uint64_t size)
{
    struct abi_type *result = &flattening->result;
    if (result->size > ABI_LARGEST_IN_REGISTERS)
        return;
    result->scalars = arena_grow(flattening->arena, result->scalars, result->scalar_count,
                                 sizeof *result->scalars);
    result->scalars[result->scalar_count++] =
        (struct abi_scalar){class, (unsigned)offset, (unsigned)size};
}

static bool flatten(struct flattening *flattening, struct type *type, uint64_t offset);

static bool flatten_struct(struct flattening *flattening, struct type *type, uint64_t offset)
{
    for (size_t i = 0; i < type->member_count; i++) {
        const struct member *member = &type->members[i];
        uint64_t first = member->bit_offset / 8;
        if (member->bit_size) {
            add_scalar(flattening, ABI_INTEGER, offset + first, 1);
            add_scalar(flattening, ABI_INTEGER,
                       offset + (member->bit_offset + member->bit_size - 1) / 8, 1);
        } else if (!flatten(flattening, member->type, offset + first)) {
            return false;
        }
    }
    return type->copied_as_bytes;
}

static bool flatten_array(struct flattening *flattening, struct type *type, uint64_t offset)
{
    /* Of an array too large for registers, only the alignment matters. */
    uint64_t count = SMALLER(type->element_count, (uint64_t)ABI_LARGEST_IN_REGISTERS);
    for (uint64_t i = 0; i < count; i++) {
        if (!flatten(flattening, type->target, offset + i * type->target->size))
            return false;
    }
    return true;
}

static bool flatten(struct flattening *flattening, struct type *type, uint64_t offset)
{
    if (++flattening->steps > MOST_STEPS || flattening->depth > DEEPEST_NESTING ||
        !type_is_complete(type))
        return false;
    uint64_t *alignment = &flattening->result.alignment;
    *alignment = LARGER(*alignment, type->declared_alignment);
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY) {
        flattening->depth++;
        bool known = type->kind == TYPE_STRUCT ? flatten_struct(flattening, type, offset)
                                               : flatten_array(flattening, type, offset);
        flattening->depth--;
        return known;
    }

    *alignment = LARGER(*alignment, type->size);
    if (type_is_integral(type) || type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)
        add_scalar(flattening, ABI_INTEGER, offset, type->size);
    else if (type->is_long_double)
        add_scalar(flattening, ABI_LONG_DOUBLE, offset, type->size);
    else if (type->kind == TYPE_FLOAT && type->size <= sizeof(double))
        add_scalar(flattening, ABI_FLOAT, offset, type->size);
    else
        return type->kind == TYPE_VOID;
    return true;
}

struct abi_type abi_type_of(struct arena *arena, struct type *type)
{
    struct flattening flattening = {.arena = arena};
    if (!type_is_complete(type))
        return flattening.result;
    flattening.result.size = type->size;
    flattening.result.is_aggregate = type->kind == TYPE_STRUCT;
    bool known = flatten(&flattening, type, 0);
    flattening.result.known = known;
    return flattening.result;
}

/* C++ passes a class that has to be copied by its own code as the address of that copy. */
static bool is_by_address(struct type *type)
{
    return type_is_complete(type) && type->passed_by_address;
}

struct abi_call abi_call_of(const struct scope *scope)
{
    const struct frame *frame = &scope->frame;
    size_t count = scope->parameter_count;
    struct abi_call call = {
        .result = abi_type_of(frame->arena, scope->result_type),
        .types = arena_alloc(frame->arena, count * sizeof *call.types),
        .slots = arena_alloc(frame->arena, count * sizeof *call.slots),
    };
    /* As a result, it is built in memory, as a struct is that no registers could hold. */
    if (is_by_address(scope->result_type))
        call.result = (struct abi_type){.known = true,
                                        .is_aggregate = true,
                                        .size = ABI_LARGEST_IN_REGISTERS + sizeof(uint64_t),
                                        .alignment = sizeof(uint64_t)};
    for (size_t i = 0; i < count; i++) {
        struct type *type = scope->variables[i].type;
        call.types[i] = abi_type_of(
            frame->arena, is_by_address(type) ? type_pointer_to(frame->arena, type) : type);
    }
    frame->image->arch->place_parameters(&call.result, call.types, count, call.slots);
    for (size_t i = 0; i < count; i++)
        call.slots[i].by_reference |= is_by_address(scope->variables[i].type);
    return call;
}

/* gcc renames a function whose parameters it changes. clang changes a static one silently. */
bool abi_may_be_rewritten(const struct scope *scope, const struct symbol *symbol)
{
    Dwarf_Die prototype = scope->prototype;
    Dwarf_Die function = scope->frame.function;
    return !symbol->is_global && !die_is_from_gcc(&prototype) && !die_is_unoptimized(&function);
}

static struct place contents_of_slot(const struct frame *frame, const struct abi_slot *slot)
{
    struct place stack = place_in_memory(
        frame->arena,
        fetch_with_constant(frame->arena, FETCH_ADD, frame_address(frame), slot->stack_offset),
        frame->space);
    if (slot->kind == ABI_SLOT_STACK)
        return stack;
    struct place place = {0};
    for (unsigned i = 0; i < slot->register_count; i++)
        place_append(
            &place, frame->arena,
            (struct piece){.fetch = frame_register(frame, slot->registers[i]), .bit_size = 64});
    for (uint64_t i = 0; i < slot->stack_words; i++)
        place_append(
            &place, frame->arena,
            (struct piece){.fetch = place_read(frame->arena, place_advance(stack, 64 * i), 64),
                           .bit_size = 64});
    return place;
}

struct place abi_place_of_slot(const struct frame *frame, const struct abi_slot *slot)
{
    struct place place = contents_of_slot(frame, slot);
    return slot->by_reference
               ? place_in_memory(frame->arena, place_read(frame->arena, place, 64), frame->space)
               : place;
}

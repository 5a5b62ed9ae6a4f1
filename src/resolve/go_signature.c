/* The rules are those of "Go internal ABI specification", in Go's src/cmd/compile. */
#include "resolve/go_signature.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "image/die.h"
#include "image/dwarf_type.h"
#include "resolve/code.h"
#include "resolve/go_pieces.h"

enum {
    WORD = 8
};

struct assigner {
    const struct frame *frame;
    struct go_convention convention;
    const struct fetch *frame_address;
    unsigned integers;
    unsigned floats;
    uint64_t stack_size;
    uint64_t spill_size;
    bool is_doubtful; /* DWARF does not list all that is passed */
};

struct assigned {
    struct place place;
    bool is_on_stack;
};

bool go_is_result(Dwarf_Die *parameter)
{
    Dwarf_Attribute attribute;
    bool is_result = false;
    dwarf_formflag(dwarf_attr_integrate(parameter, DW_AT_variable_parameter, &attribute),
                   &is_result);
    return is_result;
}

/* Only these packages may write assembly for the other convention, and their helpers have no
 * package in their names. */
static bool may_be_runtime(const char *name)
{
    return text_starts_with(name, "runtime") || text_starts_with(name, "reflect.") ||
           text_starts_with(name, "syscall.") || text_starts_with(name, "internal/") ||
           text_starts_with(name, "crypto/internal/") || !strchr(name, '.');
}

bool go_is_abi0(const struct image *image, uint64_t start)
{
    struct go_function function;
    return go_symbol_is_abi0(&image->symbols, start) ||
           (go_function_at(&image->go, start, &function) && function.is_assembly &&
            !may_be_runtime(function.name));
}

static bool fits_registers(const struct assigner *assigner, const struct go_layout *layout)
{
    size_t floats = 0;
    for (size_t i = 0; i < layout->part_count; i++)
        floats += layout->parts[i].class == ABI_FLOAT;
    return layout->size && !layout->needs_memory &&
           assigner->floats + floats <= assigner->convention.float_count &&
           assigner->integers + layout->part_count - floats <= assigner->convention.register_count;
}

static struct assigned assign(struct assigner *assigner, const struct go_layout *layout)
{
    struct arena *arena = assigner->frame->arena;
    if (!fits_registers(assigner, layout)) {
        uint64_t offset = ROUND_UP(assigner->stack_size, layout->alignment);
        assigner->stack_size = offset + layout->size;
        const struct fetch *address = fetch_with_constant(
            arena, FETCH_ADD, assigner->frame_address, assigner->convention.stack_offset + offset);
        return (struct assigned){place_in_memory(arena, address, SPACE_USER), true};
    }
    struct place *parts = arena_alloc(arena, layout->part_count * sizeof *parts);
    for (size_t i = 0; i < layout->part_count; i++) {
        bool is_float = layout->parts[i].class == ABI_FLOAT;
        assigner->floats += is_float;
        parts[i] =
            is_float
                ? place_unavailable(arena, STATUS_FLOAT_REGISTER)
                : place_of_value(
                      arena,
                      fetch_register(arena, assigner->convention.registers[assigner->integers++]));
    }
    return (struct assigned){go_place_of_parts(arena, layout, parts), false};
}

static void add(const struct frame *frame, struct variable **list, size_t *count, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    /* Some releases list the results of a function with a defer twice. */
    for (size_t i = 0; name && strcmp(name, "_") != 0 && i < *count; i++) {
        if ((*list)[i].name && strcmp((*list)[i].name, name) == 0)
            return;
    }
    *list = arena_grow(frame->arena, *list, *count, sizeof **list);
    (*list)[(*count)++] =
        (struct variable){.name = name, .type = dwarf_type_of(frame->image, die), .die = *die};
}

/* A list has the register that a parameter comes in. A fixed place may never be written. */
static bool contradicts(struct arena *arena, const struct location *described, struct place place)
{
    const struct fetch *first = place_read(arena, described->place, 8);
    return first->op == FETCH_REGISTER && !fetch_equal(first, place_read(arena, place, 8));
}

static void assign_parameters(struct assigner *assigner, struct go_signature *signature)
{
    const struct frame *frame = assigner->frame;
    for (size_t i = 0; i < signature->parameter_count; i++) {
        struct variable *parameter = &signature->parameters[i];
        struct go_layout layout = go_layout_of(frame->arena, &parameter->die);
        struct location described = location_of(frame, &parameter->die);
        struct assigned assigned = assign(assigner, &layout);
        assigner->is_doubtful |=
            !layout.is_known || contradicts(frame->arena, &described, assigned.place);
        parameter->location.place = assigned.place;
        if (!assigned.is_on_stack)
            assigner->spill_size = ROUND_UP(assigner->spill_size, layout.alignment) + layout.size;
    }
}

/* Without the whole list, nothing says which parameters are on the stack, but for their types. */
static void take_described_places(const struct frame *frame, struct go_signature *signature)
{
    for (size_t i = 0; i < signature->parameter_count; i++) {
        struct variable *parameter = &signature->parameters[i];
        parameter->location = location_of(frame, &parameter->die);
        if (parameter->location.is_fixed &&
            !go_layout_of(frame->arena, &parameter->die).needs_memory)
            parameter->location = (struct location){
                .place = place_unavailable(frame->arena, STATUS_UNSUPPORTED_LOCATION)};
    }
}

/* Gives a flag for each: whether it is on the stack. */
static bool *assign_results(struct assigner *assigner, struct go_signature *signature)
{
    struct arena *arena = assigner->frame->arena;
    bool *is_on_stack = arena_alloc(arena, signature->result_count);
    bool is_known = true;
    assigner->integers = assigner->floats = 0;
    assigner->stack_size = ROUND_UP(assigner->stack_size, WORD);
    assigner->frame_address = fetch_register(arena, assigner->frame->image->arch->stack_pointer);
    for (size_t i = 0; i < signature->result_count; i++) {
        struct go_layout layout = go_layout_of(arena, &signature->results[i].die);
        struct assigned assigned = assign(assigner, &layout);
        is_known &= layout.is_known;
        is_on_stack[i] = assigned.is_on_stack;
        signature->results[i].location.place =
            is_known ? assigned.place : place_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    }
    return is_on_stack;
}

struct go_signature go_signature_of(const struct frame *frame)
{
    struct go_signature signature = {0};
    /* Only the function's own entry lists them all, and not the one that inlined copies share. */
    struct frame entry = *frame;
    FOR_EACH_CHILD (child, &entry.function) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        if (go_is_result(&child))
            add(frame, &signature.results, &signature.result_count, &child);
        else
            add(frame, &signature.parameters, &signature.parameter_count, &child);
    }
    entry.point = (struct code_point){.address = code_entry_of(&entry.function)};
    struct assigner assigner = {.frame = &entry,
                                .convention = frame->image->arch->go,
                                .frame_address = frame_address(&entry)};
    if (go_is_abi0(frame->image, entry.point.address))
        assigner.convention.register_count = assigner.convention.float_count = 0;
    assign_parameters(&assigner, &signature);
    const bool *is_on_stack = assign_results(&assigner, &signature);

    struct go_function function;
    if (!assigner.is_doubtful &&
        go_function_at(&frame->image->go, entry.point.address, &function) &&
        ROUND_UP(function.argument_size, WORD) ==
            ROUND_UP(assigner.stack_size, WORD) + ROUND_UP(assigner.spill_size, WORD))
        return signature;
    take_described_places(&entry, &signature);
    for (size_t i = 0; i < signature.result_count; i++) {
        if (is_on_stack[i])
            signature.results[i].location.place =
                place_unavailable(frame->arena, STATUS_UNSUPPORTED_LOCATION);
    }
    return signature;
}

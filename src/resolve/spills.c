#include "resolve/spills.h"

#include "resolve/data_flow.h"
#include "resolve/site_frame.h"

enum {
    WORD = 8,
    LARGEST_IN_REGISTERS = 32
};

/* The state after the prologue, and the frame before it. */
struct prologue {
    const struct frame *entry;
    struct contents contents;
};

static const struct slot *slot_holding(const struct contents *contents, struct known address)
{
    for (const struct slot *slot = contents->slots; slot < contents->slots + CONTENTS_SLOTS;
         slot++) {
        int64_t distance = (int64_t)address.offset - slot->address.offset;
        if (slot->value.kind != KNOWN_NOTHING && known_same_base(slot->address, address) &&
            distance >= 0 && distance < slot->value.size)
            return slot;
    }
    return NULL;
}

/* `address` is computed after the prologue. */
static struct known known_address(const struct contents *contents, const struct fetch *address)
{
    uint64_t offset;
    const struct fetch *base = fetch_split_offset(address, &offset);
    if (base->op == FETCH_REGISTER)
        return contents_address(contents, (unsigned)base->number, (int64_t)offset);
    const struct slot *slot = base->op == FETCH_LOAD && base->bits == 8 * WORD && offset == 0
                                  ? slot_holding(contents, known_address(contents, base->left))
                                  : NULL;
    return slot && slot->value.size == WORD ? slot->value : (struct known){0};
}

/* What the caller passed: a register, or memory that it points to or has pushed. */
static const struct fetch *passed(const struct frame *entry, struct known known, bool is_address)
{
    const struct arch *arch = entry->image->arch;
    bool is_passed = known.origin == arch->stack_pointer
                         ? is_address && known.offset >= (int32_t)arch->stack_arguments_offset
                         : known.origin < arch->register_count &&
                               arch->registers[known.origin].carries_arguments;
    if (known.kind != KNOWN_ENTRY || !is_passed)
        return NULL;
    return fetch_with_constant(entry->arena, FETCH_ADD, frame_register(entry, known.origin),
                               (uint64_t)(int64_t)known.offset);
}

/* The piece that starts at `address`. Padding has no source, and is never read. */
static struct piece piece_from(const struct prologue *prologue, struct known address)
{
    const struct slot *slot = slot_holding(&prologue->contents, address);
    const struct fetch *source = slot ? passed(prologue->entry, slot->value, false) : NULL;
    if (!source)
        return (struct piece){.fetch =
                                  fetch_unavailable(prologue->entry->arena, STATUS_NOT_STORED_YET),
                              .bit_size = 8};
    uint64_t skipped = (uint64_t)((int64_t)address.offset - slot->address.offset);
    return (struct piece){
        .fetch = source, .bit_offset = 8 * skipped, .bit_size = 8 * (slot->value.size - skipped)};
}

static void trace_back(const struct prologue *prologue, const struct fetch *home,
                       struct variable *parameter)
{
    const struct frame *entry = prologue->entry;
    struct known address = known_address(&prologue->contents, home);
    const struct fetch *original = passed(entry, address, true);
    if (original) {
        parameter->location.place = place_in_memory(entry->arena, original, entry->space);
        return;
    }
    struct place place = {0};
    for (uint64_t at = 0; at < SMALLER(parameter->type->size, (uint64_t)LARGEST_IN_REGISTERS);) {
        struct piece piece = piece_from(prologue, address);
        place_append(&place, entry->arena, piece);
        at += piece.bit_size / 8;
        if (__builtin_add_overflow(address.offset, piece.bit_size / 8, &address.offset))
            break;
    }
    place_append(&place, entry->arena,
                 (struct piece){.fetch = fetch_unavailable(entry->arena, STATUS_NOT_STORED_YET),
                                .bit_size = PIECE_ALL_BITS});
    parameter->location.place = place;
}

void spills_trace_back(struct scope *scope, const struct instance *instance)
{
    struct frame later = scope->frame;
    later.at_entry = false;
    size_t step;
    if (!site_prologue_end(later.image, instance, &later.point.address))
        return;
    for (size_t i = 0; i < scope->parameter_count; i++) {
        struct variable *parameter = &scope->variables[i];
        enum address_space space;
        if (!parameter->die.addr ||
            !(place_has_status(parameter->location.place, STATUS_NOT_STORED_YET) ||
              place_read(later.arena, parameter->location.place, 8)->status ==
                  STATUS_OPTIMIZED_OUT))
            continue;
        /* DWARF may give pieces, of which only a whole in memory is of use here. */
        struct place stored = location_of(&later, &parameter->die).place;
        const struct fetch *home = place_address(later.arena, stored, 0, &space);
        const struct data_flow *data = data_flow_of(&later, &step);
        if (data && home && home->op != FETCH_UNAVAILABLE &&
            place_address(later.arena, stored, parameter->type->size, &space))
            trace_back(&(struct prologue){&scope->frame, data->before[step]}, home, parameter);
    }
}

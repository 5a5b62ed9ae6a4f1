#include "resolve/go_pieces.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"

struct place go_place_of_parts(struct arena *arena, const struct go_layout *layout,
                               const struct place *parts)
{
    struct place place = {0};
    struct place gap = place_unavailable(arena, STATUS_OPTIMIZED_OUT);
    uint64_t end = 0;
    for (size_t i = 0; i < layout->part_count && layout->parts[i].offset >= end; i++) {
        const struct abi_scalar *part = &layout->parts[i];
        place_append_window(&place, arena, gap, 8 * (part->offset - end));
        place_append_window(&place, arena, parts[i], 8 * (uint64_t)part->size);
        end = part->offset + part->size;
    }
    return place;
}

/* Optimised code has a list for a variable only once it has taken it apart. */
static bool may_be_one_part(Dwarf_Die *variable, const struct dwarf_expression *expression)
{
    Dwarf_Die unit = die_unit(variable);
    const char *producer = die_string(&unit, DW_AT_producer);
    uint8_t first = expression->ops->atom;
    return (first != DW_OP_fbreg && first != DW_OP_call_frame_cfa && first != DW_OP_addr) ||
           (expression->from_list && !(producer && strstr(producer, " -N")));
}

struct place go_pieces_correct(struct arena *arena, Dwarf_Die *variable,
                               const struct dwarf_expression *expression, struct place described)
{
    struct go_layout layout = go_layout_of(arena, variable);
    struct place unknown = place_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    size_t pieces = 0;
    for (size_t i = 0; i < expression->count; i++)
        pieces += expression->ops[i].atom == DW_OP_piece;
    if (pieces == 0)
        return layout.part_count > 1 && !layout.needs_memory &&
                       may_be_one_part(variable, expression)
                   ? unknown
                   : described;
    if (!layout.is_known || layout.needs_memory)
        return unknown;

    /* With more pieces than parts, the empty ones are gaps. */
    struct place *parts = arena_alloc(arena, layout.part_count * sizeof *parts);
    size_t count = 0;
    uint64_t offset = 0;
    for (size_t i = 0; i < expression->count; i++) {
        const Dwarf_Op *op = &expression->ops[i];
        if (op->atom != DW_OP_piece)
            continue;
        bool is_empty = i == 0 || op[-1].atom == DW_OP_piece;
        if (!is_empty || pieces == layout.part_count) {
            if (count == layout.part_count || op->number != layout.parts[count].size)
                return unknown;
            parts[count++] = place_advance(described, 8 * offset);
        }
        offset += op->number;
    }
    return count == layout.part_count ? go_place_of_parts(arena, &layout, parts) : unknown;
}

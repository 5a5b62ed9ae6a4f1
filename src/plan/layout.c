/* The record layout, which the emitter writes and the formatters read. See bpf/record.h. */
#include "plan/plan.h"

static void collect_captures(struct site *site, struct arena *arena, struct value *value)
{
    for (size_t i = 0; i < value->child_count; i++)
        collect_captures(site, arena, &value->children[i]);
    if (!value_is_leaf(value) || value->fetch->op == FETCH_UNAVAILABLE)
        return;
    site->captures = arena_grow(arena, site->captures, site->capture_count, sizeof(struct value *));
    site->captures[site->capture_count++] = value;
}

void site_lay_out(struct site *site, struct arena *arena)
{
    for (size_t i = 0; i < site->value_count; i++)
        collect_captures(site, arena, &site->values[i]);

    uint32_t offset = offsetof(struct record, statuses);
    for (size_t i = 0; i < site->capture_count; i++)
        site->captures[i]->status_offset = offset++;

    offset = ROUND_UP(offset, RECORD_SLOT_SIZE);
    for (size_t i = 0; i < site->capture_count; i++) {
        site->captures[i]->slot_offset = offset;
        offset += site->captures[i]->fetch_high ? 2 * RECORD_SLOT_SIZE : RECORD_SLOT_SIZE;
    }
    site->fixed_size = offset;

    for (size_t i = 0; i < site->capture_count; i++) {
        if (value_is_text(site->captures[i])) {
            site->captures[i]->string_latest_start = offset;
            offset += site->captures[i]->string_read_size;
        }
    }
    site->largest_size = offset;
}

/* The record layout, which the emitter writes and the formatters read. See bpf/record.h. */
#include "bpf/control.h"
#include "plan/kept.h"

/* Copying this many bytes that nobody wants costs less than starting another read. */
enum {
    WIDEST_GAP = 128
};

struct leaves {
    struct value **items;
    size_t count;
};

static void leaves_add(struct leaves *leaves, struct arena *arena, struct value *value)
{
    leaves->items = arena_grow(arena, leaves->items, leaves->count, sizeof(struct value *));
    leaves->items[leaves->count++] = value;
}

bool value_is_plain_load(const struct value *value)
{
    return value_is_leaf(value) && !value_is_text(value) && value->fetch->op == FETCH_LOAD &&
           value->fetch->bits == 8 * value->size;
}

static void collect_leaves(struct leaves *leaves, struct arena *arena, struct value *value)
{
    for (size_t i = 0; i < value->child_count; i++)
        collect_leaves(leaves, arena, &value->children[i]);
    if (value_is_leaf(value) && value->fetch->op != FETCH_UNAVAILABLE)
        leaves_add(leaves, arena, value);
}

/* Where `load` starts in `block`, if it is near enough to be copied with it. */
static bool find_in_block(const struct block *block, const struct fetch *load, uint64_t *offset)
{
    uint64_t start;
    const struct fetch *base = fetch_split_offset(block->address, &start);
    if (load->space != block->space || !fetch_equal(fetch_split_offset(load->left, offset), base))
        return false;
    *offset -= start;
    return *offset <= block->size + WIDEST_GAP && *offset + load->bits / 8 <= SMALLEST_PAGE;
}

static void join_block(struct site *site, struct arena *arena, struct value *leaf)
{
    uint64_t offset;
    struct block *block = site->block_count ? site->blocks[site->block_count - 1] : NULL;
    if (!block || !find_in_block(block, leaf->fetch, &offset)) {
        block = arena_alloc(arena, sizeof *block);
        *block = (struct block){.address = leaf->fetch->left, .space = leaf->fetch->space};
        site->blocks = arena_grow(arena, site->blocks, site->block_count, sizeof(struct block *));
        site->blocks[site->block_count++] = block;
        offset = 0;
    }
    leaf->block = block;
    leaf->slot_offset = (uint32_t)offset;
    block->size = LARGER(block->size, leaf->slot_offset + leaf->size);
}

static void choose_reads(struct site *site, struct arena *arena)
{
    struct leaves alone = {0};
    for (size_t i = 0; i < site->value_count; i++) {
        struct leaves leaves = {0};
        collect_leaves(&leaves, arena, &site->values[i]);
        for (size_t j = 0; j < leaves.count; j++) {
            if (leaves.count > 1 && !site->values_are_keys && value_is_plain_load(leaves.items[j]))
                join_block(site, arena, leaves.items[j]);
            else
                leaves_add(&alone, arena, leaves.items[j]);
        }
    }
    if (site->duration)
        leaves_add(&alone, arena, site->duration);
    site->captures = alone.items;
    site->capture_count = alone.count;
}

void site_lay_out(struct site *site, struct arena *arena)
{
    choose_reads(site, arena);

    uint32_t offset = offsetof(struct record, statuses);
    for (size_t i = 0; i < site->capture_count; i++)
        site->captures[i]->status_offset = offset++;

    offset = ROUND_UP(offset, RECORD_SLOT_SIZE);
    for (size_t i = 0; i < site->capture_count; i++) {
        site->captures[i]->slot_offset = offset;
        offset += site->captures[i]->fetch_high ? 2 * RECORD_SLOT_SIZE : RECORD_SLOT_SIZE;
    }
    for (size_t i = 0; i < site->block_count; i++) {
        site->blocks[i]->offset = offset;
        offset += sizeof(struct record_block) + ROUND_UP(site->blocks[i]->size, RECORD_SLOT_SIZE);
    }
    site->fixed_size = offset;

    for (size_t i = 0; i < site->capture_count; i++) {
        if (value_is_text(site->captures[i])) {
            site->captures[i]->string_latest_start = offset;
            offset += site->captures[i]->string_read_size;
        }
    }
    site->largest_size = offset;
    if (site->at_return)
        site_list_kept(site, arena);
}

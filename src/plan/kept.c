#include "plan/kept.h"

#include "plan/walk.h"

static const struct fetch load_bias = {.op = FETCH_LOAD_BIAS, .nodes = 1};

static bool is_same_text(const struct value *a, const struct value *b)
{
    return a->kind == b->kind && (a->style == STYLE_ARGV) == (b->style == STYLE_ARGV) &&
           a->may_hold_nuls == b->may_hold_nuls && a->string_space == b->string_space &&
           a->string_read_size == b->string_read_size &&
           fetch_equal(a->fetch_length, b->fetch_length);
}

const struct value *site_kept_value(const struct site *site, const struct value *wanted)
{
    const struct site *kept = site->kept;
    for (const struct value *value = kept->values; value < kept->values + kept->value_count;
         value++) {
        if (fetch_equal(value->fetch, wanted->fetch) && is_same_text(value, wanted))
            return value;
    }
    return NULL;
}

struct value value_kept_for(const struct fetch *fetch)
{
    return (struct value){.kind = VALUE_HEX,
                          .size = sizeof(uint64_t),
                          .fetch = fetch->op == FETCH_AT_ENTRY ? fetch->left : &load_bias};
}

static void keep(struct site *site, struct arena *arena, struct value value)
{
    struct site *kept = site->kept;
    if (site_kept_value(site, &value))
        return;
    kept->values = arena_grow(arena, kept->values, kept->value_count, sizeof value);
    value.is_kept = false;
    kept->values[kept->value_count++] = value;
}

static void keep_for_fetch(struct site *site, struct arena *arena, const struct fetch *fetch)
{
    if (!fetch)
        return;
    site->needs_entry |= fetch->op == FETCH_DURATION;
    /* At a return, the instruction pointer may be in another file. */
    if (fetch->op == FETCH_AT_ENTRY || fetch->op == FETCH_LOAD_BIAS) {
        keep(site, arena, value_kept_for(fetch));
        return;
    }
    keep_for_fetch(site, arena, fetch->condition);
    keep_for_fetch(site, arena, fetch->left);
    keep_for_fetch(site, arena, fetch->right);
    for (size_t i = 0; i < fetch->case_count; i++)
        keep_for_fetch(site, arena, fetch->cases[i].value);
}

static void keep_for_values(struct site *site, struct arena *arena, const struct site *owner)
{
    for (size_t i = 0; i < owner->capture_count; i++) {
        const struct value *value = owner->captures[i];
        if (value->is_kept) {
            keep(site, arena, *value);
            continue;
        }
        keep_for_fetch(site, arena, value->fetch);
        keep_for_fetch(site, arena, value->fetch_high);
        keep_for_fetch(site, arena, value->fetch_length);
    }
    for (size_t i = 0; i < owner->block_count; i++)
        keep_for_fetch(site, arena, owner->blocks[i]->address);
}

void site_list_kept(struct site *site, struct arena *arena)
{
    site->kept = arena_alloc(arena, sizeof *site->kept);
    *site->kept = (struct site){.probe = site->probe,
                                .object = site->object,
                                .address = site->address,
                                .tracepoint = site->tracepoint};
    keep_for_values(site, arena, site);
    if (site->marked)
        keep_for_values(site, arena, site->marked);
    struct site_terms terms = site_terms(site);
    for (size_t i = 0; i < terms.count; i++)
        keep_for_fetch(site, arena, terms.items[i]);
    site->needs_entry |= site->kept->value_count > 0;
    site_lay_out(site->kept, arena);
}

void value_move_to_entry(struct value *value, struct arena *arena)
{
    for (size_t i = 0; i < value->child_count; i++)
        value_move_to_entry(&value->children[i], arena);
    if (!value_is_leaf(value))
        return;
    value->is_kept = value_is_text(value);
    if (value->is_kept)
        return;
    value->fetch = fetch_at_entry(arena, value->fetch);
    if (value->fetch_high)
        value->fetch_high = fetch_at_entry(arena, value->fetch_high);
}

#include "plan/keys.h"

#include <string.h>

static void clear_junk_bits(struct value *value, struct arena *arena)
{
    for (size_t i = 0; i < value->child_count; i++)
        clear_junk_bits(&value->children[i], arena);
    if (value_is_leaf(value) && !value_is_text(value) && value->size)
        value->fetch = fetch_extend(arena, value->fetch, 8 * value->size, false);
}

void site_lay_out_keys(struct site *site, struct arena *arena)
{
    for (size_t i = 0; i < site->value_count; i++)
        clear_junk_bits(&site->values[i], arena);
    site->values_are_keys = true;
    site_lay_out(site, arena);
    site->largest_size = ROUND_UP(site->largest_size, RECORD_SLOT_SIZE);
}

static bool are_same_names(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool have_same_enumerators(const struct value *a, const struct value *b)
{
    for (size_t i = 0; a->enumerator_count == b->enumerator_count && i < a->enumerator_count; i++) {
        if (a->enumerators[i].number != b->enumerators[i].number ||
            !are_same_names(a->enumerators[i].name, b->enumerators[i].name))
            return false;
    }
    return a->enumerator_count == b->enumerator_count;
}

static bool is_alike(const struct value *a, const struct value *b)
{
    return a->kind == b->kind && a->style == b->style && a->size == b->size &&
           a->child_count == b->child_count && a->truncated == b->truncated &&
           a->has_selector == b->has_selector && a->may_hold_nuls == b->may_hold_nuls &&
           a->is_quad == b->is_quad && a->slot_offset == b->slot_offset &&
           a->status_offset == b->status_offset && a->string_read_size == b->string_read_size &&
           !a->fetch_length == !b->fetch_length &&
           (!value_is_leaf(a) || a->fetch->status == b->fetch->status) &&
           are_same_names(a->name, b->name) && a->site_names == b->site_names &&
           (a->site_names || have_same_enumerators(a, b));
}

static bool are_alike(const struct value *a, const struct value *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_alike(&a[i], &b[i]) || !are_alike(a[i].children, b[i].children, a[i].child_count))
            return false;
    }
    return true;
}

void keys_find_shape(struct site *site, struct arena *arena, const struct site ***shapes,
                     size_t *count)
{
    for (site->key_shape = 0; site->key_shape < *count; site->key_shape++) {
        const struct site *shape = (*shapes)[site->key_shape];
        if (shape->value_count == site->value_count &&
            are_alike(shape->values, site->values, site->value_count))
            return;
    }
    *shapes = arena_grow(arena, *shapes, *count, sizeof(struct site *));
    /* A site that turns out to be unsafe is overwritten by the next. */
    (*shapes)[(*count)++] = arena_copy(arena, site, sizeof *site);
}

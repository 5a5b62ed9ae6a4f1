#include "run/register_use.h"

#include "base/attributes.h"
#include "plan/walk.h"

enum {
    ALL_BITS = 64
};

/* How many low bits of the operands decide the low `bits` of the result. */
static unsigned operand_bits(const struct fetch *fetch, unsigned bits)
{
    switch (fetch->op) {
    case FETCH_ZERO_EXTEND:
    case FETCH_SIGN_EXTEND:
        return SMALLER(bits, fetch->bits);
    case FETCH_AT_ENTRY:
    case FETCH_SELECT:
    case FETCH_SWITCH:
    case FETCH_ADD:
    case FETCH_SUBTRACT:
    case FETCH_MULTIPLY:
    case FETCH_AND:
    case FETCH_OR:
    case FETCH_XOR:
        return bits;
    default:
        return ALL_BITS;
    }
}

/* `use` is one of the two in `uses`. */
static void add_fetch(struct register_uses *uses, struct register_use *use,
                      const struct fetch *fetch, unsigned bits)
{
    if (!fetch)
        return;
    if (fetch->op == FETCH_AT_ENTRY)
        use = &uses->at_entry;
    if (fetch->op == FETCH_REGISTER) {
        uint8_t *known = &use->bits[SMALLER(fetch->number, (uint64_t)REGISTER_USE_COUNT - 1)];
        *known = (uint8_t)LARGER(*known, bits);
    }
    bits = operand_bits(fetch, bits);
    add_fetch(uses, use, fetch->condition, ALL_BITS);
    add_fetch(uses, use, fetch->left, bits);
    add_fetch(uses, use, fetch->right, bits);
    for (size_t i = 0; i < fetch->case_count; i++)
        add_fetch(uses, use, fetch->cases[i].value, bits);
}

static void add_values(struct register_uses *uses, struct register_use *own,
                       const struct site *site)
{
    for (size_t i = 0; i < site->capture_count; i++) {
        const struct value *value = site->captures[i];
        struct register_use *use = value->is_kept ? &uses->at_entry : own;
        bool is_narrow = !value_is_text(value) && value->size && value->size < sizeof(uint64_t);
        add_fetch(uses, use, value->fetch, is_narrow ? value->size * 8 : ALL_BITS);
        add_fetch(uses, use, value->fetch_high, ALL_BITS);
        add_fetch(uses, use, value->fetch_length, ALL_BITS);
    }
    for (size_t i = 0; i < site->block_count; i++)
        add_fetch(uses, own, site->blocks[i]->address, ALL_BITS);
}

static void add_site(struct register_uses *uses, const struct site *site)
{
    struct register_use *own = site->at_return ? &uses->at_return : &uses->at_entry;
    add_fetch(uses, &uses->at_entry, site->guard, ALL_BITS);
    add_fetch(uses, own, site->guard, ALL_BITS);
    add_values(uses, own, site);
    if (site->marked)
        add_values(uses, own, site->marked);
    struct site_terms terms = site_terms(site);
    for (size_t i = 0; i < terms.count; i++)
        add_fetch(uses, own, terms.items[i], ALL_BITS);
}

struct register_uses register_uses_of(const struct point *point)
{
    struct register_uses uses = {0};
    for (size_t i = 0; i < point->site_count; i++)
        add_site(&uses, point->sites[i]);
    return uses;
}

bool register_use_is_within(const struct register_use *use, const struct register_use *available)
{
    for (size_t i = 0; i < REGISTER_USE_COUNT; i++) {
        if (use->bits[i] > available->bits[i])
            return false;
    }
    return true;
}

#include "plan/walk.h"

struct site_terms site_terms(const struct site *site)
{
    struct site_terms terms = {{site->filter, site->mark_key}, 2};
    for (size_t i = 0; i < site->operand_count; i++)
        terms.items[terms.count++] = site->operands[i];
    for (size_t i = 0; i < site->mark_use_count; i++)
        terms.items[terms.count++] = site->mark_uses[i];
    return terms;
}

static bool fetch_calls(const struct fetch *fetch, enum fetch_routine routine)
{
    return fetch && fetch->routines >> routine & 1;
}

bool site_calls(const struct site *site, enum fetch_routine routine)
{
    struct site_terms terms = site_terms(site);
    bool calls = site->marked && site_calls(site->marked, routine);
    for (size_t i = 0; i < terms.count; i++)
        calls |= fetch_calls(terms.items[i], routine);
    for (size_t i = 0; i < site->capture_count; i++)
        calls |= fetch_calls(site->captures[i]->fetch, routine);
    return calls;
}

bool site_has_status(const struct site *site, enum value_status status)
{
    struct site_terms terms = site_terms(site);
    bool has = site->marked && site_has_status(site->marked, status);
    for (size_t i = 0; i < terms.count; i++)
        has |= fetch_has_status(terms.items[i], status);
    for (size_t i = 0; i < site->value_count; i++)
        has |= value_has_status(&site->values[i], status);
    return has;
}

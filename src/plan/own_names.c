#include "plan/own_names.h"

static void own(struct arena *arena, const char **name)
{
    if (*name)
        *name = arena_strdup(arena, *name);
}

static void own_values(struct arena *arena, struct value *values, size_t count)
{
    for (struct value *value = values; count > 0; value++, count--) {
        own(arena, &value->name);
        own(arena, &value->path);
        for (size_t i = 0; i < value->enumerator_count; i++)
            own(arena, &value->enumerators[i].name);
        own_values(arena, value->children, value->child_count);
    }
}

static void own_sites(struct arena *arena, struct site *sites, size_t count)
{
    for (struct site *site = sites; count > 0; site++, count--) {
        own(arena, &site->event);
        own_values(arena, site->values, site->value_count);
        for (size_t i = 0; i < site->exit_count; i++)
            site->exits[i].event = site->event;
    }
}

void plan_own_names(struct plan *plan)
{
    for (size_t i = 0; i < plan->probe_count; i++)
        own_sites(&plan->arena, plan->probes[i]->sites, plan->probes[i]->site_count);
}

#include "resolve/event_names.h"

#include <inttypes.h>
#include <string.h>

static const char *wanted_name(const struct event_namer *namer, const struct instance *instance)
{
    const struct point_spec *point = namer->point;
    if (point->event)
        return point->event;
    if (!instance->name)
        return arena_printf(namer->arena, "abs_%" PRIx64, instance->entry.address);
    bool is_one_name = point->names.count == 1 && !point->names.items->is_glob;
    const char *function = instance->title ? instance->title : instance->name;
    /* A version that was escaped into the name stays part of it, and so does a class. */
    if (is_one_name && (point->kind == POINT_ENTRY || strstr(point->function, "::")))
        function = point->function;
    if (point->kind == POINT_LINE && point->number && instance->position.is_relative)
        return arena_printf(namer->arena, "%s_L%" PRIu64, function, point->number);
    return function;
}

/* A taken name keeps the last suffix that was tried behind it, so that none is tried twice. */
static const char *take_name(struct event_namer *namer, const char *wanted)
{
    unsigned *suffix = table_get(namer->taken, wanted, strlen(wanted));
    const char *name = wanted;
    while (suffix && table_has(namer->taken, name, strlen(name)))
        name = arena_printf(namer->arena, "%s_%u", wanted, ++*suffix);
    *table_at(namer->taken, namer->arena, name, strlen(name)) =
        arena_alloc(namer->arena, sizeof *suffix);
    return name;
}

const char *event_name(struct event_namer *namer, const struct instance *instance)
{
    const char *wanted = wanted_name(namer, instance);
    if (namer->point->at_return && !namer->point->event)
        wanted = arena_printf(namer->arena, "%s__return", wanted);
    void **given = table_at(&namer->given, namer->arena, wanted, strlen(wanted));
    if (!*given)
        *given = (void *)take_name(namer, wanted);
    namer->latest = *given;
    return namer->latest;
}

const char *event_name_of_probe(const struct event_namer *namer)
{
    return namer->given.count == 1
               ? namer->latest
               : arena_printf(namer->arena, "%.*s", SPAN_TEXT(namer->point->span));
}

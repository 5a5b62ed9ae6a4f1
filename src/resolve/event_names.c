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

const char *event_name(struct event_namer *namer, const struct instance *instance)
{
    const char *wanted = wanted_name(namer, instance);
    if (namer->point->at_return && !namer->point->event)
        wanted = arena_printf(namer->arena, "%s__return", wanted);
    void **given = table_at(&namer->given, namer->arena, wanted, strlen(wanted));
    for (unsigned suffix = 0; !*given; suffix++) {
        const char *name = suffix ? arena_printf(namer->arena, "%s_%u", wanted, suffix) : wanted;
        if (table_add(namer->taken, namer->arena, name, strlen(name)))
            *given = (void *)name;
    }
    namer->latest = *given;
    return namer->latest;
}

const char *event_name_of_probe(const struct event_namer *namer)
{
    return namer->given.count == 1
               ? namer->latest
               : arena_printf(namer->arena, "%.*s", SPAN_TEXT(namer->point->span));
}

#include "resolve/inlined_returns.h"

#include "base/buffer.h"
#include "image/die.h"

enum {
    MOST_NAMED = 10
};

void inlined_returns_add(struct inlined_returns *inlined, struct arena *arena,
                         const struct image *image, const struct instance *instance)
{
    if (inlined->count++ >= MOST_NAMED)
        return;
    Dwarf_Die die = instance->die;
    struct source_position call = die_called_at(&die);
    const struct symbol *caller =
        symbols_containing(&image->symbols, instance->entry.address, NULL);
    const char *place =
        arena_printf(arena, "%s in %s", instance->name, caller ? caller->name : "unnamed code");
    if (call.file && !instance->locations_unknown)
        place =
            arena_printf(arena, "%s (%s:%u)", place, die_shorten_path(&die, call.file), call.line);
    strings_add(&inlined->places, arena, place);
}

struct error *inlined_returns_report(const struct inlined_returns *inlined,
                                     const struct point_spec *point, const struct probe *probe,
                                     struct plan *plan)
{
    if (inlined->count == 0)
        return NULL;
    CLEANUP(buffer_deinit) struct buffer places = {0};
    for (size_t i = 0; i < inlined->places.count; i++)
        buffer_printf(&places, "%s%s", i ? ", " : "", inlined->places.items[i]);
    if (inlined->count > MOST_NAMED)
        buffer_printf(&places, " and %zu more (-n without %%return lists them)",
                      inlined->count - MOST_NAMED);

    /* A probe gets its sites' event as soon as one is resolved, even if that is then refused. */
    if (probe->site_count == 0 && probe->event == point->function) {
        struct error *error =
            error_at(ERROR_FAILED, point->span,
                     "'%s' is always inlined, so it has no return to probe", point->function);
        error_hint(error, "its copies: %s", buffer_text(&places));
        return error_hint(error, "probe a caller's return, or the line after a call");
    }
    strings_add(&plan->warnings, &plan->arena,
                arena_printf(&plan->arena, "%s: %zu inlined %s no return, and %s not traced: %s",
                             probe->event, inlined->count,
                             inlined->count == 1 ? "copy has" : "copies have",
                             inlined->count == 1 ? "is" : "are", buffer_text(&places)));
    return NULL;
}

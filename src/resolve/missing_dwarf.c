#include "resolve/missing_dwarf.h"

void warn_about_missing_dwarf(const struct resolve_request *request, struct plan *plan,
                              const struct probe *probe)
{
    if (!request->image->dwarf && request->spec->point.kind == POINT_ENTRY)
        strings_add(&plan->warnings, &plan->arena,
                    arena_printf(&plan->arena,
                                 "%s: %s has no DWARF, so calls that were inlined are not seen",
                                 probe->event, request->image->file.path));
}

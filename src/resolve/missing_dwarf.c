#include "resolve/missing_dwarf.h"

#include <string.h>

#include "image/debuginfod.h"
#include "image/running_kernel.h"

#define CONSEQUENCE "has no DWARF, so calls that were inlined are not seen"

static const char *subject_of(const struct image *image, struct arena *arena)
{
    if (!image->is_from_kallsyms)
        return image->file.path;
    return image->module ? arena_printf(arena, "the module %s", image->module) : "the kernel";
}

static const char *about_servers(const struct image *image, struct arena *arena)
{
    return image->file.build_id.size
               ? arena_printf(arena, ", and %s", debuginfod_advice(image->paths->debuginfod))
               : "";
}

static bool was_said(const struct plan *plan)
{
    for (size_t i = 0; i < plan->warnings.count; i++) {
        if (strstr(plan->warnings.items[i], CONSEQUENCE "; "))
            return true;
    }
    return false;
}

void warn_about_missing_dwarf(const struct resolve_request *request, struct plan *plan,
                              const struct probe *probe)
{
    const struct image *image = request->image;
    struct arena *arena = &plan->arena;
    if (image->dwarf || request->spec->point.kind != POINT_ENTRY)
        return;
    if (!image->is_kernel)
        strings_add(&plan->warnings, arena,
                    arena_printf(arena, "%s: %s " CONSEQUENCE "%s", probe->event, image->file.path,
                                 about_servers(image, arena)));
    else if (!was_said(plan))
        strings_add(&plan->warnings, arena,
                    arena_printf(arena, "%s " CONSEQUENCE "; %s", subject_of(image, arena),
                                 kernel_dwarf_cure(image, arena)));
}

struct error *missing_dwarf_explain_doubt(const struct scope *scope, struct span span,
                                          const char *function)
{
    const struct image *image = scope->frame.image;
    struct arena *arena = scope->frame.arena;
    struct error *error = error_hint(
        error_at(ERROR_FAILED, span, "the parameters of '%s' are unknown: %s%s", function,
                 image->dwarf
                     ? ""
                     : arena_printf(arena, "%s has no DWARF, and ", subject_of(image, arena)),
                 scope->doubt.cause),
        "%s", scope->doubt.cure);
    return image->dwarf ? error
                        : error_hint(error, "for DWARF, %s", kernel_dwarf_cure(image, arena));
}

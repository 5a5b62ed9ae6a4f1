#include "resolve/marker.h"

#include <string.h>

#include "image/semaphore.h"
#include "resolve/event_names.h"
#include "resolve/marker_scope.h"
#include "resolve/marks.h"
#include "resolve/probe.h"

/* Without its semaphore, a program skips the marker, and no hit would tell of that. */
static struct error *find_semaphore(const struct resolve_request *request,
                                    const struct marker_note *note, uint64_t page_size,
                                    uint64_t *offset)
{
    struct span span = request->spec->point.span;
    struct semaphore semaphore = semaphore_at(request->image, note->semaphore, page_size);
    *offset = semaphore.file_offset;
    if (semaphore.fault)
        return error_hint(
            error_at(ERROR_FAILED, span, "cannot probe '%%%s': %s", note->name, semaphore.fault),
            "probe the function or the line that it is in");
    if (!semaphore.is_in_shared_page)
        return NULL;
    return error_hint(error_at(ERROR_FAILED, span,
                               "cannot probe '%%%s': two segments map the page of its semaphore, "
                               "and the kernel would raise the wrong copy",
                               note->name),
                      "link %s with -Wl,-z,separate-loadable-segments", request->image->file.path);
}

static void warn_about_merging(struct plan *plan, const struct marker_note *note,
                               const struct site *site)
{
    if (note->twin)
        plan_warn(plan, site->event,
                  "at %s it was merged with the marker %%%s, whose hits count too", site->name,
                  note->twin);
    if (note->operands_disagree)
        plan_warn(plan, site->event,
                  "sites with different arguments were merged at %s, so none can be read there",
                  site->name);
}

/* What is gathered over all of a probe's findings. */
struct gathering {
    struct probe *probe;
    struct arg_outcome *outcomes;
    struct event_namer namer;
    uint64_t page_size;
};

static struct error *add_sites(struct resolve_request request, const struct marker_finding *finding,
                               struct gathering *gathering)
{
    request.image = finding->image;
    request.object = finding->object;
    struct probe *probe = gathering->probe;
    struct site_resolver resolver = {
        .request = &request, .arena = &request.plan->arena, .outcomes = gathering->outcomes};
    for (size_t i = 0; i < finding->count; i++) {
        const struct marker_match *match = &finding->matches[i];
        const struct instance named = {.name = strchr(match->note->name, ':') + 1};
        struct site *site = &probe->sites[probe->site_count++];
        *site = (struct site){.probe = probe,
                              .object = request.object,
                              .event = event_name(&gathering->namer, &named)};
        if (match->note->semaphore)
            TRY(find_semaphore(&request, match->note, gathering->page_size,
                               &site->semaphore_offset));
        struct scope scope;
        marker_scope(&resolver, match, site, &scope);
        TRY(site_resolve_values(&resolver, &match->instance, &scope, NULL, site));
        warn_about_merging(request.plan, match->note, site);
    }
    probe->event = event_name_of_probe(&gathering->namer);
    return NULL;
}

struct error *resolve_markers(const struct resolve_request *request,
                              const struct marker_search *search, uint64_t page_size)
{
    struct plan *plan = request->plan;
    for (size_t i = 0; i < search->warnings.count; i++)
        strings_add(&plan->warnings, &plan->arena, search->warnings.items[i]);
    struct gathering gathering = {
        .namer = {.point = search->point, .taken = request->event_names, .arena = &plan->arena},
        .page_size = page_size};
    struct probe *probe = gathering.probe =
        probe_begin(request, plan, search->findings->object, &gathering.outcomes);
    TRY(marks_declare(request, probe));
    probe->sites = arena_alloc(&plan->arena, search->site_count * sizeof *probe->sites);
    struct error *error = NULL;
    for (size_t i = 0; i < search->finding_count && !error; i++)
        error = add_sites(*request, &search->findings[i], &gathering);
    return probe_conclude(request->spec, plan, probe, gathering.outcomes, error);
}

void markers_share_semaphores(struct plan *plan)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct table owners = {0};
    for (int is_giving = false; is_giving <= (owners.count > 0); is_giving++) {
        for (size_t i = 0; i < plan->probe_count; i++) {
            struct probe *probe = plan->probes[i];
            for (struct site *site = probe->sites; site < probe->sites + probe->site_count;
                 site++) {
                uint64_t key[] = {(uintptr_t)site->object, site->address};
                const struct site *owner = table_get(&owners, key, sizeof key);
                if (owner)
                    site->semaphore_offset = owner->semaphore_offset;
                else if (site->semaphore_offset)
                    *table_at(&owners, &arena, key, sizeof key) = site;
            }
        }
    }
}

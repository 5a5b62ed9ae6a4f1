#include "resolve/resolve.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "bpf/calls.h"
#include "image/die.h"
#include "image/extents.h"
#include "resolve/cheaper.h"
#include "resolve/code.h"
#include "resolve/event_names.h"
#include "resolve/function.h"
#include "resolve/inlined_returns.h"
#include "resolve/kernel_place.h"
#include "resolve/marks.h"
#include "resolve/missing_dwarf.h"
#include "resolve/probe.h"
#include "resolve/reservation.h"
#include "resolve/return_site.h"
#include "resolve/site.h"
#include "resolve/twins.h"

#define FREED_MODULE_CODE "it is init code, which the kernel frees once the module has loaded"

/* The kernel checks its own instruction boundaries. For a program, nobody else does. */
static const char *hazard_at(const struct resolve_request *request, const struct instance *instance,
                             const struct site *site)
{
    const char *in_atomic = reservation_hazard(request->image, site->address);
    if (in_atomic || request->object->kind == OBJECT_KERNEL)
        return in_atomic;
    uint64_t start = instance->function_entry;
    uint64_t end;
    if (site->symbol[0])
        start = site->address - site->symbol_offset;
    else if (site->address != start)
        image_function_extent(request->image, site->address, &start, &end);
    return code_uprobe_hazard(request->image, start, site->address);
}

static void warn_about_loop(const struct resolve_request *request, struct plan *plan,
                            const struct instance *instance, const struct site *site)
{
    const struct symbol *symbol = symbols_containing(&request->image->symbols, site->address, NULL);
    bool at_symbol = instance->kind != INSTANCE_INLINED &&
                     instance->position.kind == POSITION_CALL && symbol &&
                     code_is_entry(request->image, symbol->address, site->address);
    if (site->exit_count)
        return;
    if (instance->entry_in_loop ||
        (at_symbol && !code_runs_once_per_call(request->image, symbol, site->address)))
        plan_warn(plan, site->event,
                  "the function loops back to %s, so each turn of that loop is a hit too",
                  site->name);
}

static void warn_about_twin(const struct resolve_request *request, struct plan *plan,
                            const struct instance *instance, const struct site *site)
{
    const char *twin =
        instance->kind == INSTANCE_INLINED || !instance->name ||
                go_function_at(&request->image->go, site->address, &(struct go_function){0})
            ? NULL
            : twin_at(request->image, &plan->arena, instance->function_entry, instance->name);
    if (twin)
        plan_warn(plan, site->event,
                  "it was merged with the identical function %s, whose calls are hits too", twin);
}

/* Go describes an inlined call only if an instruction is left that is the callee's alone. */
static void warn_about_go_inlining(struct plan *plan, const struct probe *probe,
                                   const struct instances *instances)
{
    size_t count = 0;
    for (size_t i = 0; i < instances->count; i++) {
        struct instance instance = instances->items[i];
        count += instance.kind == INSTANCE_OUT_OF_LINE && instance.position.kind == POSITION_CALL &&
                 die_is_go(&instance.die) && dwarf_hasattr(&instance.die, DW_AT_abstract_origin);
    }
    if (count)
        plan_warn(plan, probe->event, "Go has inlined some calls of %s, and those may not be seen",
                  count == 1 ? "it" : "these functions");
}

static void warn_about_inexact(struct plan *plan, const struct probe *probe, size_t calls,
                               size_t lines)
{
    if (calls)
        plan_warn(
            plan, probe->event,
            "at %zu inlined site%s the compiler did not record every way in, so the count of hits may be inexact",
            calls, calls == 1 ? "" : "s");
    if (lines)
        plan_warn(
            plan, probe->event,
            "at %zu site%s the compiler did not mark where the line begins, so the count of hits may be inexact",
            lines, lines == 1 ? "" : "s");
}

static struct error *explain_no_site(const struct point_spec *point, const char *why)
{
    static const char *const cures[] = {
        [POINT_ENTRY] = "probe a function that calls it, or one that it calls",
        [POINT_OFFSET] = "probe an instruction before or after it",
        [POINT_ADDRESS] = "probe an instruction before or after it",
        [POINT_LINE] = "probe another line",
        [POINT_PATTERN] = "probe another line",
    };
    return error_hint(
        error_at(ERROR_FAILED, point->span, "cannot probe '%.*s': %s", SPAN_TEXT(point->span), why),
        "%s",
        point->at_return ? "probe its entry, or the line after a call of it" : cures[point->kind]);
}

/* No user's event has such a name. */
static bool follows_for_in(const struct point_spec *point)
{
    return point->event && text_starts_with(point->event, "$in(");
}

static struct error *explain_go_in(const struct instance *instance)
{
    return error_hint(error_create(ERROR_FAILED,
                                   "$in cannot follow %s: it goes by threads, and a goroutine "
                                   "changes its thread",
                                   instance->name ? instance->name : "Go code"),
                      "to see who called, add $ustack");
}

/* What is gathered over all of a probe's findings. */
struct gathering {
    struct plan *plan;
    struct probe *probe;
    struct arg_outcome *outcomes;
    struct event_namer namer;
    size_t inexact_calls;
    size_t inexact_lines;
    bool keeps_boot_code;
    const char *why_none;
    struct inlined_returns inlined;
};

static struct error *add_sites(const struct resolve_request *request,
                               const struct instances *instances, struct gathering *gathering)
{
    struct plan *plan = gathering->plan;
    struct probe *probe = gathering->probe;
    struct site_resolver resolver = {
        .request = request, .arena = &plan->arena, .outcomes = gathering->outcomes};
    struct return_resolver returns = {.image = request->image,
                                      .plan = plan,
                                      .seccomp_is_hazard =
                                          request->seccomp_breaks_uretprobes &&
                                          request->image->file.header.e_machine == EM_X86_64};
    for (size_t i = 0; i < instances->count; i++) {
        const struct instance *instance = &instances->items[i];
        /* It can never run again, so no call is missed. */
        if (!gathering->keeps_boot_code &&
            function_is_boot_code(request->image, instance->entry.address))
            continue;
        if (request->spec->point.at_return && instance->kind == INSTANCE_INLINED) {
            inlined_returns_add(&gathering->inlined, &plan->arena, request->image, instance);
            continue;
        }
        struct site *site = &probe->sites[probe->site_count];
        *site = (struct site){.probe = probe,
                              .object = request->object,
                              .event = event_name(&gathering->namer, instance)};
        probe->event = event_name_of_probe(&gathering->namer);
        TRY(site_resolve(&resolver, instance, site));
        const char *hazard = hazard_at(request, instance, site);
        if (!hazard && site->at_return)
            hazard = return_site_settle(&returns, instance, site);
        if ((site->pairing_key & PAIRED_BY_GOROUTINE) && follows_for_in(&request->spec->point))
            return explain_go_in(instance);
        if (hazard) {
            gathering->why_none = hazard;
            strings_add(&plan->warnings, &plan->arena,
                        site_untraced_warning(&plan->arena, site, hazard));
            continue;
        }
        if (request->object->kind == OBJECT_KERNEL)
            kernel_place_site(request->image, plan, site);
        if (request->may_shift)
            site->shift = cheaper_instruction(request->image, &plan->arena, instance, site);
        warn_about_loop(request, plan, instance, site);
        warn_about_twin(request, plan, instance, site);
        *(instance->position.kind == POSITION_CALL ? &gathering->inexact_calls
                                                   : &gathering->inexact_lines) +=
            instance->may_be_inexact;
        probe->site_count++;
    }
    if (gathering->keeps_boot_code)
        plan_warn(plan, probe->event, "%s",
                  request->image->module ? FREED_MODULE_CODE
                                         : "it is boot code, which a running kernel has freed");
    warn_about_go_inlining(plan, probe, instances);
    warn_about_missing_dwarf(request, plan, probe);
    return NULL;
}

static struct error *add_findings(struct resolve_request request, const struct findings *findings,
                                  struct gathering *gathering)
{
    struct probe *probe = gathering->probe;
    size_t most_sites = 0;
    /* Its definitions are still of use on the kernel's command line, or before a module loads. */
    gathering->keeps_boot_code = !request.will_attach;
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        most_sites += finding->instances.count;
        gathering->keeps_boot_code &= instances_are_boot_code(finding->image, &finding->instances);
    }
    probe->sites = arena_alloc(&gathering->plan->arena, most_sites * sizeof *probe->sites);
    for (size_t i = 0; i < findings->count; i++) {
        request.image = findings->items[i].image;
        request.object = findings->items[i].object;
        TRY(add_sites(&request, &findings->items[i].instances, gathering));
    }
    warn_about_inexact(gathering->plan, probe, gathering->inexact_calls, gathering->inexact_lines);
    TRY(inlined_returns_report(&gathering->inlined, &request.spec->point, probe, gathering->plan));
    if (!probe->site_count)
        return explain_no_site(&request.spec->point, gathering->why_none);
    probe->object = probe->sites[0].object;
    return NULL;
}

struct error *resolve_probe(const struct resolve_request *request, const struct findings *findings,
                            struct plan *plan)
{
    const struct probe_spec *spec = request->spec;
    struct arg_outcome *outcomes;
    struct gathering gathering = {
        .plan = plan,
        .probe = probe_begin(request, plan, findings->items[0].object, &outcomes),
        .namer = {.point = &spec->point, .taken = request->event_names, .arena = &plan->arena},
        .why_none = findings->items[0].image->module
                        ? FREED_MODULE_CODE
                        : "it is boot code, which the kernel has freed",
    };
    gathering.outcomes = outcomes;
    TRY(marks_declare(request, gathering.probe));
    return probe_conclude(spec, plan, gathering.probe, outcomes,
                          add_findings(*request, findings, &gathering));
}

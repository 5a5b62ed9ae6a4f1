#include "resolve/tracepoint.h"

#include <elf.h>
#include <string.h>

#include "base/text.h"
#include "resolve/event_names.h"
#include "resolve/kernel_names.h"
#include "resolve/marks.h"
#include "resolve/probe.h"
#include "resolve/site.h"

struct site tracepoint_site(const struct tracepoint_match *match, const struct object *object,
                            struct arena *arena)
{
    struct tracepoint tracepoint = match->tracepoint;
    bool at_return = match->exit.name != NULL;
    if (at_return) {
        tracepoint = match->exit;
        tracepoint.entry = &match->tracepoint;
    }
    return (struct site){.object = object,
                         .tracepoint = arena_copy(arena, &tracepoint, sizeof tracepoint),
                         .at_return = at_return,
                         .reads_at_entry =
                             at_return && text_starts_with(match->exit.name, "sys_exit_execve"),
                         .symbol = "",
                         .name = arena_printf(arena, "%s:%s", tracepoint.group, tracepoint.name)};
}

static struct error *find_result(const struct tracepoint_match *match,
                                 const struct kernel_opener *kernel, struct arena *arena,
                                 struct operand *result)
{
    const struct event_field *field = tracepoint_field(&match->exit_format, "ret");
    if (!field)
        return error_create(ERROR_FAILED, "the format of %s has no result", match->exit.name);
    struct variable variable = tracepoint_variable(arena, kernel, field);
    *result = (struct operand){.type = variable.type, .place = variable.location.place};
    return NULL;
}

static void warn_about_exec(const struct tracepoint_match *match, const struct site *site,
                            struct plan *plan)
{
    if (site->at_return && site->object->arch == arch_for_machine(EM_X86_64) &&
        strcmp(match->exit.name, "sys_exit_execveat") == 0)
        strings_add(&plan->warnings, &plan->arena,
                    arena_printf(&plan->arena,
                                 "%s: on x86-64, an execveat that succeeds returns as execve",
                                 site->event));
}

static struct error *add_sites(struct site_resolver *resolver,
                               const struct tracepoint_search *search,
                               const struct kernel_opener *kernel, struct plan *plan,
                               struct probe *probe)
{
    const struct resolve_request *request = resolver->request;
    struct arena *arena = &plan->arena;
    struct kernel_names names;
    TRY(kernel_names_find(request->spec, search, kernel, &names));
    struct event_namer namer = {
        .point = search->point, .taken = request->event_names, .arena = arena};
    probe->sites = arena_alloc(arena, search->count * sizeof *probe->sites);
    for (size_t i = 0; i < search->count; i++) {
        const struct tracepoint_match *match = &search->found[i];
        const struct instance instance = {.kind = INSTANCE_UNDESCRIBED, .name = match->name};
        struct site *site = &probe->sites[probe->site_count++];
        *site = tracepoint_site(match, request->object, arena);
        site->probe = probe;
        site->event = event_name(&namer, &instance);
        struct scope scope =
            tracepoint_scope(match, names.image ? names.image : request->image, kernel, arena);
        scope.borrowed = names.enumerators;
        scope.borrowed_count = names.enumerator_count;
        struct operand result;
        if (site->at_return)
            TRY(find_result(match, kernel, arena, &result));
        TRY(site_resolve_values(resolver, &instance, &scope, site->at_return ? &result : NULL,
                                site));
        warn_about_exec(match, site, plan);
    }
    probe->event = event_name_of_probe(&namer);
    return NULL;
}

struct error *resolve_tracepoints(const struct resolve_request *request,
                                  const struct tracepoint_search *search,
                                  const struct kernel_opener *kernel, struct plan *plan)
{
    const struct probe_spec *spec = request->spec;
    struct site_resolver resolver = {.request = request, .arena = &plan->arena};
    struct probe *probe = probe_begin(request, plan, request->object, &resolver.outcomes);
    TRY(marks_declare(request, probe));
    struct error *error = add_sites(&resolver, search, kernel, plan, probe);
    return probe_conclude(spec, plan, probe, resolver.outcomes, error);
}

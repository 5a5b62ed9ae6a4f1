#include "cli/module_watch.h"

#include "base/system.h"
#include "cli/report.h"
#include "image/loaded_modules.h"

#define LOOK_INTERVAL_NS (200 * NS_PER_MS)

struct error *module_watch_init(struct module_watch *watch, struct targets *targets,
                                const struct plan *plan)
{
    *watch = (struct module_watch){0};
    for (const struct target *target = targets->opened; target; target = target->next) {
        const char *name = target->image->module;
        if (!name || !plan_has_sites_in(plan, &target->object))
            continue;
        /* Its addresses may belong to other code by now. */
        if (loaded_module_instance(name) != target->module_instance)
            return error_hint(error_create(ERROR_FAILED,
                                           "module %s was unloaded while xprobe was starting",
                                           name),
                              "load it (modprobe %s), and run xprobe again", name);
        watch->modules =
            arena_grow(&targets->arena, watch->modules, watch->count, sizeof *watch->modules);
        watch->modules[watch->count++] = (struct watched_module){
            .name = arena_strdup(&targets->arena, name), .instance = target->module_instance};
    }
    return NULL;
}

static void look_at(struct watched_module *module)
{
    uint64_t instance = loaded_module_instance(module->name);
    if (instance == module->instance)
        return;
    if (!module->is_lost)
        report_warning("module %s was unloaded, and its probes with it", module->name);
    if (instance)
        report_warning("module %s was loaded again, but its calls are no longer seen; run xprobe "
                       "again to trace them",
                       module->name);
    module->instance = instance;
    module->is_lost = true;
}

void module_watch_report(struct module_watch *watch, bool is_last)
{
    if (watch->count == 0 || (!is_last && clock_ns(CLOCK_MONOTONIC) < watch->next_look_ns))
        return;
    watch->next_look_ns = clock_ns(CLOCK_MONOTONIC) + LOOK_INTERVAL_NS;
    if (!is_last && report_would_block())
        return;
    for (size_t i = 0; i < watch->count; i++)
        look_at(&watch->modules[i]);
}

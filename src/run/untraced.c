#include "run/untraced.h"

#include "base/buffer.h"
#include "run/refusal.h"

enum {
    MOST_NAMED = 4
};

/* The sites of one probe that were refused for one cause. */
struct group {
    struct refusal refusal;
    const struct site *first;
    struct strings names;
};

struct outcome {
    struct arena *arena;
    struct group *groups;
    size_t count;
    bool has_attached_site;
};

static void add_site(struct outcome *outcome, const struct site *site, struct refusal refusal)
{
    size_t i = 0;
    while (i < outcome->count && outcome->groups[i].refusal.cause != refusal.cause)
        i++;
    if (i == outcome->count) {
        outcome->groups = arena_grow(outcome->arena, outcome->groups, i, sizeof(struct group));
        outcome->groups[outcome->count++] = (struct group){.refusal = refusal, .first = site};
    }
    strings_add(&outcome->groups[i].names, outcome->arena, site->name);
}

static struct refusal explain(const struct point *point, const struct site *site,
                              struct kernel_lists *lists)
{
    if (point->refusal)
        return *refusal_explain(lists, site, point->refusal);
    return (struct refusal){point->obstacle,
                            "that takes a kprobe, which needs a kernel with CONFIG_KPROBES and "
                            "CONFIG_KPROBE_EVENTS, and no --attach fentry or multi"};
}

static void gather(struct outcome *outcome, const struct points *points, const struct probe *probe,
                   struct kernel_lists *lists)
{
    for (const struct point *point = points->items; point < points->items + points->count;
         point++) {
        for (size_t i = 0; i < point->site_count; i++) {
            const struct site *site = point->sites[i];
            if (site->probe != probe)
                continue;
            if (point_is_attached(point))
                outcome->has_attached_site = true;
            else
                add_site(outcome, site, explain(point, site, lists));
        }
    }
}

static const char *names_text(struct arena *arena, const struct strings *names, bool names_all)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    size_t named = names_all ? names->count : SMALLER(names->count, (size_t)MOST_NAMED);
    for (size_t i = 0; i < named; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", names->items[i]);
    if (named < names->count)
        buffer_printf(&text, " and %zu more (-v names them)", names->count - named);
    return arena_strdup(arena, buffer_text(&text));
}

static struct error *explain_no_site(const struct outcome *outcome, bool names_all)
{
    struct error *error = NULL;
    for (const struct group *group = outcome->groups; group < outcome->groups + outcome->count;
         group++) {
        const char *names = names_text(outcome->arena, &group->names, names_all);
        const char *line =
            arena_printf(outcome->arena, "cannot probe %s: %s", names, group->refusal.cause);
        error = error ? error_hint(error, "%s", line) : error_create(ERROR_FAILED, "%s", line);
        error_hint(error, "%s", group->refusal.cure);
    }
    return error;
}

static const char *warning_text(struct arena *arena, const struct group *group, bool names_all)
{
    struct site all = *group->first;
    all.name = names_text(arena, &group->names, names_all);
    if (group->names.count > 1)
        all.event = all.probe->event;
    return site_untraced_warning(
        arena, &all, arena_printf(arena, "%s; %s", group->refusal.cause, group->refusal.cure));
}

struct error *untraced_report(const struct points *points, const struct plan *plan, bool names_all,
                              struct arena *arena, struct strings *warnings)
{
    CLEANUP(kernel_lists_deinit) struct kernel_lists lists = {0};
    for (size_t i = 0; i < plan->probe_count; i++) {
        struct outcome outcome = {.arena = arena};
        gather(&outcome, points, plan->probes[i], &lists);
        if (!outcome.has_attached_site)
            TRY(explain_no_site(&outcome, names_all));
        for (size_t j = 0; j < outcome.count; j++)
            strings_add(warnings, arena, warning_text(arena, &outcome.groups[j], names_all));
    }
    return NULL;
}

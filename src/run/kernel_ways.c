#include "run/kernel_ways.h"

#include "run/fentry.h"
#include "run/ftrace_sites.h"
#include "run/multi.h"

struct candidate {
    struct point *point;
    bool suits_multi;
    bool suits_fentry;
    struct prototype prototype;
};

struct choice {
    struct attacher *attacher;
    struct arena arena;
    struct ftrace_facts facts;
    struct candidate *candidates;
    size_t count;
};

static void choice_deinit(struct choice *choice)
{
    ftrace_facts_deinit(&choice->facts);
    arena_deinit(&choice->arena);
}

static void find_candidates(struct choice *choice, struct points *points)
{
    choice->candidates = arena_alloc(&choice->arena, points->count * sizeof *choice->candidates);
    for (struct point *point = points->items; point < points->items + points->count; point++) {
        if (!point_is_kernel_code(point))
            continue;
        point->obstacle = ftrace_obstacle(point);
        /* Both would keep the module from being unloaded. */
        if (point_object(point)->module && attacher_may_use_kprobes(choice->attacher))
            point->obstacle = "it is in a module";
        if (!point->obstacle)
            choice->candidates[choice->count++].point = point;
    }
}

static bool starts_several_functions(const struct probe *probe)
{
    size_t starts = 0;
    for (size_t i = 0; i < probe->site_count && starts < 2; i++)
        starts += probe->sites[i].starts_function;
    return starts > 1;
}

static bool is_one_of_many(const struct point *point)
{
    for (size_t i = 0; i < point->site_count; i++) {
        if (starts_several_functions(point->sites[i]->probe))
            return true;
    }
    return false;
}

static void judge_for_multi(struct choice *choice, struct candidate *candidate)
{
    struct point *point = candidate->point;
    point->obstacle = choice->attacher->features->kprobe_multi
                          ? kprobe_multi_obstacle(&choice->facts, point)
                          : "this kernel has no kprobe_multi";
    candidate->suits_multi = !point->obstacle;
}

static void judge(struct choice *choice)
{
    enum attach_way way = choice->attacher->way;
    bool has_fentry = way != WAY_MULTI && ftrace_has_fentry(&choice->facts);
    bool multi_is_last_resort = way != WAY_FENTRY && !attacher_may_use_kprobes(choice->attacher);
    for (size_t i = 0; i < choice->count; i++) {
        struct candidate *candidate = &choice->candidates[i];
        struct point *point = candidate->point;
        if (way == WAY_MULTI || (way == WAY_AUTO && is_one_of_many(point)))
            judge_for_multi(choice, candidate);
        if (way == WAY_MULTI || candidate->suits_multi)
            continue;
        const char *obstacle = has_fentry
                                   ? fentry_obstacle(&choice->facts, point, &candidate->prototype)
                                   : "this kernel has no fentry";
        candidate->suits_fentry = !obstacle;
        choice->attacher->programs->guards_nesting |= candidate->suits_fentry;
        if (obstacle && multi_is_last_resort)
            judge_for_multi(choice, candidate);
        point->obstacle = obstacle;
    }
}

struct error *kernel_ways_attach(struct attacher *attacher, struct points *points)
{
    CLEANUP(choice_deinit)
    struct choice choice = {.attacher = attacher, .facts.names.kallsyms = attacher->kallsyms};
    find_candidates(&choice, points);
    if (!choice.count)
        return NULL;
    judge(&choice);

    struct multi_member *members = arena_alloc(&choice.arena, choice.count * sizeof *members);
    size_t member_count = 0;
    for (size_t i = 0; i < choice.count; i++) {
        const struct candidate *candidate = &choice.candidates[i];
        if (!candidate->suits_multi && !candidate->suits_fentry)
            continue;
        const struct site *site = candidate->point->sites[0];
        uint64_t address = kernel_names_address(&choice.facts.names, site);
        if (candidate->suits_multi)
            members[member_count++] =
                (struct multi_member){.point = candidate->point, .place = address};
        else
            TRY(fentry_attach(attacher, candidate->point, &candidate->prototype,
                              address - site->address, &choice.facts.lists));
    }
    return multi_attach(attacher, members, member_count);
}

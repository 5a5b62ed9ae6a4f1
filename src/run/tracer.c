#include "run/tracer.h"

#include "run/attach.h"
#include "run/kernel_switches.h"
#include "run/stack_maps.h"
#include "run/untraced.h"

static struct error *check_ring_size(const struct points *points, size_t ring_size)
{
    for (size_t i = 0; i < points->site_count; i++) {
        const struct site *site = points->sites[i];
        /* The kernel keeps a header beside each record, and never fills the ring to the brim. */
        if (site->largest_size + 2 * BPF_RINGBUF_HDR_SZ > ring_size)
            return error_hint(error_create(ERROR_FAILED,
                                           "one event of %s can take %u bytes, and the buffer "
                                           "has %zu",
                                           site->probe->event, site->largest_size, ring_size),
                              "raise --buffer-size, or lower --max-string");
    }
    return NULL;
}

static size_t largest_record(const struct points *points)
{
    size_t largest = 0;
    for (size_t i = 0; i < points->site_count; i++)
        largest = LARGER(largest, points->sites[i]->largest_size);
    return largest;
}

/* Each megabyte delays the start. Without events, the ring holds only the keys that are built
 * while the CPU's scratch is taken. */
static size_t usual_ring_size(const struct plan *plan, size_t largest_record)
{
    enum {
        FOR_EVENTS = 8 << 20,
        FOR_KEYS = 1 << 20,
        FOR_LARGE_RECORDS = 16 << 20,
        LARGE_RECORD = 4096,
    };
    if (largest_record >= LARGE_RECORD)
        return FOR_LARGE_RECORDS;
    return plan_sends_events(plan) ? FOR_EVENTS : FOR_KEYS;
}

static size_t largest_group(const struct plan *plan)
{
    size_t largest = 0;
    for (size_t i = 0; i < plan->probe_count; i++) {
        const struct aggregate *aggregate = plan->probes[i]->aggregate;
        if (aggregate && aggregate->largest_key)
            largest = LARGER(largest, store_group_size(aggregate));
    }
    return largest;
}

static struct error *make_stores(struct tracer *tracer, const struct plan *plan,
                                 struct store_options options)
{
    struct aggregate_maps *maps = arena_alloc(&tracer->arena, plan->aggregate_count * sizeof *maps);
    tracer->programs.aggregates = maps;
    options.will_turn |= stack_maps_need_processes(&tracer->points);
    tracer->turn.shared = tracer->runtime.turns;
    tracer->stores = arena_alloc(&tracer->arena, plan->aggregate_count * sizeof *tracer->stores);
    for (size_t i = 0; i < plan->probe_count; i++) {
        const struct probe *probe = plan->probes[i];
        if (!probe->aggregate)
            continue;
        struct store *store = &tracer->stores[tracer->store_count++];
        TRY(store_init(store, probe, &tracer->runtime.routines, options));
        maps[probe->aggregate->index] = store->maps;
    }
    return NULL;
}

struct error *tracer_init(struct tracer *tracer, const struct plan *plan,
                          const struct tracer_options *options)
{
    tracer->scope = *options->scope;
    points_init(&tracer->points, &tracer->arena, plan);
    tracer->largest_record = largest_record(&tracer->points);
    tracer->ring_size =
        options->ring_size ? options->ring_size : usual_ring_size(plan, tracer->largest_record);
    TRY(check_ring_size(&tracer->points, tracer->ring_size));
    TRY(runtime_init(&tracer->runtime, &(struct runtime_options){
                                           .features = options->features,
                                           .plan = plan,
                                           .max_marks = options->stores.max_keys,
                                           .points = &tracer->points,
                                           .ring_size = tracer->ring_size,
                                           .largest_record = tracer->largest_record,
                                           .largest_group = largest_group(plan),
                                           .scope = options->scope,
                                       }));
    tracer->programs = (struct programs){.routines = &tracer->runtime.routines,
                                         .features = options->features,
                                         .show_verifier_log = options->is_verbose};
    TRY(make_stores(tracer, plan, options->stores));
    TRY(attach_points(&(struct attacher){options->features, &tracer->programs, &tracer->links,
                                         options->way, options->kallsyms, options->scope,
                                         options->sites_done},
                      &tracer->points));
    kernel_switches_check_kprobes(&tracer->points, &tracer->arena, &tracer->warnings);
    return untraced_report(&tracer->points, plan, options->is_verbose, &tracer->arena,
                           &tracer->warnings);
}

void tracer_deinit(struct tracer *tracer)
{
    links_deinit(&tracer->links);
    programs_deinit(&tracer->programs);
    for (size_t i = 0; i < tracer->store_count; i++)
        store_deinit(&tracer->stores[i]);
    runtime_deinit(&tracer->runtime);
    arena_deinit(&tracer->arena);
}

void tracer_set_enabled(struct tracer *tracer, bool enabled)
{
    tracer->runtime.control->enabled = enabled;
}

size_t tracer_attached_sites(const struct tracer *tracer, const struct probe *probe)
{
    size_t count = 0;
    for (size_t i = 0; i < tracer->points.count; i++) {
        const struct point *point = &tracer->points.items[i];
        for (size_t j = 0; point_is_attached(point) && j < point->site_count; j++)
            count += !point->sites[j]->exit_kind && (!probe || point->sites[j]->probe == probe);
    }
    return count;
}

uint64_t tracer_lost_events(const struct tracer *tracer)
{
    return tracer->runtime.control->lost_events;
}

void tracer_summarize(const struct tracer *tracer, struct summary *summary)
{
    summary->lost = tracer_lost_events(tracer);
    summary->skipped_hits = programs_skipped_hits(&tracer->programs) + *tracer->runtime.nested_hits;
    summary->skips_uncounted = !links_count_nested_hits(&tracer->links, &summary->skipped_hits);
    summary->missed_returns = tracer->runtime.control->missed_returns;
    summary->unreadable_filters = tracer->runtime.control->unreadable_filters;
    summary->unreadable_operands += tracer->runtime.control->unreadable_mark_keys;
    summary->lost_marks = runtime_lost_marks(&tracer->runtime);
    summary->unfollowed_tasks = runtime_unfollowed_tasks(&tracer->runtime);
}

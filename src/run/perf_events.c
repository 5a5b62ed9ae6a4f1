#include "run/perf_events.h"

#include "base/system.h"
#include "run/refusal.h"

/* A uretprobe would fire once for each of several processes' events. And the kernel can refuse an
 * instruction only if it is mapped in a process that is probed. */
static pid_t only_process(const struct attacher *attacher, const struct point *point)
{
    struct pids pids = attacher_processes(attacher, point);
    return pids.count == 1 && !attacher->scope->has_unmapped_file ? pids.items[0] : 0;
}

static int open_event(const struct attacher *attacher, const struct point *point, bool at_return)
{
    const struct features *features = attacher->features;
    const struct site *site = point->sites[0];
    if (site->tracepoint)
        return perf_open_tracepoint(point_tracepoint(point, at_return)->id);
    if (site->object->kind == OBJECT_PROGRAM) {
        CLEANUP(arena_deinit) struct arena arena = {0};
        return perf_open_probe(
            features->uprobe_source,
            &(struct perf_site){.target = attacher_file_path(&arena, site->object),
                                .offset = site_attach_offset(site),
                                .semaphore_offset = point_semaphore(point),
                                .pid = only_process(attacher, point),
                                .at_return = at_return});
    }
    /* A module is resolved where it is loaded, and some kernels refuse "module:symbol" here. */
    struct kernel_place place =
        site->object->module ? (struct kernel_place){NULL, site->address} : site->kernel_place;
    return perf_open_probe(features->kprobe_source, &(struct perf_site){.target = place.symbol,
                                                                        .offset = place.offset,
                                                                        .at_return = at_return});
}

static struct error *attach_half(struct attacher *attacher, const struct point *point,
                                 bool at_return, const void *details, int *link)
{
    (void)details;
    CLEANUP(fd_close) int event = open_event(attacher, point, at_return);
    *link = event;
    if (event < 0)
        return NULL;
    bool is_tracepoint = point->sites[0]->tracepoint;
    struct program_request request = {
        .flavour.type = is_tracepoint ? BPF_PROG_TYPE_TRACEPOINT : BPF_PROG_TYPE_KPROBE,
        .context = {.kind = is_tracepoint ? CONTEXT_RECORD : CONTEXT_REGISTERS,
                    .at_return = at_return},
    };
    int program;
    TRY(programs_get(attacher->programs, point, request, &program));
    uint64_t cookie = point->first_site_id;
    *link =
        bpf_attach_perf_event(program, event, attacher->features->attach_cookies ? &cookie : NULL);
    return NULL;
}

struct error *perf_events_attach(struct attacher *attacher, struct point *point)
{
    const struct site *site = point->sites[0];
    enum link_kind kind = site->object->kind == OBJECT_KERNEL ? LINK_KPROBE : LINK_PLAIN;
    TRY(attacher_attach(attacher, point, attach_half, NULL, kind, &point->refusal));
    if (!point->refusal)
        attacher_set_way(attacher, point, WAY_PERF);
    else if (!refusal_is_about_site(site, point->refusal))
        return refusal_error(site, point->refusal);
    return NULL;
}

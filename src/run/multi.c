#include "run/multi.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "run/refusal.h"

/* MAX_UPROBE_MULTI_CNT and MAX_KPROBE_MULTI_CNT in the kernel. */
enum {
    MOST_SITES_IN_LINK = 1 << 20
};

struct run {
    const struct multi_member *members;
    size_t count;
    pid_t pid; /* 0 for every process */
};

static bool is_in_kernel(const struct point *point)
{
    return point_object(point)->kind == OBJECT_KERNEL;
}

static struct error *attach_half(struct attacher *attacher, const struct point *point,
                                 bool at_return, const void *details, int *link)
{
    (void)attacher;
    const struct run *run = details;
    CLEANUP(arena_deinit) struct arena arena = {0};
    uint64_t *places = arena_alloc(&arena, run->count * sizeof *places);
    uint64_t *cookies = arena_alloc(&arena, run->count * sizeof *cookies);
    uint64_t *semaphores = arena_alloc(&arena, run->count * sizeof *semaphores);
    for (size_t i = 0; i < run->count; i++) {
        semaphores[i] = point_semaphore(run->members[i].point);
        places[i] = run->members[i].place;
        cookies[i] = run->members[i].point->first_site_id;
    }
    const char *path = is_in_kernel(point) ? NULL : attacher_file_path(&arena, point_object(point));
    *link = bpf_attach_multi(run->members->programs[at_return],
                             &(struct multi_sites){.path = path,
                                                   .places = places,
                                                   .cookies = cookies,
                                                   .count = run->count,
                                                   .at_return = at_return,
                                                   .semaphore_offsets = semaphores,
                                                   .pid = run->pid});
    return NULL;
}

/* The kernel can refuse an instruction only if it is mapped in a process that is probed, so xprobe
 * stands in for those that have yet to map the file. */
static struct error *attach_for_each_process(struct attacher *attacher, struct run run,
                                             int *refusal)
{
    const struct point *first = run.members->point;
    struct pids pids = attacher_processes(attacher, first);
    if (pids.count == 0 || !attacher->features->uprobe_multi_by_process)
        return attacher_attach(attacher, first, attach_half, &run,
                               is_in_kernel(first) ? LINK_KPROBE_MULTI : LINK_PLAIN, refusal);
    size_t earlier = attacher->links->count;
    *refusal = 0;
    for (size_t i = 0; i < pids.count + attacher->scope->has_unmapped_file && !*refusal; i++) {
        run.pid = i < pids.count ? pids.items[i] : getpid();
        TRY(attacher_attach(attacher, first, attach_half, &run, LINK_PLAIN, refusal));
        /* It has exited, which the trace will say. */
        *refusal = *refusal == ESRCH ? 0 : *refusal;
    }
    if (*refusal)
        links_truncate(attacher->links, earlier);
    return NULL;
}

/* The kernel does not say which site it refused, so a run that fails is halved. */
static struct error *attach_run(struct attacher *attacher, struct run run)
{
    struct point *first = run.members->point;
    int refusal;
    TRY(attach_for_each_process(attacher, run, &refusal));
    if (!refusal) {
        for (size_t i = 0; i < run.count; i++)
            attacher_set_way(attacher, run.members[i].point, WAY_MULTI);
        return NULL;
    }
    bool is_about_a_site = refusal_is_about_site(first->sites[0], refusal);
    if (is_in_kernel(first) && (run.count == 1 || !is_about_a_site)) {
        for (size_t i = 0; i < run.count; i++)
            run.members[i].point->obstacle = "the kernel refuses kprobe_multi there";
        return NULL;
    }
    if (!is_about_a_site)
        return refusal_error(first->sites[0], refusal);
    if (run.count == 1) {
        first->refusal = refusal;
        return NULL;
    }
    size_t half = run.count / 2;
    TRY(attach_run(attacher, (struct run){run.members, half, 0}));
    return attach_run(attacher, (struct run){run.members + half, run.count - half, 0});
}

static struct error *load_programs(struct attacher *attacher, struct multi_member *member)
{
    const struct point *point = member->point;
    struct program_request request = {
        .flavour = {.type = BPF_PROG_TYPE_KPROBE,
                    .attach_type =
                        is_in_kernel(point) ? BPF_TRACE_KPROBE_MULTI : ATTACH_UPROBE_MULTI},
    };
    TRY(programs_get(attacher->programs, point, request, &member->programs[0]));
    member->programs[1] = -1;
    request.context.at_return = true;
    return point->return_site
               ? programs_get(attacher->programs, point, request, &member->programs[1])
               : NULL;
}

static int by_programs(const struct multi_member *a, const struct multi_member *b)
{
    return a->programs[0] != b->programs[0] ? COMPARE(a->programs[0], b->programs[0])
                                            : COMPARE(a->programs[1], b->programs[1]);
}

static int by_programs_then_place(const void *left, const void *right)
{
    const struct multi_member *a = left;
    const struct multi_member *b = right;
    int order = by_programs(a, b);
    return order ? order : COMPARE(a->place, b->place);
}

struct error *multi_attach(struct attacher *attacher, struct multi_member *members, size_t count)
{
    for (size_t i = 0; i < count; i++)
        TRY(load_programs(attacher, &members[i]));
    qsort(members, count, sizeof *members, by_programs_then_place);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && end - first < MOST_SITES_IN_LINK &&
               by_programs(&members[first], &members[end]) == 0)
            end++;
        TRY(attach_run(attacher, (struct run){&members[first], end - first, 0}));
    }
    return NULL;
}

#include "run/attach.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "run/kernel_switches.h"
#include "run/kernel_ways.h"
#include "run/multi.h"
#include "run/perf_events.h"
#include "run/refusal.h"

static struct error *attach_the_rest(struct attacher *attacher, struct point *points, size_t count)
{
    for (struct point *point = points; point < points + count; point++) {
        if (point_is_pending(point) &&
            (!point_is_kernel_code(point) || attacher_may_use_kprobes(attacher)))
            TRY(perf_events_attach(attacher, point));
    }
    return NULL;
}

static struct error *attach_uprobes(struct attacher *attacher, struct point *points, size_t count)
{
    if (attacher->way == WAY_MULTI && !attacher->features->uprobe_multi)
        return error_hint(error_create(ERROR_FAILED, "this kernel has no uprobe_multi"),
                          "leave out --attach");
    if (attacher->way == WAY_PERF || !attacher->features->uprobe_multi)
        return attach_the_rest(attacher, points, count);
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct multi_member *members = arena_alloc(&arena, count * sizeof *members);
    for (size_t i = 0; i < count; i++)
        members[i] = (struct multi_member){.point = &points[i],
                                           .place = site_attach_offset(points[i].sites[0])};
    return multi_attach(attacher, members, count);
}

/* The kernel looks at an instruction only once some process maps it, and then drops the probe
 * in silence if it cannot handle it. With the file mapped here, the refusal comes now. */
static struct error *attach_to_mapped_file(struct attacher *attacher, struct point *points,
                                           size_t count)
{
    const struct object *object = point_object(points);
    struct stat file;
    void *mapping = fstat(object->fd, &file) == 0
                        ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, object->fd, 0)
                        : MAP_FAILED;
    if (mapping == MAP_FAILED)
        return refusal_error(points->sites[0], errno);
    struct error *error = attach_uprobes(attacher, points, count);
    munmap(mapping, (size_t)file.st_size);
    return error;
}

static bool mixes_uprobes_with_kernel(const struct points *points)
{
    size_t in_kernel = 0;
    for (size_t i = 0; i < points->count; i++)
        in_kernel += point_object(&points->items[i])->kind == OBJECT_KERNEL;
    return in_kernel && in_kernel < points->count;
}

static struct error *require_perf_sources(const struct features *features,
                                          const struct points *points)
{
    for (size_t i = 0; i < points->site_count; i++) {
        if (!points->sites[i]->tracepoint)
            TRY(features_require_perf_source(features, points->sites[i]->object->kind));
    }
    return NULL;
}

static struct error *attach_all(struct attacher *attacher, struct points *points)
{
    TRY(kernel_switches_require_ftrace(attacher, points));
    attacher->programs->guards_nesting = mixes_uprobes_with_kernel(points);
    attacher->programs->has_one_point = points->count == 1;
    const struct scope_settings *scope = &attacher->scope->settings;
    attacher->programs->has_narrow_scope =
        scope->cgroup_test != CGROUP_ANY || scope->namespace.inode || scope->name_states;
    TRY(attacher->way == WAY_PERF ? require_perf_sources(attacher->features, points)
                                  : kernel_ways_attach(attacher, points));
    for (size_t first = 0, end = 0; first < points->count; first = end) {
        struct point *group = &points->items[first];
        while (end < points->count && point_object(&points->items[end]) == point_object(group))
            end++;
        TRY(point_object(group)->kind == OBJECT_KERNEL
                ? attach_the_rest(attacher, group, end - first)
                : attach_to_mapped_file(attacher, group, end - first));
    }
    return NULL;
}

/* Dying of a signal here would close the links one by one, which can take minutes. */
struct error *attach_points(struct attacher *attacher, struct points *points)
{
    sigset_t stop_signals;
    sigset_t earlier;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop_signals, &earlier);
    struct error *error = attach_all(attacher, points);
    if (error)
        links_detach(attacher->links);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return error;
}

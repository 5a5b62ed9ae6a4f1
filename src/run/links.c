#include "run/links.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/bpf_calls.h"
#include "run/detach.h"

/* Internal to the kernel, yet it reaches user space. */
enum {
    KERNEL_ENOTSUPP = 524
};

const char *point_refusal_text(const struct point *point)
{
    if (point->refusal == EILSEQ)
        return "the kernel finds no instruction that starts there";
    if (point_object(point)->kind == OBJECT_KERNEL)
        return "the kernel forbids probes there (blacklisted, notrace or self-patching code)";
    return "the kernel cannot probe that kind of instruction";
}

static bool is_about_the_site(int number)
{
    return number == EINVAL || number == EILSEQ || number == EBUSY || number == ENOEXEC ||
           number == EOPNOTSUPP || number == KERNEL_ENOTSUPP;
}

static struct error *explain_failure(const struct point *point, int number)
{
    if (number == EPERM || number == EACCES)
        return error_not_permitted();
    struct error *error = error_from_errno(number, "cannot attach to %s in %s",
                                           point->sites[0]->symbol, point_object(point)->path);
    if (number == EMFILE)
        return error_hint(error, "each site takes a descriptor: raise the limit (ulimit -n)");
    if (point_object(point)->kind == OBJECT_KERNEL)
        return error_hint(error, "xprobe --check shows what this kernel lacks");
    return error_hint(error, "its file system may not support uprobes: try a copy on a local disk");
}

static struct error *check_interruption(void)
{
    sigset_t pending;
    if (sigpending(&pending) == 0 &&
        (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM)))
        return error_create(ERROR_FAILED, "interrupted while attaching");
    return NULL;
}

/* `link` is a descriptor or a negative errno. */
static struct error *keep(struct links *links, struct point *point, int link)
{
    if (link < 0) {
        point->refusal = -link;
        return is_about_the_site(-link) ? NULL : explain_failure(point, -link);
    }
    links->fds = arena_grow(&links->arena, links->fds, links->count, sizeof link);
    links->is_kprobe = arena_grow(&links->arena, links->is_kprobe, links->count, sizeof(bool));
    links->is_kprobe[links->count] = point_object(point)->kind == OBJECT_KERNEL;
    links->fds[links->count++] = link;
    return check_interruption();
}

static struct error *attach_kprobes(struct links *links, struct point *points, size_t count,
                                    const struct features *features)
{
    for (struct point *point = points; point < points + count; point++)
        TRY(keep(links, point,
                 bpf_attach_perf_probe(point->program_fd, features->kprobe_source,
                                       point->sites[0]->kernel_place.symbol,
                                       point->sites[0]->kernel_place.offset,
                                       point->first_site_id)));
    return NULL;
}

/* One link for all the points that share the first one's program. */
static struct error *attach_together(struct links *links, struct point *points, size_t count,
                                     const char *path, bool *attached)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    uint64_t *offsets = arena_alloc(&arena, count * sizeof *offsets);
    uint64_t *cookies = arena_alloc(&arena, count * sizeof *cookies);
    size_t *members = arena_alloc(&arena, count * sizeof *members);
    size_t member_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (points[i].program_fd != points->program_fd)
            continue;
        attached[i] = true;
        offsets[member_count] = points[i].sites[0]->file_offset;
        cookies[member_count] = points[i].first_site_id;
        members[member_count++] = i;
    }
    int link = bpf_attach_uprobe_multi(points->program_fd, path, offsets, cookies, member_count);
    if (link >= 0 || !is_about_the_site(-link))
        return keep(links, points, link);

    /* The kernel does not say which of them it refused. */
    for (size_t i = 0; i < member_count; i++)
        TRY(keep(links, &points[members[i]],
                 bpf_attach_uprobe_multi(points->program_fd, path, &offsets[i], &cookies[i], 1)));
    return NULL;
}

static struct error *attach_uprobes(struct links *links, struct point *points, size_t count,
                                    const struct features *features)
{
    const char *path = arena_printf(&links->arena, "/proc/self/fd/%d", point_object(points)->fd);
    bool *attached = arena_alloc(&links->arena, count);
    for (size_t i = 0; i < count; i++) {
        struct point *point = &points[i];
        if (!features->uprobe_multi)
            TRY(keep(links, point,
                     bpf_attach_perf_probe(point->program_fd, features->uprobe_source, path,
                                           point->sites[0]->file_offset, point->first_site_id)));
        else if (!attached[i])
            TRY(attach_together(links, point, count - i, path, &attached[i]));
    }
    return NULL;
}

/* The kernel looks at an instruction only once some process maps it, and then drops the probe
 * in silence if it cannot handle it. With the file mapped here, the refusal comes now. */
static struct error *attach_to_mapped_file(struct links *links, struct point *points, size_t count,
                                           const struct features *features)
{
    const struct object *object = point_object(points);
    struct stat file;
    void *mapping = fstat(object->fd, &file) == 0
                        ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, object->fd, 0)
                        : MAP_FAILED;
    if (mapping == MAP_FAILED)
        return explain_failure(points, errno);
    struct error *error = attach_uprobes(links, points, count, features);
    munmap(mapping, (size_t)file.st_size);
    return error;
}

static struct error *attach_all(struct links *links, struct points *points,
                                const struct features *features)
{
    for (size_t first = 0, end = 0; first < points->count; first = end) {
        struct point *group = &points->items[first];
        while (end < points->count && point_object(&points->items[end]) == point_object(group))
            end++;
        TRY(point_object(group)->kind == OBJECT_KERNEL
                ? attach_kprobes(links, group, end - first, features)
                : attach_to_mapped_file(links, group, end - first, features));
    }
    return NULL;
}

/* Dying of a signal here would close the links one by one, which can take minutes. */
struct error *links_attach(struct links *links, struct points *points,
                           const struct features *features)
{
    sigset_t stop_signals;
    sigset_t earlier;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop_signals, &earlier);
    struct error *error = attach_all(links, points, features);
    if (error)
        links_detach(links);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return error;
}

bool links_count_nested_hits(const struct links *links, uint64_t *hits)
{
    for (size_t i = 0; i < links->count; i++) {
        if (links->is_kprobe[i] && !bpf_add_kprobe_misses(links->fds[i], hits))
            return false;
    }
    return true;
}

bool links_detach(struct links *links)
{
    bool done = detach_promptly(links->fds, links->count);
    links->count = 0;
    return done;
}

void links_deinit(struct links *links)
{
    links_detach(links);
    arena_deinit(&links->arena);
}

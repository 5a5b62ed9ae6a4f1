#include "run/attacher.h"

#include <signal.h>

static struct error *check_interruption(void)
{
    sigset_t pending;
    if (sigpending(&pending) == 0 &&
        (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM)))
        return error_create(ERROR_FAILED, "interrupted while attaching");
    return NULL;
}

struct error *attacher_attach(struct attacher *attacher, const struct point *point,
                              half_attacher *attach_half, const void *details, enum link_kind kind,
                              int *refusal)
{
    size_t earlier = attacher->links->count;
    *refusal = 0;
    for (int at_return = 0; at_return <= (point->return_site != NULL) && !*refusal; at_return++) {
        int link;
        TRY(attach_half(attacher, point, at_return, details, &link));
        /* The programs count the returns that are missed. */
        if (link >= 0)
            links_add(attacher->links, link, at_return ? LINK_PLAIN : kind);
        else
            *refusal = -link;
    }
    if (*refusal)
        links_truncate(attacher->links, earlier);
    return check_interruption();
}

void attacher_set_way(struct attacher *attacher, struct point *point, enum attach_way way)
{
    point->way = way;
    for (size_t i = 0; i < point->site_count; i++)
        *attacher->sites_done += !point->sites[i]->exit_kind;
}

const char *attacher_file_path(struct arena *arena, const struct object *object)
{
    return arena_printf(arena, "/proc/self/fd/%d", object->fd);
}

struct pids attacher_processes(const struct attacher *attacher, const struct point *point)
{
    bool is_narrow = attacher->scope->spares_others && point_object(point)->kind == OBJECT_PROGRAM;
    for (size_t i = 0; i < point->site_count; i++)
        is_narrow &= point->sites[i]->probe->reach == REACH_SCOPE;
    return is_narrow ? attacher->scope->pids : (struct pids){0};
}

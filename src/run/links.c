#include "run/links.h"

#include <unistd.h>

#include "run/bpf_calls.h"
#include "run/detach.h"

void links_add(struct links *links, int fd, enum link_kind kind)
{
    links->fds = arena_grow(&links->arena, links->fds, links->count, sizeof fd);
    links->kinds = arena_grow(&links->arena, links->kinds, links->count, sizeof kind);
    links->fds[links->count] = fd;
    links->kinds[links->count++] = kind;
}

void links_truncate(struct links *links, size_t count)
{
    while (links->count > count)
        close(links->fds[--links->count]);
}

bool links_count_nested_hits(const struct links *links, uint64_t *hits)
{
    for (size_t i = 0; i < links->count; i++) {
        if (links->kinds[i] != LINK_PLAIN &&
            !bpf_add_kprobe_misses(links->fds[i], links->kinds[i] == LINK_KPROBE_MULTI, hits))
            return false;
    }
    return true;
}

pid_t links_detach(struct links *links)
{
    pid_t remover = detach_promptly(links->fds, links->count);
    links->count = 0;
    return remover;
}

void links_deinit(struct links *links)
{
    links_detach(links);
    arena_deinit(&links->arena);
}

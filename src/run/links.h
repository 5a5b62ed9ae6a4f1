/* The descriptors that keep a trace's programs attached. Everything hangs on them, so even
 * `kill -9` leaves no probe behind. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

/* Who knows how many hits a link's program missed, besides the program itself. */
enum link_kind {
    LINK_PLAIN,
    LINK_KPROBE, /* or a tracepoint */
    LINK_KPROBE_MULTI,
};

/* A zeroed struct is empty. */
struct links {
    struct arena arena;
    int *fds;
    enum link_kind *kinds;
    size_t count;
};

void links_add(struct links *links, int fd, enum link_kind kind);
/* Closes those that were added since there were `count`. */
void links_truncate(struct links *links, size_t count);
/* Returns the process in which that goes on in the background, or 0. */
pid_t links_detach(struct links *links);
void links_deinit(struct links *links);

/* Adds the hits that came while another kprobe was being handled. False if the kernel keeps no
 * count. */
bool links_count_nested_hits(const struct links *links, uint64_t *hits);

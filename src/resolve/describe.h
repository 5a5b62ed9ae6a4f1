/* The way back from an address to a point, such as vfs_read:11@fs/read_write.c, for a probe that
 * is already in the kernel. */
#pragma once

#include "image/image.h"

struct description {
    const char *point; /* FUNC, FUNC:N or SYMBOL+OFFSET; NULL if no function holds the address */
    const char *file;  /* NULL if unknown */
};

/* One instruction can start several functions and lines, so the name of the probe's `event` decides
 * among them. It is believed only if its point does resolve to `address`. */
MUST_CHECK struct error *describe_address(struct image *image, struct arena *arena,
                                          uint64_t address, const char *event,
                                          struct description *description);

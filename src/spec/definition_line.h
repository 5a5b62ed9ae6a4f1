/* One line of kprobe_events or uprobe_events, taken apart. The kernel prints these lines itself,
 * for probes that any tool made. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

struct definition_line {
    const char *text;
    const char *group;
    const char *event;
    bool at_return;
    const char *place; /* as it is written */

    const char *path;   /* a uprobe's file; NULL for a kprobe */
    const char *module; /* NULL unless the place names one */
    const char *symbol; /* NULL for a uprobe, or a kprobe at a bare address */
    uint64_t offset;    /* in the file, or from the symbol */
    uint64_t semaphore; /* the offset of a uprobe's counter, or 0 */
    struct strings fields;
};

/* False for what is not a kprobe's or a uprobe's line. */
bool definition_line_parse(struct arena *arena, const char *text, bool is_uprobe,
                           struct definition_line *line);

/* What the kernel's uprobes make of files that stat tells apart. */
#pragma once

#include "live/maps.h"

/* Whether a uprobe in one is in the other too. Containers that are made from one image have such
 * files: each has an overlay of its own, over the same inode. */
bool files_share_code(const char *a, const char *b);

/* Whether the thread's instruction at `offset` in the mapping's file is known to be as in `fd`, and
 * so has no uprobe. */
bool code_is_untouched(pid_t thread, const struct code_mapping *mapping, int fd, uint64_t offset);

/* Where the user says that files are. A zeroed struct means the usual places. */
#pragma once

#include "base/arena.h"

struct search_paths {
    struct strings debug_folders;  /* --debug-dir */
    struct strings source_folders; /* -s */
    const char *symfs;
};

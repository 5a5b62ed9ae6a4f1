/* The folder of downloads that elfutils' clients share. A file is downloaded beside it and moves in
 * once it is checked: libdebuginfod itself would keep a wrong file for good, and would take a
 * cancelled download or a busy server for ten minutes' proof that there is none. */
#pragma once

#include "base/error.h"
#include "image/debuginfod_library.h"

/* As libdebuginfod picks it. It need not exist. */
NEVER_NULL const char *debuginfod_cache_folder(struct arena *arena);
NEVER_NULL char *debuginfod_cache_path(const char *cache, const struct served_file *file,
                                       struct arena *arena);

/* A private folder inside the cache. */
struct staging {
    struct arena arena;
    const char *folder;
    const char *file; /* where the download is to be put */
};

MUST_CHECK struct error *staging_init(struct staging *staging, const char *cache);
/* Removes the folder, with all that is in it. */
void staging_deinit(struct staging *staging);
MUST_CHECK struct error *staging_publish(struct staging *staging, const char *path);

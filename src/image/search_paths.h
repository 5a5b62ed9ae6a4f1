/* Where the user says that files are. A zeroed struct means the usual places. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct search_paths {
    struct strings debug_folders;  /* --debug-dir */
    struct strings source_folders; /* -s */
    const char *symfs;
    const char *root;         /* /proc/PID/root for a file of another mount namespace; else NULL */
    const char *library_path; /* that process's LD_LIBRARY_PATH; NULL for xprobe's own */
    struct debuginfod *debuginfod; /* NULL if no server is to be asked */
};

/* Where `path` is under --symfs, or else under the root, or `path` itself without either. Symbolic
 * links stay inside that folder, as they would after a chroot. */
NEVER_NULL const char *search_paths_rooted(const struct search_paths *paths, struct arena *arena,
                                           const char *path);
/* The reverse: an absolute path without symbolic links, and without either in front. */
NEVER_NULL const char *search_paths_unrooted(const struct search_paths *paths, struct arena *arena,
                                             const char *path);

/* Adds `name` under each --debug-dir, and then under the root's /usr/lib/debug and the host's. */
void search_paths_add_debug(const struct search_paths *paths, struct arena *arena, const char *name,
                            struct strings *candidates);
/* The same for .build-id/ab/cdef.debug. */
void search_paths_add_build_id(const struct search_paths *paths, struct arena *arena,
                               struct bytes build_id, struct strings *candidates);
/* Adds a file called `name` in each --debug-dir. */
void search_paths_add_loose(const struct search_paths *paths, struct arena *arena, const char *name,
                            struct strings *candidates);

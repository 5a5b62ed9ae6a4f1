/* libdebuginfod, which is loaded at run time: with curl and all that it brings, linking it would
 * cost every run 6 ms. This is the only part that NO_LIBDEBUGINFOD changes. */
#pragma once

#include <stdbool.h>

enum served_kind {
    SERVED_DEBUGINFO,
    SERVED_EXECUTABLE,
    SERVED_SOURCE
};

struct served_file {
    enum served_kind kind;
    const char *build_id; /* in hex */
    const char *source;   /* an absolute path, for SERVED_SOURCE */
};

struct transferred {
    _Atomic long bytes;
    _Atomic long total; /* not positive while it is unknown */
};

bool debuginfod_is_built_in(void);
/* Loads it. Returns why that cannot be done, or NULL. */
const char *debuginfod_library_problem(void);

/* Asks as the environment says. Returns 0 and a `path` in the library's cache, to be freed, or else
 * an errno. `transferred` and `path` may be NULL. */
int debuginfod_library_find(const struct served_file *file, struct transferred *transferred,
                            char **path);

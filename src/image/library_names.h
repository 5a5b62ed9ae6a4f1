/* From a library's short name, such as libssl, to its file. */
#pragma once

#include "base/error.h"
#include "image/search_paths.h"

/* The file for a name such as libc or libssl.so.3; `*path` is NULL if there is none. What `program`
 * (which may be NULL) needs comes first. Only files of its architecture count, or else of the
 * system's. It fails if several libraries fit. */
MUST_CHECK struct error *library_by_short_name(const char *name, const char *program,
                                               const struct search_paths *paths,
                                               struct arena *arena, const char **path);

/* Whether such a name fits a file that is or was at `path`, and can be `opened_by` another path. */
bool library_has_short_name(const char *path, const char *opened_by, const char *name);

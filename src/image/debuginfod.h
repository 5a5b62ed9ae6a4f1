/* Asks the servers in DEBUGINFOD_URLS, by build id, for what is not on this machine. A NULL
 * `struct debuginfod *` finds nothing. It is for one thread only. */
#pragma once

#include "base/reader.h"
#include "image/download.h"

struct debuginfod;

/* NULL if DEBUGINFOD_URLS names no server. Nothing is loaded or opened yet. */
struct debuginfod *debuginfod_create(struct download_listener listener);
void debuginfod_destroy(struct debuginfod **debuginfod);

/* While it is not allowed to ask, it finds only what is in the cache. Returns the earlier state. */
bool debuginfod_allow_asking(struct debuginfod *debuginfod, bool is_allowed);

/* These return the path of an ELF file with that build id, or NULL. It lives as long as
 * `debuginfod`. `owner` names the program in messages. */
const char *debuginfod_debug_file(struct debuginfod *debuginfod, struct bytes build_id,
                                  const char *owner);
/* For a kernel or a module that has no file here: one with the code, if there is such. */
const char *debuginfod_whole_file(struct debuginfod *debuginfod, struct bytes build_id,
                                  const char *owner);
/* Asks no server. */
const char *debuginfod_cached_debug_file(struct debuginfod *debuginfod, struct bytes build_id);

/* `path` is as the DWARF has it. The caller checks the text, and removes a wrong file. */
const char *debuginfod_source_file(struct debuginfod *debuginfod, struct bytes build_id,
                                   const char *path);

/* Why no server has helped, and what to do about it, as a clause. */
NEVER_NULL const char *debuginfod_advice(const struct debuginfod *debuginfod);
/* The servers, without any passwords; or why none can be asked. It loads the library. */
MUST_CHECK struct error *debuginfod_check(struct debuginfod *debuginfod, const char **servers);

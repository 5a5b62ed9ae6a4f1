/* Where a kernel release keeps its modules and their debug files, and what a .ko file says about
 * itself. In a module's name a dash is an underscore. */
#pragma once

#include "base/table.h"
#include "image/elf_file.h"
#include "image/search_paths.h"

/* What modules.dep lists. It is empty if the release is not installed. */
struct module_catalog {
    struct arena *arena;
    const struct search_paths *paths;
    const char *release;
    const char *folder;   /* /lib/modules/RELEASE or the like, without --symfs */
    struct table files;   /* from a name to its file in that folder */
    struct strings names; /* of them all */
};

void module_catalog_read(struct module_catalog *catalog, const struct search_paths *paths,
                         const char *release, struct arena *arena);
/* NULL if it is not listed. */
const char *module_catalog_file(const struct module_catalog *catalog, const char *name);
bool module_is_built_in(const struct module_catalog *catalog, const char *name);
/* Adds the places where its debug file may be. `build_id` may be empty. */
void module_add_debug_places(const struct module_catalog *catalog, const char *name,
                             struct bytes build_id, struct strings *candidates);
/* NULL unless exactly one release has its modules installed. */
const char *module_only_release(const struct search_paths *paths, struct arena *arena);

/* From a name as it was typed, or from a file's path. */
NEVER_NULL const char *module_name_from(struct arena *arena, const char *text);
/* Fails unless it is a kernel module, which may be compressed. */
MUST_CHECK struct error *module_file_open(struct elf_file *file, const char *path);
NEVER_NULL const char *module_file_name(const struct elf_file *file, struct arena *arena);
/* The kernel release that it was built for; NULL if it does not say. */
const char *module_file_release(const struct elf_file *file, struct arena *arena);

/* Picks, among the places where a side file may be, the first whose content belongs to the
 * program, and keeps what was wrong with the others. A name alone never makes a file right. */
#pragma once

#include "image/elf_file.h"

struct side_search {
    struct arena *arena;
    struct strings candidates;
    /* NULL if `file` is the one; otherwise why not, as in "it is from another build". */
    const char *(*objection)(const struct elf_file *file, struct arena *arena, const void *wanted);
    const void *wanted;
    const char *ignored; /* a path that is never the answer, or NULL */

    struct strings problems; /* a sentence for each file that was there but would not do */
};

/* Leaves `file` closed, and returns false, if none will do. */
bool side_file_find(struct side_search *search, struct elf_file *file);

/* "the DWARF in OWNER needs NAME, which ...", with the problems as hints. */
NEVER_NULL MUST_CHECK struct error *side_file_missing(const struct side_search *search,
                                                      const char *owner, const char *name);

/* The objection to a file whose build id is not `wanted`. */
NEVER_NULL const char *side_file_other_build(struct arena *arena, struct bytes found,
                                             struct bytes wanted);

/* The objection to a .dwo file or dwz's shared file that has a shared file of its own; else NULL.
 * No tool makes one, and libdw would open the name that it gives, unchecked. */
const char *side_file_links_onward(const struct elf_file *file);
/* `name` in the folder of `path`, once symbolic links are followed. */
NEVER_NULL const char *side_file_beside(struct arena *arena, const char *path, const char *name);

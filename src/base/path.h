/* From the name that a user gives a program to its file, the way a shell does it. */
#pragma once

#include "base/arena.h"

/* The first executable called `name` on PATH, or `name` itself if it has a slash; else NULL. */
const char *program_on_path(struct arena *arena, const char *name);

/* Without symbolic links; `path` as it is if it cannot be followed. */
NEVER_NULL char *path_absolute(struct arena *arena, const char *path);

/* Adds the entries of a colon-separated list, an empty one as ".". */
void path_list_split(struct arena *arena, const char *list, struct strings *folders);

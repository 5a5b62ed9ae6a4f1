/* Finds the running kernel's tracefs. It is never mounted from here: whether it is within reach is
 * the administrator's choice. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#define TRACEFS_USUAL_PLACE "/sys/kernel/tracing"

/* `*path` is a folder that this user may enter. */
MUST_CHECK struct error *tracefs_find(struct arena *arena, const char **path);

/* For a file in tracefs that failed with the errno `number`. Has the cure, if there is one. */
NEVER_NULL MUST_CHECK struct error *tracefs_error(int number, const char *verb, const char *path);

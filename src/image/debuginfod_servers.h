/* The servers in DEBUGINFOD_URLS. Each is asked by itself, because libdebuginfod does not tell
 * which of several has failed. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

#define DEBUGINFOD_URLS "DEBUGINFOD_URLS"

struct server {
    const char *urls; /* the variable's value for it alone */
    const char *name; /* its URL without any password */
    bool has_failed;
};

struct servers {
    struct server *items;
    size_t count;
};

bool servers_are_listed(void);
/* Some must be listed. */
struct servers servers_read(struct arena *arena);

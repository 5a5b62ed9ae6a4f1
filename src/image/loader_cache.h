/* The list of installed libraries that ldconfig keeps in /etc/ld.so.cache. */
#pragma once

#include "base/arena.h"

#define LOADER_CACHE "/etc/ld.so.cache"

/* Adds the path of each library, in the loader's order. Adds none if the file cannot be read. */
void loader_cache_read(const char *cache_path, struct arena *arena, struct strings *paths);

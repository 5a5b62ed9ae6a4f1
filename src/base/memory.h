/* Heap allocation that never returns NULL. Running out of memory exits: the kernel then
 * removes every probe, and no caller could do better. */
#pragma once

#include <stddef.h>

#include "base/attributes.h"

NEVER_NULL void *memory_zeroed(size_t size);
NEVER_NULL void *memory_resize(void *block, size_t size);

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

static void *or_exit(void *block)
{
    if (!block) {
        fputs("xprobe: out of memory\n  raise the limit (ulimit -v), or give fewer probes\n",
              stderr);
        _Exit(EXIT_FAILURE);
    }
    return block;
}

void *memory_zeroed(size_t size)
{
    return or_exit(calloc(1, size ? size : 1));
}

void *memory_resize(void *block, size_t size)
{
    return or_exit(realloc(block, size ? size : 1));
}

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

static void *or_abort(void *block)
{
    if (!block) {
        fputs("xprobe: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *memory_zeroed(size_t size)
{
    return or_abort(calloc(1, size ? size : 1));
}

void *memory_resize(void *block, size_t size)
{
    return or_abort(realloc(block, size ? size : 1));
}

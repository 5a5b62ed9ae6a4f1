#include "base/pages.h"

#include <sys/mman.h>

#include "base/attributes.h"
#include "base/parallel.h"

enum {
    /* What one page table covers, so that no two threads wait for the same lock. */
    CHUNK = 2 * 1024 * 1024,
    /* The kernel maps this much around each fault. */
    FAULT_AROUND = 64 * 1024,
};

static void map_chunk(void *first, size_t index, unsigned worker)
{
    (void)worker;
    const volatile uint8_t *chunk = (uint8_t *)first + index * CHUNK;
    for (size_t at = 0; at < CHUNK; at += FAULT_AROUND)
        (void)chunk[at];
}

static void drop_chunk(void *first, size_t index, unsigned worker)
{
    (void)worker;
    madvise((uint8_t *)first + index * CHUNK, CHUNK, MADV_DONTNEED);
}

static void for_whole_chunks(struct bytes block, void (*job)(void *, size_t, unsigned))
{
    uintptr_t first = ROUND_UP((uintptr_t)block.data, CHUNK);
    uintptr_t end = (uintptr_t)block.data + block.size;
    if (end > first)
        parallel_for((end - first) / CHUNK, block.size, job, (void *)first);
}

void pages_map(struct bytes block)
{
    for_whole_chunks(block, map_chunk);
}

void pages_drop(struct bytes block)
{
    for_whole_chunks(block, drop_chunk);
}

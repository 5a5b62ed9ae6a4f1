/* A USDT marker's semaphore: a 16-bit counter that the kernel raises in each process while the
 * marker is probed. The kernel writes wherever it is told to, so a note is not taken on trust. */
#pragma once

#include "image/image.h"

struct semaphore {
    uint64_t file_offset;
    const char *fault; /* why it must not be raised; then nothing else is set */
    /* Whenever the file is loaded, the kernel raises it in the first writable mapping of its page.
     * That is then another segment's, and the uprobe can never be removed. */
    bool is_in_shared_page;
};

/* A `page_size` of 0 stands for the largest that the file was linked for. */
struct semaphore semaphore_at(const struct image *image, uint64_t address, uint64_t page_size);

#include "live/same_code.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"

#define PAGE_FRAME_MASK ((UINT64_C(1) << 55) - 1)

/* The kernel may move a page at any time. */
enum {
    FRAME_TRIES = 4
};

struct first_page {
    void *address;
};

static void unmap_page(struct first_page *page)
{
    if (page->address != MAP_FAILED)
        munmap(page->address, 1);
}

static struct first_page map_page(int found)
{
    CLEANUP(fd_close) int fd = fd_reopen(found);
    return (struct first_page){mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0)};
}

/* Of the page cache's page; 0 without root. */
static uint64_t frame_of(int pagemap, struct first_page page)
{
    uint64_t entry;
    off_t at = (off_t)((uintptr_t)page.address / (uintptr_t)getpagesize() * sizeof entry);
    return page.address != MAP_FAILED && pread(pagemap, &entry, sizeof entry, at) == sizeof entry
               ? entry & PAGE_FRAME_MASK
               : 0;
}

bool files_share_code(const char *a, const char *b)
{
    if (files_are_same(a, b))
        return true;
    CLEANUP(fd_close) int first = path_open(a, O_PATH);
    CLEANUP(fd_close) int second = path_open(b, O_PATH);
    struct stat left;
    struct stat right;
    if (fstat(first, &left) != 0 || fstat(second, &right) != 0 || !S_ISREG(left.st_mode) ||
        !S_ISREG(right.st_mode) || left.st_size != right.st_size)
        return false;
    CLEANUP(fd_close) int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    for (int tries = 0; tries < FRAME_TRIES; tries++) {
        CLEANUP(unmap_page) struct first_page one = map_page(first);
        CLEANUP(unmap_page) struct first_page other = map_page(second);
        uint64_t frame = frame_of(pagemap, one);
        if (frame && frame == frame_of(pagemap, other))
            return true;
    }
    return false;
}

bool code_is_untouched(pid_t thread, const struct code_mapping *mapping, int fd, uint64_t offset)
{
    if (offset < mapping->offset || offset - mapping->offset >= mapping->end - mapping->start)
        return false;
    CLEANUP(buffer_deinit) struct buffer path = {0};
    buffer_printf(&path, "/proc/%d/mem", thread);
    CLEANUP(fd_close) int memory = open(buffer_text(&path), O_RDONLY | O_CLOEXEC);
    uint32_t running;
    uint32_t stored;
    off_t address = (off_t)(mapping->start + offset - mapping->offset);
    return pread(memory, &running, sizeof running, address) == sizeof running &&
           pread(fd, &stored, sizeof stored, (off_t)offset) == sizeof stored && running == stored;
}

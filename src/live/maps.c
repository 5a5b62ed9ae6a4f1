#include "live/maps.h"

#include <inttypes.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/system.h"

/* START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH. False unless it is of code. */
static bool parse_mapping(char *line, struct code_mapping *mapping)
{
    mapping->start = strtoull(line, &line, 16);
    mapping->end = strtoull(line + (*line == '-'), &line, 16);
    if (strlen(line) < sizeof " r-xp" || line[3] != 'x')
        return false;
    mapping->offset = strtoull(line + sizeof " r-xp", &line, 16);
    mapping->device = strtoull(line, &line, 16);
    mapping->device |= strtoull(line + (*line == ':'), &line, 16) << 32;
    mapping->inode = strtoull(line, &line, 10);
    mapping->path = line + strspn(line, " ");
    return true;
}

struct code_mappings maps_parse(struct arena *arena, char *text)
{
    struct code_mappings mappings = {0};
    for (char *line; (line = strsep(&text, "\n"));) {
        struct code_mapping mapping;
        if (!parse_mapping(line, &mapping))
            continue;
        mapping.path = arena_strdup(arena, mapping.path);
        mappings.items = arena_grow(arena, mappings.items, mappings.count, sizeof mapping);
        mappings.items[mappings.count++] = mapping;
    }
    return mappings;
}

static struct code_mappings read_maps_file(struct arena *arena, const char *path)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (!file_read(path, &text))
        return (struct code_mappings){0};
    buffer_text(&text);
    return maps_parse(arena, text.data);
}

struct code_mappings maps_read(struct arena *arena, pid_t pid)
{
    return read_maps_file(arena, arena_printf(arena, "/proc/%d/maps", pid));
}

bool maps_would_show(int found, uint64_t inode)
{
    struct stat status;
    if (fstat(found, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (status.st_ino == inode || fd_file_system(found) != OVERLAYFS_SUPER_MAGIC)
        return status.st_ino == inode;
    /* The kernel puts no uprobe into a shared mapping. */
    CLEANUP(fd_close) int fd = fd_reopen(found);
    void *page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED)
        return false;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct code_mappings own = read_maps_file(&arena, "/proc/self/maps");
    munmap(page, 1);
    for (size_t i = 0; i < own.count; i++) {
        if (own.items[i].start == (uintptr_t)page)
            return own.items[i].inode == inode;
    }
    return false;
}

const char *maps_file_link(struct arena *arena, pid_t pid, const struct code_mapping *mapping)
{
    return arena_printf(arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
                        mapping->end);
}

#include "stacks/perf_map.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/system.h"

enum {
    LARGEST_FILE = 1 << 30,
    MOST_ENTRIES = 1 << 22,
    LONGEST_NAME = 1024,
    CHUNK = 1 << 20
};

/* The name stays in the file, which any user can make as large as they like. */
struct entry {
    uint64_t start;
    uint32_t size;
    uint32_t name_offset;
};

/* The last of the numbers on that line of /proc/PID/status. */
static bool last_number(const char *status, const char *title, uint32_t *number)
{
    const char *line = strstr(status, title);
    const char *last = line ? memrchr(line + 1, '\t', strcspn(line + 1, "\n")) : NULL;
    if (last)
        *number = (uint32_t)strtoul(last, NULL, 10);
    return last;
}

void perf_map_locate(struct perf_map_place *place, uint32_t pid)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    CLEANUP(buffer_deinit) struct buffer status = {0};
    if (place->folder >= 0 || !file_read(arena_printf(&arena, "/proc/%u/status", pid), &status) ||
        !last_number(buffer_text(&status), "\nUid:", &place->owner))
        return;
    place->pid = pid;
    last_number(buffer_text(&status), "\nNStgid:", &place->pid);
    CLEANUP(fd_close)
    int root = open(arena_printf(&arena, "/proc/%u/root", pid), O_PATH | O_CLOEXEC);
    /* A link must not lead out of a container. */
    struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    place->folder = root < 0 ? -1 : (int)syscall(SYS_openat2, root, "tmp", &how, sizeof how);
}

void perf_map_locate_here(struct perf_map_place *place, uint32_t pid, uid_t owner)
{
    if (place->folder < 0)
        *place =
            (struct perf_map_place){open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC), pid, owner};
}

struct perf_map *perf_map_open(const struct perf_map_place *place, struct arena *arena)
{
    CLEANUP(buffer_deinit) struct buffer name = {0};
    buffer_printf(&name, "perf-%u.map", place->pid);
    struct stat file;
    /* Opening a device would be an act in itself. */
    CLEANUP(fd_close)
    int found = place->folder < 0
                    ? -1
                    : openat(place->folder, buffer_text(&name), O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (found < 0 || fstat(found, &file) != 0 || !S_ISREG(file.st_mode) ||
        (file.st_uid != 0 && file.st_uid != place->owner))
        return NULL;
    struct perf_map map = {.path = arena_printf(arena, "/tmp/%s", buffer_text(&name)),
                           .fd = fd_reopen(found)};
    return map.fd < 0 ? NULL : arena_copy(arena, &map, sizeof map);
}

void perf_map_close(struct perf_map *map)
{
    fd_close(&map->fd);
    buffer_deinit(&map->entries);
}

/* START SIZE NAME, with both numbers in hexadecimal. */
static void add_entry(struct perf_map *map, char *line, off_t offset)
{
    char *rest;
    uint64_t start = strtoull(line, &rest, 16);
    uint64_t size = strtoull(rest, &rest, 16);
    rest += strspn(rest, " \t");
    if (!size || size > UINT32_MAX || !*rest)
        return;
    struct entry entry = {start, (uint32_t)size, (uint32_t)(offset + (rest - line))};
    buffer_add(&map->entries, &entry, sizeof entry);
    map->count++;
}

/* A line without its end is still being written. */
void perf_map_update(struct perf_map *map)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    struct stat file;
    if (map->fd < 0 || fstat(map->fd, &file) != 0)
        return;
    while (map->read < SMALLER(file.st_size, (off_t)LARGEST_FILE) && map->count < MOST_ENTRIES) {
        ssize_t size = pread(map->fd, buffer_room(&text, CHUNK), CHUNK, map->read);
        char *end = size > 0 ? memrchr(text.data, '\n', (size_t)size) : NULL;
        if (!end)
            return;
        *end = '\0';
        for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
            add_entry(map, line, map->read + (line - text.data));
        map->read += end + 1 - text.data;
    }
}

bool perf_map_find(const struct perf_map *map, size_t first, uint64_t address, uint64_t *start,
                   struct buffer *name)
{
    const struct entry *entries = (const void *)map->entries.data;
    for (size_t i = map->entries.length / sizeof *entries; i-- > first;) {
        if (address - entries[i].start >= entries[i].size)
            continue;
        char text[LONGEST_NAME + 1] = "";
        if (pread(map->fd, text, LONGEST_NAME, entries[i].name_offset) <= 0)
            return false;
        buffer_add(name, text, strcspn(text, "\r\n"));
        *start = entries[i].start;
        return true;
    }
    return false;
}

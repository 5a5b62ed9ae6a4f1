#include "stacks/perf_map.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"

enum {
    LARGEST_FILE = 1 << 30,
    MOST_ENTRIES = 1 << 22,
    LONGEST_LINE = 1024,
    CHUNK = 1 << 20
};

/* The name stays in the file, which any user can make as large as they like. */
struct entry {
    uint64_t start;
    uint32_t size;
    uint32_t line_offset;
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
    place->folder = path_open(arena_printf(&arena, "/proc/%u/root/tmp", pid), O_PATH | O_DIRECTORY);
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

/* START SIZE NAME, with both numbers in hexadecimal. Gives the name, or NULL. */
static const char *parse_line(const char *line, struct entry *entry)
{
    char *rest;
    entry->start = strtoull(line, &rest, 16);
    uint64_t size = strtoull(rest, &rest, 16);
    entry->size = (uint32_t)size;
    rest += strspn(rest, " \t");
    return size && size <= UINT32_MAX && *rest ? rest : NULL;
}

static const struct entry *entries_of(const struct perf_map *map, size_t *count)
{
    *count = map->entries.length / sizeof(struct entry);
    return (const void *)map->entries.data;
}

/* False if the file has another line there by now. */
static bool read_name(const struct perf_map *map, const struct entry *entry, struct buffer *name)
{
    char line[LONGEST_LINE + 1] = "";
    struct entry found;
    const char *text = pread(map->fd, line, LONGEST_LINE, entry->line_offset) > 0
                           ? parse_line(line, &found)
                           : NULL;
    if (!text || found.start != entry->start || found.size != entry->size)
        return false;
    buffer_add(name, text, strcspn(text, "\r\n"));
    return true;
}

static void start_over(struct perf_map *map)
{
    map->entries.length = 0;
    map->read = 0;
}

/* A line without its end is still being written. */
static void read_up_to(struct perf_map *map, off_t size)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    while (map->read < SMALLER(size, (off_t)LARGEST_FILE) &&
           map->entries.length < MOST_ENTRIES * sizeof(struct entry)) {
        ssize_t length = pread(map->fd, buffer_room(&text, CHUNK), CHUNK, map->read);
        char *end = length > 0 ? memrchr(text.data, '\n', (size_t)length) : NULL;
        if (!end)
            return;
        *end = '\0';
        for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
            struct entry entry = {.line_offset = (uint32_t)(map->read + (line - text.data))};
            if (!parse_line(line, &entry))
                continue;
            buffer_add(&map->entries, &entry, sizeof entry);
            map->count++;
        }
        map->read += end + 1 - text.data;
    }
}

void perf_map_update(struct perf_map *map)
{
    CLEANUP(buffer_deinit) struct buffer name = {0};
    struct stat file;
    size_t count;
    const struct entry *entries = entries_of(map, &count);
    if (map->fd < 0 || fstat(map->fd, &file) != 0 || file.st_size == map->read)
        return;
    if (count && !read_name(map, &entries[count - 1], &name))
        start_over(map);
    read_up_to(map, file.st_size);
}

bool perf_map_find(struct perf_map *map, size_t first, uint64_t address, uint64_t *start,
                   struct buffer *name)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        size_t count;
        const struct entry *entries = entries_of(map, &count);
        size_t left = SMALLER(count, map->count - first);
        for (; left && address - entries[count - 1].start >= entries[count - 1].size; left--)
            count--;
        if (!left)
            break;
        *start = entries[count - 1].start;
        if (read_name(map, &entries[count - 1], name))
            return true;
        start_over(map);
        perf_map_update(map);
    }
    return false;
}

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
    CHUNK = 1 << 20
};

#define ANY_OWNER ((uid_t)-1)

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

void perf_map_locate_here(struct perf_map_place *place, uint32_t pid)
{
    if (place->folder < 0)
        *place =
            (struct perf_map_place){open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC), pid, ANY_OWNER};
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
        (file.st_uid != 0 && place->owner != ANY_OWNER && file.st_uid != place->owner))
        return NULL;
    struct perf_map map = {.path = arena_printf(arena, "/tmp/%s", buffer_text(&name)),
                           .fd = fd_reopen(found)};
    return map.fd < 0 ? NULL : arena_copy(arena, &map, sizeof map);
}

/* START SIZE NAME, with both numbers in hexadecimal. */
static void add_entry(struct perf_map *map, struct arena *arena, char *line)
{
    struct symbol entry = {.address = strtoull(line, &line, 16)};
    entry.size = strtoull(line, &line, 16);
    line += strspn(line, " \t");
    if (!entry.size || !*line)
        return;
    entry.name = arena_strndup(arena, line, strcspn(line, "\r"));
    map->entries = arena_grow(arena, map->entries, map->count, sizeof entry);
    map->entries[map->count++] = entry;
}

/* A line without its end is still being written. */
static void read_more(struct perf_map *map, struct arena *arena)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    for (char *end; map->read < LARGEST_FILE; map->read += end + 1 - text.data) {
        ssize_t size = pread(map->fd, buffer_room(&text, CHUNK), CHUNK, map->read);
        end = size > 0 ? memrchr(text.data, '\n', (size_t)size) : NULL;
        if (!end)
            return;
        *end = '\0';
        for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
            add_entry(map, arena, line);
    }
}

const struct symbol *perf_map_find(struct perf_map *map, struct arena *arena, uint64_t address)
{
    read_more(map, arena);
    for (size_t i = map->count; i-- > 0;) {
        if (address - map->entries[i].address < map->entries[i].size)
            return &map->entries[i];
    }
    return NULL;
}

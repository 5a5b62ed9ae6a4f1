#include "live/maps.h"

#include <inttypes.h>
#include <stdlib.h>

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

struct code_mappings maps_read(struct arena *arena, pid_t pid)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (!file_read(arena_printf(arena, "/proc/%d/maps", pid), &text))
        return (struct code_mappings){0};
    buffer_text(&text);
    return maps_parse(arena, text.data);
}

const char *maps_file_link(struct arena *arena, pid_t pid, const struct code_mapping *mapping)
{
    return arena_printf(arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
                        mapping->end);
}

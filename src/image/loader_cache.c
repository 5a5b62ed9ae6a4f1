#include "image/loader_cache.h"

#include <limits.h>

#include "base/scan.h"
#include "base/system.h"

#define MAGIC "glibc-ld.so.cache1.1"

enum {
    HEADER_SIZE = 48,
    LARGEST_CACHE = 64 * 1024 * 1024
};

void loader_cache_read(const char *cache_path, struct arena *arena, struct strings *paths)
{
    CLEANUP(buffer_deinit) struct buffer file = {0};
    if (!file_read_regular(cache_path, LARGEST_CACHE, &file))
        return;
    /* Before glibc 2.32, a table in an older format came first. */
    struct bytes all = {(const uint8_t *)arena_strndup(arena, file.data, file.length), file.length};
    size_t start = bytes_find(all, 0, (struct bytes){(const uint8_t *)MAGIC, strlen(MAGIC)});
    struct reader reader = {{all.data + start, all.size - start}, strlen(MAGIC), false};
    uint64_t count = reader_number(&reader, 4);
    reader.position = HEADER_SIZE;
    for (uint64_t i = 0; i < count && !reader.overrun; i++) {
        reader_bytes(&reader, 8); /* its flags and its soname */
        uint64_t path = reader_number(&reader, 4);
        reader_bytes(&reader, 12); /* what it needs of the kernel and the processor */
        if (reader.overrun || path >= reader.bytes.size)
            continue;
        const char *text = (const char *)reader.bytes.data + path;
        if (strnlen(text, PATH_MAX) < PATH_MAX)
            strings_add(paths, arena, text);
    }
}

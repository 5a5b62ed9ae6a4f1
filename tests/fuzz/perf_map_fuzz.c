/* A JIT compiler's /tmp/perf-PID.map. A form feed in the input is where the file is written anew.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/system.h"
#include "stacks/perf_map.h"
#include "tests/fuzz/harness.h"

enum {
    MOST_LOOKUPS = 8,
    MOST_VERSIONS = 4
};

static void look_up(struct perf_map *map, const char *line)
{
    for (int i = 0; line && i < MOST_LOOKUPS; i++, line = strchr(line + !!*line, '\n')) {
        CLEANUP(buffer_deinit) struct buffer name = {0};
        uint64_t start;
        if (perf_map_find(map, 0, strtoull(line, NULL, 16), &start, &name))
            require(!strchr(buffer_text(&name), '\n'), "a name runs into the next line");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(input_text_free) char *text = input_text(data, size);
    CLEANUP(memory_file_close) struct memory_file file = input_file(data, size);
    CLEANUP(perf_map_close) struct perf_map map = {.path = file.path, .fd = fd_reopen(file.fd)};
    const char *version = text;
    for (int i = 0; version && i < MOST_VERSIONS; i++) {
        perf_map_update(&map);
        look_up(&map, text);
        version = strchr(version, '\f');
        if (!version)
            break;
        size_t length = strlen(++version);
        require(ftruncate(file.fd, 0) == 0 &&
                    pwrite(file.fd, version, length, 0) == (ssize_t)length,
                "cannot write the file anew");
        look_up(&map, text);
    }
    return 0;
}

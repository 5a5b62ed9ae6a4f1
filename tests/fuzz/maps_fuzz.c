/* /proc/PID/maps, whose paths the process chooses. */
#include <string.h>

#include "live/maps.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(input_text_free) char *text = input_text(data, size);
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct code_mappings mappings = maps_parse(&arena, text);
    for (size_t i = 0; i < mappings.count; i++) {
        const char *path = mappings.items[i].path;
        require(!strchr(path, '\n') && memmem(data, size, path, strlen(path)),
                "a path is not from one line");
    }
    return 0;
}

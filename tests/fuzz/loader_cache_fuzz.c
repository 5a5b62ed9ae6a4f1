/* /etc/ld.so.cache, which a container supplies. */
#include <string.h>

#include "image/loader_cache.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(memory_file_close) struct memory_file file = input_file(data, size);
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct strings paths = {0};
    loader_cache_read(file.path, &arena, &paths);
    for (size_t i = 0; i < paths.count; i++)
        require(memmem(data, size, paths.items[i], strlen(paths.items[i])),
                "a path is not from the file");
    return 0;
}

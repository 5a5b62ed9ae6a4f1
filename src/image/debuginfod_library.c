#include "image/debuginfod_library.h"

#include <errno.h>

#ifdef NO_LIBDEBUGINFOD

bool debuginfod_is_built_in(void)
{
    return false;
}

const char *debuginfod_library_problem(void)
{
    return "this xprobe was built with NO_LIBDEBUGINFOD=1";
}

int debuginfod_library_find(const struct served_file *file, struct transferred *transferred,
                            char **path)
{
    (void)file, (void)transferred, (void)path;
    return ENOSYS;
}

#else

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <stddef.h>
#include <unistd.h>

/* All that are called here are in every libdebuginfod.so.1 since elfutils 0.179. */
#define LOADED(function) ((__typeof__(&(function)))dlsym(load(), #function))

static void *load(void)
{
    return dlopen("libdebuginfod.so.1", RTLD_LAZY);
}

bool debuginfod_is_built_in(void)
{
    return true;
}

const char *debuginfod_library_problem(void)
{
    return load() && LOADED(debuginfod_get_user_data) ? NULL : dlerror();
}

static int record_progress(debuginfod_client *client, long bytes, long total)
{
    struct transferred *transferred = LOADED(debuginfod_get_user_data)(client);
    if (transferred) {
        transferred->bytes = bytes;
        transferred->total = total;
    }
    return 0;
}

static int find(debuginfod_client *client, const struct served_file *file, char **path)
{
    const unsigned char *id = (const unsigned char *)file->build_id;
    if (file->kind == SERVED_SOURCE)
        return LOADED(debuginfod_find_source)(client, id, 0, file->source, path);
    if (file->kind == SERVED_EXECUTABLE)
        return LOADED(debuginfod_find_executable)(client, id, 0, path);
    return LOADED(debuginfod_find_debuginfo)(client, id, 0, path);
}

int debuginfod_library_find(const struct served_file *file, struct transferred *transferred,
                            char **path)
{
    debuginfod_client *client = LOADED(debuginfod_begin)();
    if (!client)
        return ENOMEM;
    LOADED(debuginfod_set_user_data)(client, transferred);
    LOADED(debuginfod_set_progressfn)(client, record_progress);
    int fd = find(client, file, path);
    LOADED(debuginfod_end)(client);
    if (fd < 0)
        return -fd;
    close(fd);
    return 0;
}

#endif

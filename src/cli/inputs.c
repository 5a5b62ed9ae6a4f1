#include "cli/inputs.h"

#include <errno.h>
#include <sys/stat.h>

static struct error *check_folder(const char *option, const char *path)
{
    struct stat status;
    int problem = stat(path, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    if (!problem)
        return NULL;
    return error_hint(error_from_errno(problem, "cannot use %s %s", option, path),
                      "give %s a folder that exists", option);
}

struct error *inputs_check_folders(const struct search_paths *paths)
{
    for (size_t i = 0; i < paths->source_folders.count; i++)
        TRY(check_folder("-s", paths->source_folders.items[i]));
    for (size_t i = 0; i < paths->debug_folders.count; i++)
        TRY(check_folder("--debug-dir", paths->debug_folders.items[i]));
    return paths->symfs ? check_folder("--symfs", paths->symfs) : NULL;
}

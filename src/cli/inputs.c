#include "cli/inputs.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/probe_file.h"

enum {
    MOST_PROBES = 100000
};

static struct error *check_probe_count(const struct options *options)
{
    if (options->probe_count <= MOST_PROBES)
        return NULL;
    return error_hint(error_create(ERROR_USAGE, "too many probes: the limit is %d", MOST_PROBES),
                      "a glob or {a,b} names many functions in one probe");
}

static struct error *check_folder(const char *option, const char *path)
{
    struct stat status;
    int problem = stat(path, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    if (!problem)
        return NULL;
    return error_hint(error_from_errno(problem, "cannot use %s %s", option, path),
                      "give %s a folder that exists", option);
}

static struct error *check_folders(const struct search_paths *paths)
{
    for (size_t i = 0; i < paths->source_folders.count; i++)
        TRY(check_folder("-s", paths->source_folders.items[i]));
    for (size_t i = 0; i < paths->debug_folders.count; i++)
        TRY(check_folder("--debug-dir", paths->debug_folders.items[i]));
    return paths->symfs ? check_folder("--symfs", paths->symfs) : NULL;
}

static struct error *check_output(const char *output, const char *probe_file)
{
    struct stat written;
    struct stat read;
    if (!output || strcmp(output, "-") == 0 || stat(output, &written) != 0 ||
        !S_ISREG(written.st_mode))
        return NULL;
    if ((strcmp(probe_file, "-") == 0 ? fstat(STDIN_FILENO, &read) : stat(probe_file, &read)) !=
            0 ||
        read.st_dev != written.st_dev || read.st_ino != written.st_ino)
        return NULL;
    return error_hint(
        error_create(ERROR_FAILED, "-o %s would overwrite the file of probes", output),
        "give -o another file");
}

static struct error *expand_probe_files(struct options *options, struct arena *arena)
{
    const struct probe_option *given = options->probes;
    size_t given_count = options->probe_count;
    struct strings empty = {0};
    options->probes = NULL;
    options->probe_count = 0;
    for (size_t i = 0; i < given_count; i++) {
        if (!given[i].is_file) {
            options_add_probe(options, arena, given[i]);
            continue;
        }
        size_t earlier_count = options->probe_count;
        TRY(check_output(options->output, given[i].text));
        TRY(probe_file_read(given[i].text, given[i].target, arena, options));
        TRY(check_probe_count(options));
        if (options->probe_count == earlier_count)
            strings_add(&empty, arena,
                        arena_printf(arena, "no probe in %s", probe_file_name(given[i].text)));
    }
    if (empty.count && options->probe_count == 0)
        return error_hint(error_create(ERROR_USAGE, "%s", empty.items[0]),
                          "write one on each line, as you would give it to -p but without quotes");
    report_warnings(&empty);
    return check_probe_count(options);
}

struct error *inputs_read(struct options *options, struct arena *arena)
{
    if (options->action == ACTION_HELP || options->action == ACTION_VERSION)
        return NULL;
    TRY(check_folders(&options->paths));
    return expand_probe_files(options, arena);
}

struct error *inputs_locate(const struct probe_option *probe, struct error *error)
{
    if (!error || !probe->origin)
        return error;
    error->message = arena_printf(&error->arena, "%s: %s", probe->origin, error->message);
    if (error->kind == ERROR_USAGE && (strstr(probe->text, " #") || strstr(probe->text, "\t#")))
        error_hint(error, "a comment takes a whole line, which starts with #");
    return error;
}

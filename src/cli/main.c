#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/actions.h"
#include "cli/crash.h"
#include "cli/downloads.h"
#include "cli/inputs.h"
#include "image/debuginfod.h"

/* A closed stdout would otherwise give its number to a traced file or a BPF map. */
static void occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
            return;
    }
}

static struct error *act_with_servers(struct options *options, int *exit_status)
{
    struct download_display display = {.verbosity = options->verbosity,
                                       .progress = options->progress};
    CLEANUP(debuginfod_destroy)
    struct debuginfod *debuginfod =
        options->no_debuginfod ? NULL : debuginfod_create(download_display_listener(&display));
    options->paths.debuginfod = debuginfod;
    return action_chosen(options, exit_status);
}

int main(int argc, char **argv)
{
    occupy_standard_descriptors();
    crash_catch();
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct progress progress = {0};
    struct options options;
    int exit_status = EXIT_SUCCESS;
    struct error *error = options_parse(&options, &arena, argc, argv);
    options.progress = &progress;
    if (!error)
        error = inputs_read(&options, &arena);
    if (!error)
        error = act_with_servers(&options, &exit_status);
    return error ? report_error(error) : exit_status;
}

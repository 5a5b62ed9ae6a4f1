/* Shows what xprobe is busy with once that has taken a second: in one line that changes on a
 * terminal, and elsewhere in a line now and then. A thread does it, since one call of libdw or of
 * the kernel can take that long. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "cli/report.h"

struct progress_stage {
    const char *doing; /* such as "attaching" */
    const char *items; /* such as "sites" */
    size_t total;
    enum verbosity verbosity;
    bool needs_terminal;
};

/* A zeroed struct shows nothing until it is started. */
struct progress {
    atomic_size_t done; /* of the stage's items */
    atomic_bool is_paused;

    struct progress_stage stage;
    bool is_running;
    bool is_live;
    int stop_fd;
    pthread_t thread;
};

void progress_start(struct progress *progress, struct progress_stage stage);
/* Removes the line. Afterwards there is no thread. */
void progress_stop(struct progress *progress);

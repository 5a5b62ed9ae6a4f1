/* Shows how a download from debuginfod goes: in one line that changes on a terminal, and elsewhere
 * in a line now and then. */
#pragma once

#include "cli/progress.h"
#include "image/download.h"

struct download_display {
    enum verbosity verbosity;
    struct progress *progress; /* which gives way to a download */
    long next_line_ms;
};

/* Keeps `display`. */
struct download_listener download_display_listener(struct download_display *display);

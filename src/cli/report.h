/* Everything that xprobe says on stderr. Names from files and from the command line pass through
 * here, so all of it is escaped. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum {
    EXIT_USAGE = 2
};

enum verbosity {
    VERBOSITY_QUIET = -1,
    VERBOSITY_NORMAL,
    VERBOSITY_DETAILED
};

/* Prints and destroys `error`, and returns the exit status for it. */
int report_error(struct error *error);

/* For what makes the output less than it seems. -q does not silence these. */
PRINTF_LIKE(1) void report_warning(const char *format, ...);
void report_warnings(const struct strings *warnings);

/* Printed if `verbosity` is at least `needed`. */
PRINTF_LIKE(3)
void report_note(enum verbosity verbosity, enum verbosity needed, const char *format, ...);

/* Whether stderr is a terminal that xprobe has to itself, and on which it can redraw a line. */
bool report_has_status_line(void);
/* Replaces that line, or with NULL removes it. */
void report_status(const char *text);

/* Whether stderr's reader has stalled. */
bool report_would_block(void);

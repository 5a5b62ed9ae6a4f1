/* How the options are spelt. Turns the words of a command line into options, one at a time, and
 * explains a word that names none. options.c gives them their meaning. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* An option with a letter goes by that letter. */
enum {
    OPTION_STRAY_WORD = 1,
    OPTION_BUFFER_SIZE = 256,
    OPTION_ATTACH,
    OPTION_CGROUP,
    OPTION_CHECK,
    OPTION_COLOR,
    OPTION_COMM,
    OPTION_CONTAINER,
    OPTION_CUMULATIVE,
    OPTION_DEBUG_DIR,
    OPTION_DEMANGLE,
    OPTION_EXTERNS,
    OPTION_FILTER,
    OPTION_FOLLOW_FORKS,
    OPTION_FOR,
    OPTION_FORMAT,
    OPTION_KALLSYMS,
    OPTION_KERNEL,
    OPTION_MAX_KEYS,
    OPTION_MAX_PROBES,
    OPTION_MAX_STRING,
    OPTION_NO_DEBUGINFOD,
    OPTION_NO_DEMANGLE,
    OPTION_NO_INLINES,
    OPTION_NO_MOVE,
    OPTION_PID,
    OPTION_PROBES,
    OPTION_RANGE,
    OPTION_SYMFS,
    OPTION_TARGET_NS,
    OPTION_TOP,
    OPTION_VERSION,
};

struct option_words {
    int count;
    char **words;
    int next; /* starts at 1 */
    bool started;
};

/* Reads the option at `words->next`. `*value` is NULL if it has none. */
MUST_CHECK struct error *option_words_read(struct option_words *words, struct arena *arena,
                                           int *option, const char **value);

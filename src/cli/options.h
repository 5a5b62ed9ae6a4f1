/* The command line, parsed and checked. Nothing here opens a file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "cli/filter.h"
#include "cli/report.h"
#include "cli/scope_options.h"
#include "image/search_paths.h"
#include "output/format.h"
#include "run/ways.h"

enum action {
    ACTION_TRACE,
    ACTION_DRY_RUN,
    ACTION_LINES,
    ACTION_VARIABLES,
    ACTION_FUNCTIONS,
    ACTION_DEFINITIONS,
    ACTION_ADD_EVENTS,
    ACTION_DELETE_EVENTS,
    ACTION_LIST_EVENTS,
    ACTION_CHECK,
    ACTION_HELP,
    ACTION_VERSION
};

enum target_kind {
    TARGET_DEFAULT, /* the scope's own executable if it has the function, else the kernel */
    TARGET_PROGRAM,
    TARGET_KERNEL,
    TARGET_MODULE,
};

struct target_option {
    enum target_kind kind;
    const char *program; /* or the module */
};

/* The operand of -p, -D, -a, -V or -L. -F has one without a text, for its target. */
struct probe_option {
    const char *text;
    struct target_option target;
    bool is_file;       /* `text` names a file of probes, until inputs_read replaces it with them */
    bool is_everywhere; /* -P */
    const char *origin; /* FILE:LINE; NULL on the command line */
};

struct options {
    enum action action;
    enum verbosity verbosity;
    struct progress *progress;
    struct probe_option *probes;
    size_t probe_count;
    const char *vmlinux;
    const char *kallsyms;
    struct search_paths paths;
    enum attach_way attach;
    bool no_inlines;
    bool no_move;
    bool no_demangle;
    bool no_debuginfod;
    uint64_t max_probes;
    char **command; /* NULL if there is none */
    struct scope_options scope;

    const struct filter *filter; /* NULL unless one was given */
    bool externs;
    bool ranges;
    struct strings deletions; /* the operands of -d, which `filter` joins */
    bool force;
    bool dry_run;

    const struct format *format;
    const char *output;
    enum color_choice color;
    uint64_t count;       /* 0 for no limit */
    uint64_t duration_ns; /* likewise */
    uint64_t interval_ns; /* 0 prints the aggregates only at the end */
    bool cumulative;
    uint64_t top;      /* 0 for all */
    uint64_t max_keys; /* 0 leaves it to the size of a key */
    uint64_t max_string;
    uint64_t buffer_size; /* 0 leaves it to the probes */
};

MUST_CHECK struct error *options_parse(struct options *options, struct arena *arena, int argc,
                                       char **argv);

/* Whether only some processes count. */
bool options_have_scope(const struct options *options);

void options_add_probe(struct options *options, struct arena *arena, struct probe_option probe);

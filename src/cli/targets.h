/* Opens the files that probes are looked up in, each of them once, and only when needed. */
#pragma once

#include "cli/report.h"
#include "image/image.h"
#include "live/view.h"
#include "plan/plan.h"
#include "run/features.h"

struct target {
    struct image *image;
    struct object object;
    struct running_file running; /* zeroed unless a view has found it */
    bool is_warned_about;        /* the image's warnings have been passed on */
    bool is_named_by_path;       /* of a module */
    uint64_t module_instance;    /* the loaded module that it describes, or 0 */
    struct target *next;
};

/* The copies of one program or library. Only running processes can have more than one. */
struct target_list {
    struct target **items;
    size_t count;
};

struct targets {
    struct arena arena;
    const struct search_paths *paths;
    const char *vmlinux;  /* from -k */
    const char *kallsyms; /* from --kallsyms */
    const char *command;  /* the path of the COMMAND, or of the view's first executable, or NULL */
    const struct view *view;         /* NULL if files are looked up as xprobe sees them */
    const struct features *features; /* NULL unless the probes will be attached */
    struct target *opened;
    struct target *kernel;
    struct kernel_sources *kernel_sources; /* what cli/kernel_target.c has read */
    struct module_catalog *catalog;        /* NULL until it is needed */
    struct module_survey *survey;          /* likewise */
    enum verbosity verbosity;
};

void targets_deinit(struct targets *targets);
/* Ahead of that. No plan that was resolved in them may be read afterwards. */
void targets_close_files(struct targets *targets);

MUST_CHECK struct error *targets_open(struct targets *targets, const char *path,
                                      enum object_kind kind, struct target **result);
/* Takes `image`, even if it fails. */
MUST_CHECK struct error *targets_add(struct targets *targets, struct image *image,
                                     enum object_kind kind, struct target **result);

void targets_take_view(struct targets *targets, const struct view *view);
/* The search paths for a file under `root`, which may be "". */
const struct search_paths *targets_paths_in(struct targets *targets, const char *root);

/* `name` is a path, a program on PATH, or a library's short name. NULL stands for
 * `targets->command`, which must be set. */
MUST_CHECK struct error *targets_copies(struct targets *targets, const char *name,
                                        struct target_list *copies);
/* The same, for the first copy only. */
MUST_CHECK struct error *targets_program(struct targets *targets, const char *name,
                                         struct target **target);
/* Paths that open the libraries of `program`, and what -x should be given for each. */
void targets_libraries(struct targets *targets, const struct target *program, struct strings *paths,
                       struct strings *names);
MUST_CHECK struct error *targets_kernel(struct targets *targets, struct target **target);

/* Whether `path` is one of the opened files, under any name. */
bool targets_include(const struct targets *targets, const char *path);

/* Opens the files that probes are looked up in, each of them once, and only when needed. */
#pragma once

#include "image/image.h"
#include "plan/plan.h"
#include "run/features.h"

struct target {
    struct image *image;
    struct object object;
    bool is_warned_about;     /* the image's warnings have been passed on */
    bool is_named_by_path;    /* of a module */
    uint64_t module_instance; /* the loaded module that it describes, or 0 */
    struct target *next;
};

struct targets {
    struct arena arena;
    const struct search_paths *paths;
    const char *vmlinux;             /* from -k */
    const char *kallsyms;            /* from --kallsyms */
    const char *command;             /* the path of the COMMAND, or NULL */
    const struct features *features; /* NULL unless the probes will be attached */
    struct target *opened;
    struct target *kernel;
    struct kernel_sources *kernel_sources; /* what cli/kernel_target.c has read */
    struct module_catalog *catalog;        /* NULL until it is needed */
    struct module_survey *survey;          /* likewise */
};

void targets_deinit(struct targets *targets);

MUST_CHECK struct error *targets_open(struct targets *targets, const char *path,
                                      enum object_kind kind, struct target **result);
/* `name` is a path, a program on PATH, or a library's short name. */
MUST_CHECK struct error *targets_program(struct targets *targets, const char *name,
                                         struct target **target);
/* The file that `targets->command` names, which must not be NULL. */
MUST_CHECK struct error *targets_command(struct targets *targets, struct target **target);
MUST_CHECK struct error *targets_kernel(struct targets *targets, struct target **target);

/* Whether `path` is one of the opened files, under any name. */
bool targets_include(const struct targets *targets, const char *path);

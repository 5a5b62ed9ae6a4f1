/* Finds programs and libraries as some running processes see them: in their root, and in the very
 * copies that they have mapped, which may have been deleted or replaced since. */
#pragma once

#include "live/maps.h"
#include "live/process.h"

struct view {
    struct arena *arena;
    const char *title; /* "process 12 (nginx)" */
    struct pids processes;
    struct pids leaders; /* those whose executables a probe without a target is looked up in */
    pid_t guide;         /* whose root and environment find what is not mapped; 0 for xprobe's */
    bool has_newcomers;  /* processes that start later count too */
};

struct running_file {
    const char *root;      /* "" or /proc/PID/root */
    const char *path;      /* where it is or was, with the root in front */
    const char *opened_by; /* `path`, unless that is another file by now */
    pid_t thread;          /* that has it mapped; 0 if none has */
    struct code_mapping mapping;
};

struct running_files {
    struct running_file *items;
    size_t count;
};

void running_files_add(struct running_files *files, struct arena *arena, struct running_file file);
/* Unless there is no such file. */
void running_files_add_unmapped(struct running_files *files, struct arena *arena, const char *root,
                                const char *path);

/* From a path as /proc shows it to one with `root` in front. */
NEVER_NULL const char *view_path_in_root(struct arena *arena, const char *root, const char *seen);
/* What starts from now on runs the file that has taken the old one's place. */
void view_add_replacements(const struct view *view, struct running_files *files);

/* "" or /proc/PID/root. */
NEVER_NULL const char *view_root(const struct view *view);
/* Every file with code that the processes have mapped. */
struct running_files view_mapped_files(const struct view *view);
struct running_files view_executables(const struct view *view);
/* Each copy of what -x names. */
MUST_CHECK struct error *view_find(const struct view *view, const char *name,
                                   struct running_files *files);

static inline bool running_file_is_gone(const struct running_file *file)
{
    return file->opened_by != file->path;
}

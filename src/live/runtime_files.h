/* What container runtimes and engines keep on disk. No daemon is asked. */
#pragma once

#include "live/process.h"

/* A container that runc or crun has started, and whose first process still runs. */
struct runtime_state {
    const char *id;
    pid_t first_process;
    const char *bundle; /* the folder with its config.json, or NULL */
};

struct runtime_states {
    struct runtime_state *items;
    size_t count;
};

/* `root` is "", or the /proc/PID/root under which the runtimes keep their files. */
void runtime_states_read(struct arena *arena, const char *root, struct runtime_states *states);

/* Adds what Docker, Podman, nerdctl or Kubernetes calls it. `bundle` may be NULL. */
void runtime_names_read(struct arena *arena, const char *root, const char *id, const char *bundle,
                        struct strings *names);

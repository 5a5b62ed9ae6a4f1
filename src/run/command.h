/* The COMMAND that a trace starts. It is started once the probes are attached, so it never has
 * to be stopped, and it inherits nothing that xprobe changed for its own sake. */
#pragma once

#include <linux/types.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "base/error.h"

/* What xprobe changes for itself, as it was. */
struct command_heritage {
    sigset_t signal_mask;
    struct rlimit open_files;
    struct rlimit locked_memory;
};

struct command_setup {
    const char *path;
    char *const *arguments;
    bool stdout_to_stderr;
    struct command_heritage heritage;
    volatile __s64 *shared_pid; /* the new process puts its pid there before it runs the command */
};

struct command {
    pid_t pid; /* 0 if it was never started */
    int pidfd; /* readable once it has exited */
};

/* Finds `name` as a shell would. */
MUST_CHECK struct error *command_find(struct arena *arena, const char *name, const char **path);

MUST_CHECK struct error *command_start(struct command *command, const struct command_setup *setup);
void command_deinit(struct command *command);

/* False if it is still running after `timeout_ms`. `wait_status` is as from waitpid. */
bool command_wait(struct command *command, int timeout_ms, int *wait_status);

/* A running process, as /proc shows it. Pids are those of xprobe's PID namespace. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

struct pids {
    pid_t *items;
    size_t count;
};

void pids_add(struct pids *pids, struct arena *arena, pid_t pid);
bool pids_have(struct pids pids, pid_t pid);

struct process_facts {
    char state;
    pid_t parent;
    uint64_t started; /* in clock ticks since the boot */
};

/* False if there is no such process. */
bool process_facts_read(pid_t pid, struct process_facts *facts);

/* Gives a pidfd, or explains why `pid` is no running process. */
MUST_CHECK struct error *process_hold(pid_t pid, int *pidfd);
bool process_has_exited(int pidfd);

/* A thread that has not ended: `pid` itself, unless its main thread has left the others behind.
 * /proc shows a process's files only through such a thread. 0 if there is none, as for a thread of
 * the kernel. */
pid_t process_live_thread(pid_t pid);

/* "process 12 (nginx)" */
NEVER_NULL const char *process_title(struct arena *arena, pid_t pid);
/* "/proc/PID/root", or "" if it sees the same files as xprobe. */
NEVER_NULL const char *process_root(struct arena *arena, pid_t pid);
/* As it was at the start, unless the process has written over it. NULL if it is not set. */
const char *process_variable(struct arena *arena, pid_t pid, const char *name);
/* `kind` is as in /proc/PID/ns. */
bool processes_share_namespace(pid_t a, pid_t b, const char *kind);
/* Whether it is process 1 of a PID namespace below xprobe's. */
bool process_leads_namespace(pid_t pid);

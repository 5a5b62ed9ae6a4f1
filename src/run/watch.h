/* Waits for whatever ends a trace: a signal, the time limit, the COMMAND's exit, or the reader
 * of the output going away. Signals arrive through a descriptor, so there are no handlers. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct watch {
    int signal_fd;
    int timer_fd;
    int news_fd;
    int endings_fd; /* readable once the trace should end, or there is news */
    int wakeups_fd; /* that, or the ring reaching its mark */
};

struct received_signal {
    int number;         /* 0 if none is pending */
    bool from_terminal; /* then the COMMAND got it too */
};

/* For a watch that watch_init has not seen yet. */
#define WATCH_CLOSED                                                                               \
    {                                                                                              \
        .signal_fd = -1, .timer_fd = -1, .news_fd = -1, .endings_fd = -1, .wakeups_fd = -1         \
    }

/* The signals stay blocked for the rest of the process, so that one cannot cut the output short. */
MUST_CHECK struct error *watch_init(struct watch *watch, int ring_fd);
void watch_deinit(struct watch *watch);

void watch_set_time_limit(struct watch *watch, int64_t duration_ns);
void watch_add_command(struct watch *watch, int pidfd);
/* When it is readable, the wait ends and the trace does not. */
void watch_add_news(struct watch *watch, int fd);
void watch_add_output(struct watch *watch, int fd);

/* Returns true if the trace should end. */
bool watch_wait(struct watch *watch, int timeout_ms);
/* Until the COMMAND exits, a signal comes or the time is up, whatever the reader does. */
void watch_await_command(struct watch *watch, int pidfd);
struct received_signal watch_take_signal(struct watch *watch);

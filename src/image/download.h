/* Gets one file from one debuginfod server, in a child process. A process can be stopped at any
 * moment, even in a name lookup, and curl's threads and sockets end with it. */
#pragma once

#include "base/endings.h"
#include "image/debuginfod_cache.h"

struct download_progress {
    const char *what; /* "the debuginfo of ./app" */
    const char *server;
    long bytes;     /* 0 until the server sends the file */
    long total;     /* 0 if it is not known */
    long waited_ms; /* since the request */
    bool is_last;
    bool is_complete;
};

struct download_listener {
    void *context;
    /* Several times a second, and once at the end. */
    void (*progress)(void *context, const struct download_progress *progress);
    void (*warn)(const char *text);
};

struct download {
    struct served_file file;
    const char *urls; /* for the library */
    const char *cache;
    const struct staging *staging;
    long patience_seconds; /* for each 100 kB; no limit unless it is positive */
    const struct endings *endings;
    const struct download_listener *listener;
    struct download_progress progress;
    char library_problem[256];
};

/* Returns 0 once `staging->file` is there, or else an errno. Among them: ENOENT if the server did
 * not send the file, EPIPE if it broke off, ETIMEDOUT if it stalled, ECANCELED if one of `endings`
 * has arrived, and ELIBACC if `library_problem` says why. No other thread may be running. */
int download_run(struct download *download);

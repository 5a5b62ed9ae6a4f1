#include "run/detach.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"

enum {
    MOST_THREADS = 64,
    MOST_CLOSED_IN_FOREGROUND = 16,
    PATIENCE_MS = 1000,
};

struct closing {
    const int *links;
    size_t count;
    atomic_size_t next;
};

static void *close_some(void *argument)
{
    struct closing *closing = argument;
    for (size_t i; (i = atomic_fetch_add(&closing->next, 1)) < closing->count;)
        close(closing->links[i]);
    return NULL;
}

/* Closing waits for RCU grace periods, and closes that run at once share some of them. */
static void close_in_parallel(const int *links, size_t count)
{
    struct closing closing = {.links = links, .count = count};
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < SMALLER(count, (size_t)MOST_THREADS) &&
           pthread_create(&threads[started], NULL, close_some, &closing) == 0)
        started++;
    close_some(&closing);
    while (started)
        pthread_join(threads[--started], NULL);
}

/* Only the last close of a link is slow, so the child waits until the parent has let go. */
_Noreturn static void close_after_parent(const int *links, size_t count, int parent)
{
    /* A pipeline would wait for whoever holds these. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    poll(&(struct pollfd){.fd = parent, .events = POLLIN}, 1, -1);
    close_in_parallel(links, count);
    _exit(0);
}

pid_t detach_promptly(const int *links, size_t count)
{
    int ends[2] = {-1, -1};
    /* Attaching may have used up the descriptors. Each link that is closed frees one. */
    while (count > MOST_CLOSED_IN_FOREGROUND && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 &&
           errno == EMFILE)
        close(links[--count]);
    bool in_background = ends[0] >= 0;
    CLEANUP(fd_close) int to_child = ends[0];
    pid_t child = in_background ? fork() : -1;
    if (child == 0) {
        fd_close(&to_child);
        close_after_parent(links, count, ends[1]);
    }
    fd_close(&ends[1]);
    close_in_parallel(links, count);
    if (child < 0)
        return 0;

    shutdown(to_child, SHUT_WR);
    if (poll(&(struct pollfd){.fd = to_child, .events = POLLIN}, 1, PATIENCE_MS) <= 0)
        return child;
    waitpid(child, NULL, 0);
    return 0;
}

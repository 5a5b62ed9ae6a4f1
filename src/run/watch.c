#include "run/watch.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/system.h"

static bool add(int epoll_fd, int fd, uint32_t events)
{
    struct epoll_event event = {.events = events, .data.fd = fd};
    return epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

static int open_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    /* A blocked signal is delivered even if it is ignored, which would defeat nohup. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    int fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);

    /* These two become errors from write. */
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return fd;
}

struct error *watch_init(struct watch *watch, int ring_fd)
{
    watch->signal_fd = open_signals();
    watch->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    watch->endings_fd = epoll_create1(EPOLL_CLOEXEC);
    watch->wakeups_fd = epoll_create1(EPOLL_CLOEXEC);
    /* The ring polls as readable from its first byte. Edge triggering waits for a real wake-up. */
    if (watch->signal_fd < 0 || watch->timer_fd < 0 || watch->endings_fd < 0 ||
        watch->wakeups_fd < 0 || !add(watch->endings_fd, watch->signal_fd, EPOLLIN) ||
        !add(watch->endings_fd, watch->timer_fd, EPOLLIN) ||
        !add(watch->wakeups_fd, watch->endings_fd, EPOLLIN) ||
        !add(watch->wakeups_fd, ring_fd, EPOLLIN | EPOLLET))
        return error_from_errno(errno, "cannot wait for events");
    return NULL;
}

void watch_deinit(struct watch *watch)
{
    fd_close(&watch->wakeups_fd);
    fd_close(&watch->endings_fd);
    fd_close(&watch->timer_fd);
    fd_close(&watch->signal_fd);
}

void watch_set_time_limit(struct watch *watch, int64_t duration_ns)
{
    struct itimerspec limit = {.it_value = {.tv_sec = duration_ns / NS_PER_SECOND,
                                            .tv_nsec = duration_ns % NS_PER_SECOND}};
    timerfd_settime(watch->timer_fd, 0, &limit, NULL);
}

void watch_add_command(struct watch *watch, int pidfd)
{
    add(watch->endings_fd, pidfd, EPOLLIN);
}

void watch_add_news(struct watch *watch, int fd)
{
    watch->news_fd = fd;
    add(watch->endings_fd, fd, EPOLLIN);
}

void watch_add_output(struct watch *watch, int fd)
{
    /* Errors and hang-ups are always reported. A regular file has neither, and is refused. */
    add(watch->endings_fd, fd, 0);
}

static bool is_ending(const struct watch *watch)
{
    struct epoll_event events[2];
    int count = epoll_wait(watch->endings_fd, events, ARRAY_LENGTH(events), 0);
    return count > 1 || (count == 1 && events[0].data.fd != watch->news_fd);
}

bool watch_wait(struct watch *watch, int timeout_ms)
{
    struct epoll_event events[2];
    int count = epoll_wait(watch->wakeups_fd, events, ARRAY_LENGTH(events), timeout_ms);
    for (int i = 0; i < count; i++) {
        if (events[i].data.fd == watch->endings_fd)
            return is_ending(watch);
    }
    return false;
}

void watch_await_command(struct watch *watch, int pidfd)
{
    struct pollfd endings[] = {{.fd = pidfd, .events = POLLIN},
                               {.fd = watch->signal_fd, .events = POLLIN},
                               {.fd = watch->timer_fd, .events = POLLIN}};
    while (poll(endings, ARRAY_LENGTH(endings), -1) < 0 && errno == EINTR)
        continue;
}

struct received_signal watch_take_signal(struct watch *watch)
{
    struct signalfd_siginfo signal;
    if (read(watch->signal_fd, &signal, sizeof signal) != sizeof signal)
        return (struct received_signal){0};
    return (struct received_signal){(int)signal.ssi_signo, signal.ssi_code == SI_KERNEL};
}

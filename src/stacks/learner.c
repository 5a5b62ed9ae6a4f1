#include "stacks/learner.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/system.h"

enum {
    HIGHEST_PRIORITY = -20,
    IDLE_POLL_MS = 200,
    STRAGGLER_POLLS = 1000,
    STRAGGLER_POLL_US = 1000,
    /* The lock is let go of this often, so that a flood cannot keep the output waiting. */
    MESSAGES_AT_ONCE = 256,
};

/* A message whose pages are still to come. Those of other CPUs can come between. */
struct unfinished {
    struct stack_message message;
    struct unfinished *next;
    size_t arrived;
    struct page_message pages[];
};

struct learner {
    struct learner_options options;
    pthread_t thread;
    bool has_thread;
    int epoll_fd;
    int stop_fd;
    atomic_bool is_stopping;
    atomic_uint_fast64_t user_numbers;

    pthread_mutex_t lock; /* for all the rest */
    struct ring_buffer *messages;
    size_t taken;
    struct side_band band;
    uint64_t reported_until_ns;
    struct locator locator;
    struct unfinished *unfinished;
    struct arena arena;
    struct table by_number;
    struct table by_contents;
    const struct located_stack **fresh; /* since learner_take_fresh */
    size_t fresh_count;
};

static void take_reports(struct learner *learner)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct report *reports;
    learner->reported_until_ns = (uint64_t)clock_ns(CLOCK_MONOTONIC);
    size_t count = side_band_take(&learner->band, learner->reported_until_ns, &arena, &reports);
    for (size_t i = 0; i < count; i++)
        processes_apply(&learner->locator.processes, &reports[i]);
}

static void learn(struct learner *learner, const struct stack_message *message,
                  const struct page_message *pages)
{
    if (message->time_ns >= learner->reported_until_ns)
        take_reports(learner);
    struct located_stack stack;
    locator_locate(&learner->locator, message, pages, &stack);
    size_t size = located_stack_size(&stack);
    void **known = table_at(&learner->by_contents, &learner->arena, &stack, size);
    if (!*known) {
        *known = arena_copy(&learner->arena, &stack, size);
        learner->fresh = arena_grow(&learner->arena, learner->fresh, learner->fresh_count,
                                    sizeof(struct located_stack *));
        learner->fresh[learner->fresh_count++] = *known;
    }
    *table_at(&learner->by_number, &learner->arena, &message->number, sizeof message->number) =
        *known;
    learner->user_numbers += message->kind != MESSAGE_KERNEL_STACK;
}

static void take_page(struct learner *learner, const struct page_message *page)
{
    struct unfinished **link = &learner->unfinished;
    while (*link && (*link)->message.number != page->number)
        link = &(*link)->next;
    struct unfinished *owner = *link;
    if (!owner)
        return;
    owner->pages[owner->arrived++] = *page;
    if (owner->arrived < owner->message.page_count)
        return;
    *link = owner->next;
    learn(learner, &owner->message, owner->pages);
    free(owner);
}

static int take_message(void *context, void *bytes, size_t size)
{
    struct learner *learner = context;
    const struct stack_message *message = bytes;
    if (size == sizeof(struct page_message)) {
        take_page(learner, bytes);
    } else if (!message->page_count) {
        learn(learner, message, NULL);
    } else {
        struct unfinished *waiting = memory_resize(
            NULL, sizeof *waiting + message->page_count * sizeof(struct page_message));
        *waiting = (struct unfinished){.message = *message, .next = learner->unfinished};
        learner->unfinished = waiting;
    }
    return ++learner->taken % MESSAGES_AT_ONCE ? 0 : -EINTR;
}

static void *keep_learning(void *context)
{
    struct learner *learner = context;
    setpriority(PRIO_PROCESS, (id_t)gettid(), HIGHEST_PRIORITY);
    signal_stack_provide();
    for (struct epoll_event event; !learner->is_stopping;) {
        epoll_wait(learner->epoll_fd, &event, 1, IDLE_POLL_MS);
        pthread_mutex_lock(&learner->lock);
        ring_buffer__consume(learner->messages);
        take_reports(learner);
        processes_sweep(&learner->locator.processes, learner->reported_until_ns);
        pthread_mutex_unlock(&learner->lock);
    }
    return NULL;
}

static void forget_space(void *context, uint32_t host_pid)
{
    const struct learner *learner = context;
    if (host_pid)
        bpf_map_delete_elem(learner->options.spaces_fd, &host_pid);
}

static struct error *start_thread(struct learner *learner)
{
    int failure = parallel_start_thread(&learner->thread, keep_learning, learner);
    learner->has_thread = !failure;
    return failure ? error_from_errno(failure, "cannot start a thread to follow the stacks") : NULL;
}

struct error *learner_create(const struct learner_options *options, struct learner **created)
{
    struct learner *learner = *created = memory_zeroed(sizeof *learner);
    *learner = (struct learner){
        .options = *options,
        .epoll_fd = epoll_create1(EPOLL_CLOEXEC),
        .stop_fd = eventfd(0, EFD_CLOEXEC),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .messages = ring_buffer__new(options->messages_fd, take_message, learner, NULL),
        .locator = {.arch = options->arch,
                    .rules_fd = options->rules_fd,
                    .processes = {.on_remap = forget_space, .context = learner}},
    };
    struct epoll_event readable = {.events = EPOLLIN};
    if (!learner->messages ||
        epoll_ctl(learner->epoll_fd, EPOLL_CTL_ADD, learner->stop_fd, &readable) ||
        epoll_ctl(learner->epoll_fd, EPOLL_CTL_ADD, options->messages_fd, &readable))
        return error_from_errno(errno, "cannot wait for stacks");
    if (options->follows_processes)
        TRY(side_band_init(&learner->band, options->follows_all, learner->epoll_fd));
    if (options->follows_processes && options->follows_all)
        processes_inspect_all(&learner->locator.processes);
    return start_thread(learner);
}

void learner_destroy(struct learner *learner)
{
    if (!learner)
        return;
    if (learner->has_thread) {
        learner->is_stopping = true;
        eventfd_write(learner->stop_fd, 1);
        pthread_join(learner->thread, NULL);
    }
    for (struct unfinished *waiting; (waiting = learner->unfinished); free(waiting))
        learner->unfinished = waiting->next;
    ring_buffer__free(learner->messages);
    side_band_deinit(&learner->band);
    locator_deinit(&learner->locator);
    fd_close(&learner->stop_fd);
    fd_close(&learner->epoll_fd);
    arena_deinit(&learner->arena);
    free(learner);
}

/* Its message was sent before the number was used, but may wait behind one that is being written.
 */
const struct located_stack *learner_find(struct learner *learner, uint64_t number)
{
    for (int polls = 0; polls < STRAGGLER_POLLS;) {
        pthread_mutex_lock(&learner->lock);
        const struct located_stack *stack = table_get(&learner->by_number, &number, sizeof number);
        bool is_stuck = !stack && ring_buffer__consume(learner->messages) == 0;
        pthread_mutex_unlock(&learner->lock);
        if (stack)
            return stack;
        if (is_stuck && polls++)
            usleep(STRAGGLER_POLL_US);
    }
    return NULL;
}

uint64_t learner_user_numbers(struct learner *learner)
{
    return learner->user_numbers;
}

const struct located_stack *const *learner_take_fresh(struct learner *learner, size_t *count)
{
    pthread_mutex_lock(&learner->lock);
    const struct located_stack *const *fresh = learner->fresh;
    *count = learner->fresh_count;
    learner->fresh = NULL;
    learner->fresh_count = 0;
    pthread_mutex_unlock(&learner->lock);
    return fresh;
}

void learner_release(struct learner *learner, uint64_t time_ns)
{
    pthread_mutex_lock(&learner->lock);
    locator_release(&learner->locator, time_ns);
    pthread_mutex_unlock(&learner->lock);
}

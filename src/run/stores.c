#include "run/stores.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "base/system.h"
#include "bpf/digest.h"
#include "bpf/gather.h"
#include "emit/link.h"
#include "run/bpf_calls.h"

enum {
    USUAL_BYTES = 16 << 20,
    USUAL_MOST_KEYS = 65536,
    USUAL_FEWEST_KEYS = 1024,
    MOST_BYTES = 1 << 30,
    /* A user stack or symbol has a key for each process, and one for each hit until xprobe has left
     * its rules. */
    SPARE_STACK_KEYS = 8192,
    ENTRY_OVERHEAD = 80, /* the kernel's, for each key */
};

static struct error *explain(const struct store *store, int number)
{
    struct error *error =
        error_from_errno(number, "cannot make the BPF maps for %s", store->probe->event);
    if (number == EMFILE)
        return error;
    return error_hint(error, "ask for less with --max-keys, or use fewer actions%s",
                      number == EPERM ? ", or raise the limit on locked memory (ulimit -l)" : "");
}

static struct error *choose_max_keys(struct store *store, uint64_t asked)
{
    uint64_t size = store_group_size(store->probe->aggregate) + ENTRY_OVERHEAD;
    uint64_t usual = LARGER(USUAL_BYTES / size, (uint64_t)USUAL_FEWEST_KEYS);
    store->max_keys = asked ? asked : SMALLER(usual, (uint64_t)USUAL_MOST_KEYS);
    if (store->max_keys <= MOST_BYTES / size)
        return NULL;
    return error_hint(error_create(ERROR_FAILED,
                                   "%" PRIu64 " keys of %s would take %" PRIu64
                                   " MB of the kernel's memory, and the limit is %d",
                                   asked, store->probe->event, asked * size >> 20,
                                   MOST_BYTES >> 20),
                      "use --max-keys %" PRIu64 " or less", MOST_BYTES / size);
}

static struct error *make_array(const struct store *store, size_t value_size, size_t count, int *fd,
                                struct mapped_array *array)
{
    *fd = bpf_make_map(BPF_MAP_TYPE_ARRAY, sizeof(uint32_t), value_size, count, BPF_F_MMAPABLE);
    if (*fd < 0)
        return explain(store, -*fd);
    void *words = mmap(NULL, value_size * count, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
    if (words == MAP_FAILED)
        return explain(store, errno);
    *array = (struct mapped_array){words, value_size * count};
    return NULL;
}

/* In words, and whole cache lines, so that no two CPUs share one. */
static size_t cpu_stride(const struct aggregate *aggregate)
{
    size_t count = aggregate->largest_key ? 1 : aggregate->counter_count;
    return ROUND_UP(count, CACHE_LINE_SIZE / sizeof(uint64_t));
}

static struct error *make_generation(struct store *store, const struct routines *routines,
                                     unsigned generation)
{
    int groups = bpf_make_map(BPF_MAP_TYPE_HASH, sizeof(struct digest),
                              store_group_size(store->probe->aggregate),
                              store->max_keys + (store->has_user_code ? SPARE_STACK_KEYS : 0), 0);
    store->maps.by_key[generation] = groups;
    if (groups < 0)
        return explain(store, -groups);
    CLEANUP(assembler_deinit) struct assembler program = {0};
    size_t counter_bytes = store->probe->aggregate->counter_count * sizeof(uint64_t);
    emit_group_taker(&program, groups, store->window_fd, store->maps.keys_last ? counter_bytes : 0);
    TRY(link_append(routines, &program));
    int taker = bpf_load_probe(
        &program, (struct program_flavour){.type = BPF_PROG_TYPE_RAW_TRACEPOINT}, NULL);
    store->takers[generation] = taker;
    return taker < 0 ? explain(store, -taker) : NULL;
}

struct error *store_init(struct store *store, const struct probe *probe,
                         const struct routines *routines, struct store_options options)
{
    const struct aggregate *aggregate = probe->aggregate;
    *store = (struct store){.probe = probe,
                            .maps = {.by_cpu = -1, .by_key = {-1, -1}},
                            .takers = {-1, -1},
                            .window_fd = -1};
    TRY(make_array(store, cpu_stride(aggregate) * sizeof(uint64_t), 2 * possible_cpus(),
                   &store->maps.by_cpu, &store->by_cpu));
    if (!aggregate->largest_key)
        return NULL;
    for (size_t i = 0; i < probe->sites->value_count; i++) {
        enum value_style style = probe->sites->values[i].style;
        store->has_user_code |= style == STYLE_USER_STACK || style == STYLE_SYMBOL;
    }
    store->maps.keys_last = options.is_cumulative && options.will_turn && !store->has_user_code;
    TRY(choose_max_keys(store, options.max_keys));
    TRY(make_array(store, store_group_size(aggregate), 1, &store->window_fd, &store->window));
    TRY(make_generation(store, routines, 0));
    if (options.will_turn)
        return make_generation(store, routines, 1);
    store->maps.by_key[1] = store->maps.by_key[0];
    return NULL;
}

static void unmap(struct mapped_array array)
{
    if (array.words)
        munmap(array.words, array.size);
}

void store_deinit(struct store *store)
{
    unmap(store->by_cpu);
    unmap(store->window);
    if (store->maps.by_key[1] != store->maps.by_key[0])
        fd_close(&store->maps.by_key[1]);
    fd_close(&store->maps.by_key[0]);
    fd_close(&store->maps.by_cpu);
    fd_close(&store->takers[0]);
    fd_close(&store->takers[1]);
    fd_close(&store->window_fd);
}

/* They are listed first: after a deletion, the kernel would search from the start again. */
static bool list_digests(int groups, struct buffer *digests)
{
    struct digest digest;
    for (const struct digest *previous = NULL; bpf_map_get_next_key(groups, previous, &digest) == 0;
         previous = &digest)
        buffer_add(digests, &digest, sizeof digest);
    return errno == ENOENT;
}

static bool has_counts(const struct aggregate *aggregate, const uint64_t *counters)
{
    for (size_t i = 0; i < aggregate->counter_count; i++) {
        if (counters[i])
            return true;
    }
    return false;
}

static struct error *explain_unread(const struct store *store, int number)
{
    return error_from_errno(number, "cannot read the results of %s", store->probe->event);
}

static struct error *drain_keys(struct store *store, unsigned generation, group_handler *handler,
                                void *context)
{
    const struct aggregate *aggregate = store->probe->aggregate;
    const struct record *key = (const void *)(store->window.words + aggregate->counter_count);
    CLEANUP(buffer_deinit) struct buffer digests = {0};
    if (!list_digests(store->maps.by_key[generation], &digests))
        return explain_unread(store, errno);
    for (size_t at = 0; at < digests.length; at += sizeof(struct digest)) {
        int failure = bpf_run(store->takers[generation], digests.data + at, sizeof(struct digest));
        if (failure)
            return explain_unread(store, failure);
        /* Until a program has counted something, it may not have written the key. */
        if (has_counts(aggregate, store->window.words))
            handler(context, key, store->window.words);
    }
    return NULL;
}

struct error *store_drain(struct store *store, unsigned generation, group_handler *handler,
                          void *context, uint64_t *dropped)
{
    const struct aggregate *aggregate = store->probe->aggregate;
    size_t stride = cpu_stride(aggregate);
    for (size_t at = generation * stride; at < store->by_cpu.size / sizeof(uint64_t);
         at += 2 * stride) {
        uint64_t *counters = store->by_cpu.words + at;
        if (aggregate->largest_key)
            *dropped += *counters;
        else
            handler(context, NULL, counters);
        memset(counters, 0, stride * sizeof *counters);
    }
    return aggregate->largest_key ? drain_keys(store, generation, handler, context) : NULL;
}

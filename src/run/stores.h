/* The maps in which the kernel gathers one aggregate, and how they are emptied. */
#pragma once

#include "base/error.h"
#include "emit/gather.h"
#include "emit/routines.h"

struct store_options {
    uint64_t max_keys; /* 0 leaves it to the size of a key */
    bool will_turn;    /* so it needs a second generation */
    bool is_cumulative;
};

struct mapped_array {
    uint64_t *words;
    size_t size;
};

struct store {
    const struct probe *probe;
    struct aggregate_maps maps;
    uint64_t max_keys;
    bool has_user_code; /* stacks or symbols among its keys */
    struct mapped_array by_cpu;
    /* With keys: a program for each generation moves one group into the window. */
    int takers[2];
    int window_fd;
    struct mapped_array window;
};

/* `key` is NULL without `by`. Both last only for the call. */
typedef void group_handler(void *context, const struct record *key, const uint64_t *counters);

/* The bytes that one key takes in a map. */
static inline size_t store_group_size(const struct aggregate *aggregate)
{
    return aggregate->counter_count * sizeof(uint64_t) + aggregate->largest_key;
}

/* Call store_deinit even if it fails. */
MUST_CHECK struct error *store_init(struct store *store, const struct probe *probe,
                                    const struct routines *routines, struct store_options options);
void store_deinit(struct store *store);

/* Empties a generation that no program is adding to. Adds the hits without room to `*dropped`. */
MUST_CHECK struct error *store_drain(struct store *store, unsigned generation,
                                     group_handler *handler, void *context, uint64_t *dropped);

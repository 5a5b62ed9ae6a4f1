/* Emits the code that adds a hit to its probe's aggregate. See bpf/gather.bpf.h. */
#pragma once

#include "emit/fetch.h"

/* The descriptors of one aggregate's maps. */
struct aggregate_maps {
    int by_cpu;     /* its counters; with keys, only one, of the hits that were dropped */
    int by_key[2];  /* one for each generation */
    bool keys_last; /* from one interval to the next */
};

void emit_gather(const struct site_emitter *emitter);

/* A whole program, which moves the group whose digest it is given from `groups` to `window`.
 * With `bytes_to_clear`, the group stays, and starts again from that many zeros. */
void emit_group_taker(struct assembler *assembler, int groups, int window, size_t bytes_to_clear);

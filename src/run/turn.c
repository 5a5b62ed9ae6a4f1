#include "run/turn.h"

#include <stdatomic.h>

#include "run/bpf_calls.h"

/* BPF's atomic addition is a barrier only on x86. Elsewhere, every CPU is made to pass one. */
static void fence_programs(void)
{
    atomic_thread_fence(memory_order_seq_cst);
#ifndef __x86_64__
    fence_all_cpus();
#endif
}

void turn_begin_last(struct turn *turn)
{
    fence_programs();
    turn->epochs_left = 2;
    turn->lane = 0;
}

void turn_begin(struct turn *turn)
{
    turn->resting = turn->shared->generation;
    turn->shared->generation = !turn->resting;
    turn_begin_last(turn);
}

/* Each counter has to be seen at 0 once. Only those of the epoch that new hits do not join are
 * looked at, so that a stream of hits cannot keep one above 0. */
bool turn_is_complete(struct turn *turn)
{
    volatile struct turns *shared = turn->shared;
    while (turn->epochs_left) {
        for (; turn->lane < WRITER_LANES; turn->lane++) {
            if (shared->writers[turn->lane][!shared->epoch])
                return false;
        }
        turn->lane = 0;
        if (--turn->epochs_left)
            shared->epoch = !shared->epoch;
        else
            fence_programs();
    }
    return true;
}

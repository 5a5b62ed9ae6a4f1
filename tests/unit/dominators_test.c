/* Dominators of random control flow, against their definition. */
#include "resolve/dominators.h"

#include "tests/unit/check.h"
#include "tests/unit/random.h"

enum {
    STEPS = 24
};

static bool *reached_without(const struct flow *flow, size_t barrier, struct arena *arena)
{
    bool *is_barrier = arena_alloc(arena, STEPS);
    bool *reached = arena_alloc(arena, STEPS);
    if (barrier != FLOW_NONE)
        is_barrier[barrier] = true;
    flow_spread(flow, flow->entry, is_barrier, false, reached);
    return reached;
}

static void a_dominator_is_on_every_path(void **state)
{
    uint64_t seed = 1;
    for (unsigned round = 0; round < 300; round++) {
        struct step steps[STEPS];
        for (size_t i = 0; i < STEPS; i++) {
            uint64_t kind = random_next(&seed) % 6;
            steps[i] = (struct step){.next = kind && i + 1 < STEPS ? i + 1 : FLOW_NONE,
                                     .target = kind < 3 ? random_next(&seed) % STEPS : FLOW_NONE};
        }
        struct flow flow = {.steps = steps, .count = STEPS};
        const size_t *dominators = dominators_find(&flow, *state);
        const bool *reachable = reached_without(&flow, FLOW_NONE, *state);
        for (size_t i = 0; i < STEPS; i++) {
            const bool *bypassed = reached_without(&flow, i, *state);
            for (size_t j = 0; j < STEPS; j++)
                CHECK(!reachable[j] || i == j || dominates(dominators, i, j) == !bypassed[j],
                      "round %u: %zu and %zu", round, i, j);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(a_dominator_is_on_every_path)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

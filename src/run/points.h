/* Groups a plan's sites by instruction. The kernel runs the programs on one instruction in an
 * order of its own, so each instruction gets a single program that serves its sites in turn, and
 * a second one for the return if any of them fires there. */
#pragma once

#include "plan/plan.h"
#include "run/ways.h"

struct point {
    const struct site *const *sites; /* in command-line order */
    size_t site_count;
    size_t first_site_id;
    const struct site *return_site; /* one that fires at the return, or NULL */
    enum attach_way way;            /* WAY_AUTO until it is attached */
    int refusal;                    /* the errno with which the kernel refused it, or 0 */
    const char *obstacle;           /* to fentry or kprobe_multi, as a clause */
};

struct points {
    const struct site **sites; /* by id */
    size_t site_count;
    struct point *items; /* those of one object are together */
    size_t count;
};

void points_init(struct points *points, struct arena *arena, const struct plan *plan);

static inline const struct object *point_object(const struct point *point)
{
    return point->sites[0]->object;
}

static inline bool point_is_kernel_code(const struct point *point)
{
    return point_object(point)->kind == OBJECT_KERNEL && !point->sites[0]->tracepoint;
}

static inline bool point_is_attached(const struct point *point)
{
    return point->way != WAY_AUTO;
}

static inline bool point_is_pending(const struct point *point)
{
    return !point_is_attached(point) && !point->refusal;
}

/* The file offset of the USDT counter that its uprobe raises, or 0. */
uint64_t point_semaphore(const struct point *point);

/* NULL unless the point is a tracepoint. */
const struct tracepoint *point_tracepoint(const struct point *point, bool at_return);

/* Whether any site calls it. */
bool points_call(const struct points *points, enum fetch_routine routine);

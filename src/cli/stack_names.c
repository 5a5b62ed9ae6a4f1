#include "cli/stack_names.h"

#include "base/system.h"
#include "cli/report.h"
#include "run/stack_maps.h"

#define TIDY_PAUSE_NS (5 * (int64_t)NS_PER_SECOND)
/* Reading DWARF again is what takes time. */
#define IMAGE_KEPT_NS (30 * (int64_t)NS_PER_SECOND)

struct named_stack {
    struct stack stack;
    const struct located_stack *located;
    struct perf_map *perf_map; /* of its generated code, or NULL */
    size_t entries_seen;
    struct named_stack *next; /* that is changeable */
};

struct error *stack_names_init(struct stack_names *names, const struct tracer *tracer,
                               struct targets *targets, bool command_only)
{
    const struct points *points = &tracer->points;
    *names = (struct stack_names){
        .tracer = tracer,
        .kernel = {.targets = targets, .arena = &names->arena},
        .user = {.paths = targets_paths_in(targets, targets->view ? view_root(targets->view) : ""),
                 .arena = &names->arena},
        .tidied_ns = clock_ns(CLOCK_MONOTONIC)};
    if (!stack_maps_are_used(points))
        return NULL;
    struct learner_options options = {
        .arch = points->sites[0]->object->arch,
        .messages_fd = runtime_map_fd(&tracer->runtime, "stack_messages"),
        .rules_fd = runtime_map_fd(&tracer->runtime, "unwind_rules"),
        .spaces_fd = runtime_map_fd(&tracer->runtime, "spaces"),
        .follows_processes = stack_maps_need_processes(points),
        .follows_all = !command_only,
    };
    for (size_t i = 0; i < points->site_count; i++)
        options.follows_all |=
            points->sites[i]->probe->reach != REACH_SCOPE && site_names_user_code(points->sites[i]);
    return learner_create(&options, &names->learner);
}

/* A file that cannot be opened looks like one that is gone. Call it before any are released. */
static void warn_if_short_of_descriptors(struct stack_names *names)
{
    struct error *shortage = names->has_warned || report_would_block() ? NULL : fd_require_spare();
    if (shortage)
        report_warning("xprobe is near its limit on open files, so stacks may be cut short or lack "
                       "names; raise it with ulimit -n");
    names->has_warned |= shortage != NULL;
    error_destroy(shortage);
}

void stack_names_deinit(struct stack_names *names)
{
    if (names->learner)
        warn_if_short_of_descriptors(names);
    learner_destroy(names->learner);
    user_frames_release(&names->user, INT64_MAX);
    arena_deinit(&names->arena);
    *names = (struct stack_names){0};
}

static struct stack_frames name_frame(struct stack_names *names,
                                      const struct located_frame *located)
{
    const struct arch *arch = names->tracer->points.sites[0]->object->arch;
    return located->address >> arch->kernel_address_bit & 1
               ? kernel_frames_at(&names->kernel, located->address, located->is_exact)
               : user_frames_at(&names->user, located);
}

static bool has_frames(struct stack stack, struct stack_frames frames)
{
    bool is_same = stack.count == frames.count;
    for (size_t i = 0; is_same && i < frames.count; i++)
        is_same = stack.frames[i].symbol == frames.items[i].symbol &&
                  stack.frames[i].offset == frames.items[i].offset;
    return is_same;
}

static void name_stack(struct stack_names *names, struct named_stack *named)
{
    static const char *const cuts[] = {
        [END_TOO_DEEP] = "truncated",     [END_UNREADABLE] = "unreadable frame",
        [END_NO_RULE] = "no unwind rule", [END_UNKNOWN_CODE] = "unknown return address",
        [END_NOT_COPIED] = "not copied",
    };
    const struct located_stack *located = named->located;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct stack_frames all = {0};
    uint32_t end = located->end;
    if (located->kind == MESSAGE_KERNEL_STACK)
        all = kernel_frames_of(&names->kernel, located, names->tracer->points.sites[located->site],
                               &end);
    for (size_t i = 0; located->kind != MESSAGE_KERNEL_STACK && i < located->count; i++) {
        struct stack_frames frames = name_frame(names, &located->frames[i]);
        for (size_t j = located->kind == MESSAGE_ADDRESS ? frames.count - 1 : 0; j < frames.count;
             j++)
            stack_frames_add(&all, &arena, frames.items[j]);
    }
    if (!has_frames(named->stack, all))
        named->stack.frames = arena_copy(&names->arena, all.items, all.count * sizeof *all.items);
    named->stack.count = all.count;
    named->stack.cut = cuts[end];
}

/* A JIT compiler may name its code late, and again when it reuses the place. */
static void follow_perf_map(struct stack_names *names, struct named_stack *named)
{
    perf_map_update(named->perf_map);
    if (named->entries_seen != named->perf_map->count)
        name_stack(names, named);
    named->entries_seen = named->perf_map->count;
}

static struct stack stack_of(struct stack_names *names, const struct located_stack *located)
{
    uintptr_t key = (uintptr_t)located;
    struct named_stack *named = table_get(&names->stacks, &key, sizeof key);
    if (!named) {
        named = *table_at(&names->stacks, &names->arena, &key, sizeof key) =
            arena_copy(&names->arena, &(struct named_stack){.located = located}, sizeof *named);
        name_stack(names, named);
        for (size_t i = 0; !named->perf_map && i < located->count; i++)
            named->perf_map = located->frames[i].perf_map;
        named->next = names->changeable;
        names->changeable = named->perf_map ? named : names->changeable;
    }
    if (named->perf_map)
        follow_perf_map(names, named);
    return named->stack;
}

static struct stack find_stack(void *context, uint64_t number)
{
    struct stack_names *names = context;
    const struct located_stack *located = number ? learner_find(names->learner, number) : NULL;
    return located ? stack_of(names, located) : (struct stack){.cut = number ? "no room" : NULL};
}

void stack_names_tidy(struct stack_names *names)
{
    if (!names->learner)
        return;
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (now_ns < names->tidied_ns + TIDY_PAUSE_NS)
        return;
    size_t count;
    const struct located_stack *const *fresh = learner_take_fresh(names->learner, &count);
    for (size_t i = 0; i < count; i++)
        stack_of(names, fresh[i]);
    for (struct named_stack **link = &names->changeable; *link;) {
        follow_perf_map(names, *link);
        if ((*link)->perf_map->fd < 0)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
    warn_if_short_of_descriptors(names);
    learner_release(names->learner, (uint64_t)names->tidied_ns);
    user_frames_release(&names->user, now_ns - IMAGE_KEPT_NS);
    names->tidied_ns = now_ns;
}

struct frame_namer stack_names_namer(struct stack_names *names)
{
    return (struct frame_namer){names, find_stack};
}

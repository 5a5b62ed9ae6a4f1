#include "cli/stack_names.h"

#include "run/stack_maps.h"

struct error *stack_names_init(struct stack_names *names, const struct tracer *tracer,
                               struct targets *targets, bool command_only)
{
    const struct points *points = &tracer->points;
    *names = (struct stack_names){.tracer = tracer,
                                  .kernel = {.targets = targets, .arena = &names->arena}};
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

void stack_names_deinit(struct stack_names *names)
{
    learner_destroy(names->learner);
    for (size_t i = 0; i < names->opened_count; i++)
        image_destroy(names->opened[i]);
    arena_deinit(&names->arena);
    *names = (struct stack_names){0};
}

/* The learner's thread uses its own handle of the file. NULL if it cannot be read. */
static struct image *image_of(struct stack_names *names, const struct code_file *file)
{
    uintptr_t key = (uintptr_t)file;
    void **known = table_at(&names->images, &names->arena, &key, sizeof key);
    if (*known)
        return *(struct image **)*known;
    struct image *image = NULL;
    error_destroy(
        image_open_again(file->file.fd, file->path, names->kernel.targets->paths, &image));
    *known = arena_copy(&names->arena, &image, sizeof(struct image *));
    names->opened =
        arena_grow(&names->arena, names->opened, names->opened_count, sizeof(struct image *));
    return names->opened[names->opened_count++] = image;
}

static struct stack_frames name_user_frame(struct stack_names *names,
                                           const struct located_frame *located)
{
    struct image *image = located->file ? image_of(names, located->file) : NULL;
    if (image)
        return image_frames_at(image, &names->arena, located->address, located->is_exact);
    struct stack_frame frame = {.offset = located->address,
                                .object = located->file ? located->file->path : located->path};
    const struct symbol *entry =
        located->perf_map
            ? perf_map_find(located->perf_map, &names->arena, located->address - !located->is_exact)
            : NULL;
    if (entry)
        frame = (struct stack_frame){.symbol = entry->name,
                                     .offset = located->address - entry->address,
                                     .object = located->perf_map->path};
    struct stack_frames frames = {0};
    stack_frames_add(&frames, &names->arena, frame);
    return frames;
}

static struct stack_frames name_frame(struct stack_names *names,
                                      const struct located_frame *located)
{
    const struct arch *arch = names->tracer->points.sites[0]->object->arch;
    if (located->address >> arch->kernel_address_bit & 1)
        return kernel_frames_at(&names->kernel, located->address, located->is_exact);
    struct stack_frames *known = table_get(&names->frames, located, sizeof *located);
    if (known)
        return *known;
    struct stack_frames frames = name_user_frame(names, located);
    *table_at(&names->frames, &names->arena, located, sizeof *located) =
        arena_copy(&names->arena, &frames, sizeof frames);
    return frames;
}

static struct stack name_stack(struct stack_names *names, const struct located_stack *located)
{
    static const char *const cuts[] = {
        [END_TOO_DEEP] = "truncated",     [END_UNREADABLE] = "unreadable frame",
        [END_NO_RULE] = "no unwind rule", [END_UNKNOWN_CODE] = "unknown return address",
        [END_NOT_COPIED] = "not copied",
    };
    struct stack_frames all = {0};
    uint32_t end = located->end;
    if (located->kind == MESSAGE_KERNEL_STACK)
        all = kernel_frames_of(&names->kernel, located, names->tracer->points.sites[located->site],
                               &end);
    for (size_t i = 0; located->kind != MESSAGE_KERNEL_STACK && i < located->count; i++) {
        struct stack_frames frames = name_frame(names, &located->frames[i]);
        for (size_t j = located->kind == MESSAGE_ADDRESS ? frames.count - 1 : 0; j < frames.count;
             j++)
            stack_frames_add(&all, &names->arena, frames.items[j]);
    }
    return (struct stack){all.items, all.count, cuts[end]};
}

static struct stack find_stack(void *context, uint64_t number)
{
    struct stack_names *names = context;
    const struct located_stack *located = number ? learner_find(names->learner, number) : NULL;
    if (!located)
        return (struct stack){.cut = number ? "no room" : NULL};
    uintptr_t key = (uintptr_t)located;
    struct stack *known = table_get(&names->stacks, &key, sizeof key);
    if (known)
        return *known;
    struct stack stack = name_stack(names, located);
    *table_at(&names->stacks, &names->arena, &key, sizeof key) =
        arena_copy(&names->arena, &stack, sizeof stack);
    return stack;
}

struct frame_namer stack_names_namer(struct stack_names *names)
{
    return (struct frame_namer){names, find_stack};
}

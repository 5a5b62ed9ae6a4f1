#include "cli/user_frames.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"

/* The learner's thread uses its own handle of the file. */
struct frame_source {
    const struct code_file *file;
    struct image *image; /* NULL if it cannot be read */
    int64_t used_ns;
};

struct named_frame {
    struct stack_frames frames;
    size_t entries_seen; /* of its perf map */
};

static struct image *image_of(struct user_frames *user, const struct code_file *file)
{
    if (!code_file_is_intact(file))
        return NULL;
    size_t i = 0;
    while (i < user->source_count && user->sources[i].file != file)
        i++;
    if (i == user->source_count) {
        struct frame_source source = {.file = file};
        error_destroy(image_open_again(file->file.fd, file->path, user->paths, &source.image));
        user->sources = memory_resize(user->sources, ++user->source_count * sizeof source);
        user->sources[i] = source;
    }
    user->sources[i].used_ns = clock_ns(CLOCK_MONOTONIC);
    return user->sources[i].image;
}

void user_frames_release(struct user_frames *user, int64_t time_ns)
{
    size_t count = 0;
    for (size_t i = 0; i < user->source_count; i++) {
        if (user->sources[i].used_ns < time_ns)
            image_destroy(user->sources[i].image);
        else
            user->sources[count++] = user->sources[i];
    }
    user->source_count = count;
    if (count)
        return;
    free(user->sources);
    user->sources = NULL;
}

/* Equal texts get one address. */
static const char *keep(struct user_frames *user, const char *text)
{
    if (!text)
        return NULL;
    void **known = table_at(&user->texts, user->arena, text, strlen(text) + 1);
    return *known = *known ? *known : arena_strdup(user->arena, text);
}

static struct stack_frames find_frames(struct user_frames *user,
                                       const struct located_frame *located)
{
    struct image *image = located->file ? image_of(user, located->file) : NULL;
    struct stack_frames frames = {0};
    if (image)
        frames = image_frames_at(image, user->arena, located->address, located->is_exact,
                                 !user->no_demangle);
    else
        stack_frames_add(
            &frames, user->arena,
            (struct stack_frame){.offset = located->address,
                                 .object = located->file ? located->file->path : located->path});
    for (struct stack_frame *frame = frames.items; frame < frames.items + frames.count; frame++) {
        frame->symbol = keep(user, frame->symbol);
        frame->object = keep(user, frame->object);
        frame->source.file = keep(user, frame->source.file);
    }
    return frames;
}

static void rename_generated(struct user_frames *user, const struct located_frame *located,
                             struct named_frame *named)
{
    struct perf_map *map = located->perf_map;
    CLEANUP(buffer_deinit) struct buffer name = {0};
    uint64_t start;
    if (perf_map_find(map, named->entries_seen, located->address - !located->is_exact, &start,
                      &name))
        named->frames.items[0] = (struct stack_frame){.symbol = keep(user, buffer_text(&name)),
                                                      .offset = located->address - start,
                                                      .object = map->path};
    named->entries_seen = map->count;
}

struct stack_frames user_frames_at(struct user_frames *user, const struct located_frame *located)
{
    struct named_frame *named = table_get(&user->by_frame, located, sizeof *located);
    if (!named) {
        struct named_frame found = {.frames = find_frames(user, located)};
        named = *table_at(&user->by_frame, user->arena, located, sizeof *located) =
            arena_copy(user->arena, &found, sizeof found);
    }
    if (located->perf_map)
        rename_generated(user, located, named);
    return named->frames;
}

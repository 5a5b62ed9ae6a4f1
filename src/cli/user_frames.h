/* Names the addresses of programs. The names outlast the files that they came from. */
#pragma once

#include "stacks/image_frames.h"
#include "stacks/located.h"

/* The caller sets the first three; the rest starts zeroed. */
struct user_frames {
    const struct search_paths *paths;
    struct arena *arena;
    bool no_demangle;
    struct table by_frame;
    struct table texts;
    struct frame_source *sources;
    size_t source_count;
};

/* For generated code, as far as its map has been read. */
struct stack_frames user_frames_at(struct user_frames *user, const struct located_frame *located);

/* Closes the files that have named nothing since `time_ns`. */
void user_frames_release(struct user_frames *user, int64_t time_ns);

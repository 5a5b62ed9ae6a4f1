/* The frames that one address of an image stands for: its function, and those inlined there. */
#pragma once

#include "image/image.h"
#include "plan/frames.h"

struct stack_frames {
    struct stack_frame *items; /* the innermost first */
    size_t count;
};

void stack_frames_add(struct stack_frames *frames, struct arena *arena, struct stack_frame frame);

/* `address` is at link time. A return address belongs to the call before it. */
struct stack_frames image_frames_at(struct image *image, struct arena *arena, uint64_t address,
                                    bool is_exact, bool demangles);

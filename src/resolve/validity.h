/* Compilers describe a frame as the prologue leaves it. Before that, after the epilogue has begun
 * and while arguments are being pushed, their locations name what is not the variable. */
#pragma once

#include "resolve/frame.h"

/* Whether a location that names register `number` holds at the frame's point, or else why not. */
enum value_status validity_of_register(const struct frame *frame, unsigned number, bool from_list);

/* gcc can name the registers that a struct came in for the whole function, and then reuse them. */
enum value_status validity_of_passed_struct(const struct frame *frame, unsigned number);

/* The same for an offset from the function's frame base. */
enum value_status validity_of_frame_base(const struct frame *frame, bool from_list);

struct slot_use {
    const struct fetch *address;
    uint64_t size;
    bool is_parameter; /* which must have been stored, while a local only may have been */
    bool from_list;
};

/* The same for memory. Anything outside the stack frame is taken on trust. */
enum value_status validity_of_slot(const struct frame *frame, struct slot_use use);

/* Whether a function has written to a part of its stack frame by the time it reaches a step. */
#pragma once

#include "resolve/data_flow.h"

struct frame_part {
    struct known address;
    uint64_t size;
};

bool stores_on_every_path(const struct data_flow *data, struct frame_part part, size_t step);
bool stores_on_some_path(const struct data_flow *data, struct frame_part part, size_t step);

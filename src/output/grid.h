/* Cells that are printed in aligned columns. A zeroed struct with `column_count` set is empty. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/buffer.h"

struct grid {
    size_t column_count;
    size_t right_aligned; /* so many of the first columns are */
    struct arena arena;
    struct strings cells;
    size_t *widths;
    struct buffer cell; /* the next one is put together here */
};

void grid_deinit(struct grid *grid);
/* Takes what is in `cell`. */
void grid_end_cell(struct grid *grid);
/* With the gaps between the columns. */
size_t grid_width(const struct grid *grid);
/* Without a line end. */
void grid_add_row(struct buffer *out, const struct grid *grid, size_t row);

#include "output/grid.h"

#include "base/escape.h"

enum {
    GAP = 2
};

static size_t width_of(const char *text)
{
    return utf8_count_characters(text, strlen(text));
}

void grid_deinit(struct grid *grid)
{
    arena_deinit(&grid->arena);
    buffer_deinit(&grid->cell);
}

void grid_end_cell(struct grid *grid)
{
    if (!grid->widths)
        grid->widths = arena_alloc(&grid->arena, grid->column_count * sizeof *grid->widths);
    const char *text = arena_strdup(&grid->arena, buffer_text(&grid->cell));
    size_t *width = &grid->widths[grid->cells.count % grid->column_count];
    *width = LARGER(*width, width_of(text));
    strings_add(&grid->cells, &grid->arena, text);
    grid->cell.length = 0;
}

size_t grid_width(const struct grid *grid)
{
    size_t width = 0;
    for (size_t i = 0; grid->widths && i < grid->column_count; i++)
        width += grid->widths[i] + (i ? GAP : 0);
    return width;
}

void grid_add_row(struct buffer *out, const struct grid *grid, size_t row)
{
    size_t owed = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        const char *text = grid->cells.items[row * grid->column_count + i];
        size_t padding = grid->widths[i] - width_of(text);
        bool is_right = i < grid->right_aligned;
        buffer_repeat(out, ' ', owed + (is_right ? padding : 0));
        buffer_add_text(out, text);
        owed = GAP + (is_right ? 0 : padding);
    }
}

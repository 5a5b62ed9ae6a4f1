#include "output/text_bars.h"

#include <inttypes.h>
#include <stdio.h>

#include "output/grid.h"
#include "output/numbers.h"

enum {
    USUAL_BAR = 40,
    LONGEST_BAR = 100,
    SHORTEST_BAR = 4,
    MOST_EMPTY_ROWS = 8, /* in a run; more become one */
};

static void add_bound(struct buffer *out, const struct measure *measure, wide_int bound)
{
    if (measure->is_duration)
        number_add_duration(out, bound, measure->verb == VERB_LHIST);
    else if (measure->verb == VERB_HIST || measure->step % 1024 == 0)
        number_add_size(out, bound);
    else
        number_add(out, bound);
}

static void add_range(struct buffer *out, const struct measure *measure,
                      const struct bucket *bucket)
{
    buffer_add_text(out, bucket->is_open_below ? "(..." : "[");
    if (!bucket->is_open_below)
        add_bound(out, measure, bucket->low);
    buffer_add_text(out, bucket->is_open_above ? ", ..." : ", ");
    if (!bucket->is_open_above)
        add_bound(out, measure, bucket->high);
    buffer_add_char(out, ')');
}

static size_t bar_width(const struct screen *screen, size_t used)
{
    size_t columns = screen_columns(screen);
    if (!columns)
        return USUAL_BAR;
    used += sizeof " ||";
    return columns > used + SHORTEST_BAR ? SMALLER(columns - used, (size_t)LONGEST_BAR)
                                         : SHORTEST_BAR;
}

static struct result join_empty_buckets(const struct result *result, struct arena *arena)
{
    struct bucket *rows = arena_alloc(arena, result->bucket_count * sizeof *rows);
    size_t count = 0;
    for (size_t i = 0; i < result->bucket_count; i++) {
        size_t end = i;
        while (end < result->bucket_count && !result->buckets[end].count)
            end++;
        rows[count] = result->buckets[i];
        i = end - i > MOST_EMPTY_ROWS ? end - 1 : i;
        rows[count++].high = result->buckets[i].high;
    }
    return (struct result){.buckets = rows, .bucket_count = count};
}

void text_bars_add(struct buffer *out, const struct screen *screen, const struct measure *measure,
                   const struct result *histogram)
{
    CLEANUP(grid_deinit) struct grid grid = {.column_count = 2};
    struct result joined = join_empty_buckets(histogram, &grid.arena);
    const struct result *result = &joined;
    uint64_t most = 1;
    for (size_t i = 0; i < result->bucket_count; i++)
        most = LARGER(most, result->buckets[i].count);
    int digits = LARGER(snprintf(NULL, 0, "%" PRIu64, most), 5);
    for (size_t i = 0; i < result->bucket_count; i++) {
        add_range(&grid.cell, measure, &result->buckets[i]);
        grid_end_cell(&grid);
        buffer_printf(&grid.cell, "%*" PRIu64, digits, result->buckets[i].count);
        grid_end_cell(&grid);
    }
    size_t width = bar_width(screen, grid_width(&grid));
    for (size_t i = 0; i < result->bucket_count; i++) {
        uint64_t count = result->buckets[i].count;
        /* An outlier is what people look for, so it is never rounded away. */
        size_t length = LARGER((size_t)((wide_int)count * width / most), (size_t)(count > 0));
        grid_add_row(out, &grid, i);
        buffer_add_text(out, " |");
        screen_ink(screen, out, INK_BAR);
        buffer_repeat(out, '@', length);
        screen_ink(screen, out, INK_PLAIN);
        buffer_repeat(out, ' ', width - length);
        buffer_add_text(out, "|\n");
    }
}

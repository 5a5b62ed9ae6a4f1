#include "output/text_results.h"

#include <inttypes.h>

#include "base/escape.h"
#include "output/grid.h"
#include "output/numbers.h"
#include "output/stack_text.h"
#include "output/text_bars.h"
#include "output/value_text.h"

struct view {
    struct buffer *out;
    const struct printer *printer;
    const struct results *results;
    const struct aggregate *aggregate;
};

static void begin_paragraph(const struct view *view)
{
    buffer_add_text(view->out, view->out->length ? "\n" : "");
    screen_add(&view->printer->screen, view->out, INK_EVENT, view->results->probe->event);
}

static bool starts_with_count(const struct measure *measure)
{
    return measure->verb == VERB_STATS || measure->verb == VERB_QUANTILES;
}

/* The count of stats and quantiles goes as FIGURE_VALUE, once for each operand. */
static bool has_column(const struct aggregate *aggregate, size_t index, enum figure figure)
{
    const struct measure *measure = &aggregate->measures[index];
    if (figure != FIGURE_VALUE || !starts_with_count(measure))
        return measure_has_figure(measure, figure);
    for (const struct measure *earlier = aggregate->measures; earlier < measure; earlier++) {
        if (starts_with_count(earlier) && strcmp(earlier->expr, measure->expr) == 0)
            return false;
    }
    return true;
}

/* The operand that all of its stats and quantiles have, or NULL. It is then named only once. */
static const char *shared_operand(const struct aggregate *aggregate)
{
    const char *shared = NULL;
    for (size_t i = 0; i < aggregate->measure_count; i++) {
        const struct measure *measure = &aggregate->measures[i];
        if (starts_with_count(measure) && shared && strcmp(shared, measure->expr) != 0)
            return NULL;
        shared = starts_with_count(measure) ? measure->expr : shared;
    }
    return shared;
}

static void add_heading(struct buffer *out, const struct aggregate *aggregate,
                        const struct measure *measure, enum figure figure)
{
    if (measure->verb <= VERB_AVG) {
        escape_name(out, measure->text);
        return;
    }
    const char *name = figure == FIGURE_KINDS - 1 ? "p99.9" : figure_name(figure);
    buffer_add_text(out, figure == FIGURE_VALUE ? "count" : name);
    if (shared_operand(aggregate))
        return;
    buffer_add_char(out, '(');
    escape_name(out, measure->expr);
    buffer_add_char(out, ')');
}

static void add_figure(struct buffer *out, const struct measure *measure,
                       const struct result *result, enum figure figure)
{
    wide_int number = figure_of(measure, result, figure);
    if (!measure_has_figure(measure, figure))
        number_add(out, result->count);
    else if (!figure_is_defined(measure, result, figure))
        buffer_add_char(out, '-');
    else if (measure->is_duration)
        number_add_duration(out, number, false);
    else if (figure_is_average(measure, figure))
        number_add_short_average(out, result);
    else
        number_add(out, number);
}

/* Without a group, the headings. */
static void add_figures(struct grid *grid, const struct aggregate *aggregate,
                        const struct group *group)
{
    for (size_t i = 0; i < aggregate->measure_count; i++) {
        const struct measure *measure = &aggregate->measures[i];
        for (enum figure figure = 0; figure < FIGURE_KINDS; figure++) {
            if (!has_column(aggregate, i, figure))
                continue;
            if (group)
                add_figure(&grid->cell, measure, &group->results[i], figure);
            else
                add_heading(&grid->cell, aggregate, measure, figure);
            grid_end_cell(grid);
        }
    }
}

static size_t count_figures(const struct aggregate *aggregate)
{
    size_t count = 0;
    for (size_t i = 0; i < aggregate->measure_count; i++) {
        for (enum figure figure = 0; figure < FIGURE_KINDS; figure++)
            count += has_column(aggregate, i, figure);
    }
    return count;
}

static void fill_table(const struct view *view, struct grid *grid)
{
    const struct results *results = view->results;
    const struct site *model = results->groups->site;
    grid->column_count = grid->right_aligned = count_figures(view->aggregate);
    for (size_t i = 0; i < model->value_count; i++)
        grid->column_count += !value_is_stack(&model->values[i]);
    for (size_t row = 0; row <= results->group_count; row++) {
        const struct group *group = row ? &results->groups[row - 1] : NULL;
        add_figures(grid, view->aggregate, group);
        for (size_t i = 0; i < model->value_count; i++) {
            if (value_is_stack(&model->values[i]))
                continue;
            if (group)
                value_text_add_bare(&grid->cell, view->printer, &group->site->values[i],
                                    group->key);
            else
                escape_name(&grid->cell, model->values[i].name);
            grid_end_cell(grid);
        }
    }
}

static void print_table(const struct view *view)
{
    const struct screen *screen = &view->printer->screen;
    CLEANUP(grid_deinit) struct grid grid = {0};
    fill_table(view, &grid);
    begin_paragraph(view);
    if (shared_operand(view->aggregate)) {
        buffer_add_text(view->out, "  ");
        screen_add(screen, view->out, INK_HEADING, shared_operand(view->aggregate));
    }
    buffer_add_char(view->out, '\n');
    screen_ink(screen, view->out, INK_HEADING);
    grid_add_row(view->out, &grid, 0);
    screen_ink(screen, view->out, INK_PLAIN);
    buffer_add_char(view->out, '\n');
    for (size_t i = 0; i < view->results->group_count; i++) {
        const struct group *group = &view->results->groups[i];
        grid_add_row(view->out, &grid, i + 1);
        buffer_add_char(view->out, '\n');
        stack_add_lines(view->out, view->printer, group->site, group->key);
    }
}

static void print_chart(const struct view *view, const struct group *group, size_t index)
{
    const struct measure *measure = &view->aggregate->measures[index];
    struct buffer *out = view->out;
    begin_paragraph(view);
    buffer_add_text(out, "  ");
    screen_add(&view->printer->screen, out, INK_HEADING, measure->text);
    const char *gap = "  ";
    for (size_t i = 0; i < group->site->value_count; i++) {
        const struct value *key = &group->site->values[i];
        if (value_is_stack(key))
            continue;
        buffer_add_text(out, gap);
        escape_name(out, key->name);
        buffer_add_char(out, '=');
        value_text_add_bare(out, view->printer, key, group->key);
        gap = " ";
    }
    buffer_add_text(out, group->results[index].count ? "\n" : "\nno values\n");
    stack_add_lines(out, view->printer, group->site, group->key);
    text_bars_add(out, &view->printer->screen, measure, &group->results[index]);
}

static void print_results(const struct view *view)
{
    const struct results *results = view->results;
    if (!results->group_count) {
        begin_paragraph(view);
        buffer_add_text(view->out, "\nno hits\n");
    } else if (count_figures(view->aggregate)) {
        print_table(view);
    }
    for (size_t i = 0; i < results->group_count; i++) {
        for (size_t j = 0; j < view->aggregate->measure_count; j++) {
            if (measure_has_buckets(&view->aggregate->measures[j]))
                print_chart(view, &results->groups[i], j);
        }
    }
    if (results->groups_left_out)
        buffer_printf(view->out, "... and %zu more key%s\n", results->groups_left_out,
                      results->groups_left_out == 1 ? "" : "s");
    if (results->dropped_hits)
        buffer_printf(view->out, "... and %" PRIu64 " hit%s without room for a key\n",
                      results->dropped_hits, results->dropped_hits == 1 ? "" : "s");
}

static void add_period(struct buffer *out, struct printer *printer, const struct snapshot *snapshot)
{
    screen_ink(&printer->screen, out, INK_ASIDE);
    printer_add_clock(printer, out, printer->started_monotonic_ns + snapshot->end_ns);
    buffer_add_text(out, snapshot->start_ns ? "  the last " : "  the first ");
    number_add_duration(out, snapshot->end_ns - snapshot->start_ns, false);
    screen_ink(&printer->screen, out, INK_PLAIN);
    buffer_add_char(out, '\n');
}

void text_results_print(struct printer *printer, const struct snapshot *snapshot)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (!snapshot->is_only)
        add_period(&text, printer, snapshot);
    for (size_t i = 0; i < snapshot->aggregate_count; i++) {
        const struct results *results = &snapshot->aggregates[i];
        print_results(&(struct view){&text, printer, results, results->probe->aggregate});
    }
    if (!snapshot->is_last && printer->screen.is_terminal && !plan_sends_events(printer->plan)) {
        screen_redraw(&printer->screen, printer->out, &text);
        return;
    }
    /* The last interval may be a scrap, and must not replace the one that was being read. */
    screen_leave(&printer->screen, printer->out, snapshot->start_ns != 0);
    buffer_add_text(printer->out, printer->has_printed ? "\n" : "");
    buffer_add_text(printer->out, buffer_text(&text));
    printer->has_printed = true;
}

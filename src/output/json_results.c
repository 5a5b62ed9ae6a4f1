#include "output/json_results.h"

#include "output/json_record.h"
#include "output/key.h"
#include "output/numbers.h"

static void add_number_or_null(struct buffer *out, const char *key, wide_int number, bool is_null)
{
    json_key(out, key);
    if (is_null)
        buffer_add_text(out, "null");
    else
        number_add(out, number);
}

void json_add_figures(struct buffer *out, const struct measure *measure,
                      const struct result *result)
{
    for (enum figure figure = 0; figure < FIGURE_KINDS; figure++) {
        if (!measure_has_figure(measure, figure))
            continue;
        json_key(out, figure_name(figure));
        if (figure_is_defined(measure, result, figure))
            figure_add(out, measure, result, figure);
        else
            buffer_add_text(out, "null");
    }
}

static void add_buckets(struct buffer *out, const struct result *result)
{
    json_open(out, "buckets", '[');
    for (size_t i = 0; i < result->bucket_count; i++) {
        const struct bucket *bucket = &result->buckets[i];
        if (!bucket->count)
            continue;
        json_open(out, NULL, '{');
        add_number_or_null(out, "low", bucket->low, bucket->is_open_below);
        add_number_or_null(out, "high", bucket->high, bucket->is_open_above);
        json_number(out, "count", bucket->count);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

static void print_group(struct printer *printer, const struct snapshot *snapshot,
                        const struct probe *probe, const struct group *group)
{
    struct buffer *out = printer->out;
    for (size_t i = 0; i < probe->aggregate->measure_count; i++) {
        const struct measure *measure = &probe->aggregate->measures[i];
        const struct result *result = &group->results[i];
        json_begin(out, "aggregate");
        json_text(out, "event", probe->event);
        json_text(out, "function", verb_name(measure->verb));
        json_text(out, "expr", measure->expr);
        json_key(out, NULL);
        key_add_identity(out, printer, group->site, group->key);
        json_number(out, "start_ns", (uint64_t)snapshot->start_ns);
        json_number(out, "end_ns", (uint64_t)snapshot->end_ns);
        json_number(out, "count", result->count);
        json_add_figures(out, measure, result);
        if (measure_has_buckets(measure))
            add_buckets(out, result);
        if (result->unreadable)
            json_number(out, "unreadable", result->unreadable);
        json_end(out);
    }
}

void json_results_print(struct printer *printer, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->aggregate_count; i++) {
        const struct results *results = &snapshot->aggregates[i];
        for (size_t j = 0; j < results->group_count; j++)
            print_group(printer, snapshot, results->probe, &results->groups[j]);
    }
}

void json_add_summary(struct buffer *out, const struct summary *summary)
{
    json_number(out, "events", summary->events);
    json_number(out, "lost", summary->lost);
    json_number(out, "dropped_keys", summary->dropped_keys);
    json_number(out, "missed_returns", summary->missed_returns);
    add_number_or_null(out, "skipped_hits", summary->skipped_hits, summary->skips_uncounted);
    json_number(out, "unfollowed_tasks", summary->unfollowed_tasks);
    json_number(out, "unreadable_filters", summary->unreadable_filters);
    json_number(out, "unreadable_operands", summary->unreadable_operands);
    json_number(out, "lost_marks", summary->lost_marks);
}

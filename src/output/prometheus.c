/* The Prometheus text exposition format. The names of the metrics are fixed, and the event is a
 * label, so the files of several traces can lie side by side for node_exporter. */
#include "output/format.h"

#include "output/labels.h"
#include "output/numbers.h"

enum shape {
    SHAPE_COUNTER,
    SHAPE_GAUGE,
    SHAPE_SUMMARY,
    SHAPE_HISTOGRAM
};

struct family {
    const char *name;
    const char *help;
    enum verb verb;
    enum shape shape;
    enum figure figure;
};

static const struct family families[] = {
    {"count", "Hits counted by count()", VERB_COUNT, SHAPE_COUNTER, FIGURE_VALUE},
    {"sum_value", "The result of sum()", VERB_SUM, SHAPE_GAUGE, FIGURE_VALUE},
    {"min_value", "The result of min()", VERB_MIN, SHAPE_GAUGE, FIGURE_VALUE},
    {"max_value", "The result of max()", VERB_MAX, SHAPE_GAUGE, FIGURE_VALUE},
    {"avg_value", "The result of avg()", VERB_AVG, SHAPE_GAUGE, FIGURE_VALUE},
    {"stats", "The count and sum of stats()", VERB_STATS, SHAPE_SUMMARY, FIGURE_SUM},
    {"stats_min", "The least value of stats()", VERB_STATS, SHAPE_GAUGE, FIGURE_MIN},
    {"stats_max", "The greatest value of stats()", VERB_STATS, SHAPE_GAUGE, FIGURE_MAX},
    {"hist", "The buckets of hist()", VERB_HIST, SHAPE_HISTOGRAM, FIGURE_SUM},
    {"lhist", "The buckets of lhist()", VERB_LHIST, SHAPE_HISTOGRAM, FIGURE_SUM},
    {"quantiles", "The result of quantiles()", VERB_QUANTILES, SHAPE_SUMMARY, FIGURE_SUM},
};

/* One family is printed at a time, once for plain numbers and once for seconds. */
struct exposition {
    struct printer *printer;
    const struct family *family;
    bool in_seconds;
    const char *name;
    struct arena arena;
    struct table series;
    struct buffer labels;
};

static void exposition_deinit(struct exposition *exposition)
{
    arena_deinit(&exposition->arena);
    buffer_deinit(&exposition->labels);
}

static void print_heading(struct buffer *out, const char *name, const char *help, enum shape shape)
{
    static const char *const types[] = {"counter", "gauge", "summary", "histogram"};
    buffer_printf(out, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name, types[shape]);
}

/* Leaves the line open for the value. `label` is one more, or NULL. */
static struct buffer *begin_sample(struct exposition *exposition, const char *suffix,
                                   const char *label, const char *text)
{
    struct buffer *labels = &exposition->labels;
    size_t length = labels->length;
    if (label)
        label_add(labels, label, text);
    buffer_printf(exposition->printer->out, "%s%s{%s} ", exposition->name, suffix,
                  buffer_text(labels));
    labels->length = length;
    return exposition->printer->out;
}

static void end_sample(struct buffer *out, wide_int number, bool in_seconds)
{
    number_add_scaled(out, number, in_seconds ? 9 : 0);
    buffer_add_char(out, '\n');
}

static wide_int next_bound(const struct measure *measure, wide_int bound)
{
    if (measure->verb == VERB_HIST)
        return bound ? 2 * bound : 1;
    return bound == measure->high ? bound + 1 : SMALLER(bound + measure->step, measure->high);
}

/* Empty buckets too: series can be added up only if they have the same bounds. Prometheus counts a
 * bound in, so it is the last whole number of its bucket. */
static void print_buckets(struct exposition *exposition, const struct measure *measure,
                          const struct result *result)
{
    bool is_linear = measure->verb == VERB_LHIST;
    wide_int last = is_linear ? measure->high : (wide_int)1 << measure->magnitude_bits;
    uint64_t count = 0;
    size_t next = 0;
    for (wide_int bound = is_linear ? measure->low : !measure->is_signed; bound <= last;
         bound = next_bound(measure, bound)) {
        while (next < result->bucket_count && !result->buckets[next].is_open_above &&
               result->buckets[next].high <= bound)
            count += result->buckets[next++].count;
        CLEANUP(buffer_deinit) struct buffer text = {0};
        number_add_scaled(&text, bound - 1, exposition->in_seconds ? 9 : 0);
        end_sample(begin_sample(exposition, "_bucket", "le", buffer_text(&text)), count, false);
    }
    end_sample(begin_sample(exposition, "_bucket", "le", "+Inf"), result->count, false);
}

static void print_quantiles(struct exposition *exposition, const struct result *result)
{
    for (enum quantile kind = 0; kind < QUANTILE_KINDS; kind++) {
        CLEANUP(buffer_deinit) struct buffer share = {0};
        number_add_scaled(&share, quantile_per_mille(kind), 3);
        end_sample(begin_sample(exposition, "", "quantile", buffer_text(&share)),
                   result->quantiles[kind], exposition->in_seconds);
    }
}

static void print_samples(struct exposition *exposition, const struct measure *measure,
                          const struct result *result)
{
    const struct family *family = exposition->family;
    if (family->shape == SHAPE_HISTOGRAM)
        print_buckets(exposition, measure, result);
    if (measure->verb == VERB_QUANTILES && result->count)
        print_quantiles(exposition, result);
    if (family->shape >= SHAPE_SUMMARY) {
        end_sample(begin_sample(exposition, "_sum", NULL, NULL), result->sum,
                   exposition->in_seconds);
        end_sample(begin_sample(exposition, "_count", NULL, NULL), result->count, false);
        return;
    }
    struct buffer *out = begin_sample(exposition, "", NULL, NULL);
    if (measure->verb == VERB_AVG && !exposition->in_seconds) {
        number_add_average(out, result);
        buffer_add_char(out, '\n');
    } else {
        end_sample(out, figure_of(measure, result, family->figure), exposition->in_seconds);
    }
}

/* A collector refuses the whole file if two series have the same labels. */
static void choose_labels(struct exposition *exposition, const struct probe *probe,
                          const struct measure *measure, const struct group *group)
{
    struct buffer *labels = &exposition->labels;
    labels->length = 0;
    label_add(labels, "event", probe->event);
    if (*measure->expr)
        label_add(labels, "expr", measure->expr);
    labels_add_key(labels, exposition->printer, group);
    size_t length = labels->length;
    for (unsigned variant = 2;
         !table_add(&exposition->series, &exposition->arena, labels->data, labels->length);
         variant++) {
        labels->length = length;
        buffer_printf(labels, ",variant=\"%u\"", variant);
    }
}

static void print_measure(struct exposition *exposition, const struct results *results,
                          size_t index)
{
    const struct family *family = exposition->family;
    const struct measure *measure = &results->probe->aggregate->measures[index];
    if (measure->verb != family->verb || measure->is_duration != exposition->in_seconds)
        return;
    for (size_t i = 0; i < results->group_count; i++) {
        const struct result *result = &results->groups[i].results[index];
        if (!figure_is_defined(measure, result, family->figure))
            continue;
        if (!exposition->series.count)
            print_heading(exposition->printer->out, exposition->name, family->help, family->shape);
        choose_labels(exposition, results->probe, measure, &results->groups[i]);
        print_samples(exposition, measure, result);
    }
}

static void print_family(struct printer *printer, const struct snapshot *snapshot,
                         const struct family *family, bool in_seconds)
{
    CLEANUP(exposition_deinit)
    struct exposition exposition = {.printer = printer, .family = family, .in_seconds = in_seconds};
    exposition.name =
        arena_printf(&exposition.arena, "xprobe_%s%s%s", family->name, in_seconds ? "_seconds" : "",
                     family->shape == SHAPE_COUNTER ? "_total" : "");
    for (size_t i = 0; i < snapshot->aggregate_count; i++) {
        const struct results *results = &snapshot->aggregates[i];
        for (size_t j = 0; j < results->probe->aggregate->measure_count; j++)
            print_measure(&exposition, results, j);
    }
}

static void print_dropped(struct printer *printer, const struct snapshot *snapshot)
{
    CLEANUP(exposition_deinit)
    struct exposition exposition = {.printer = printer, .name = "xprobe_dropped_hits_total"};
    print_heading(printer->out, exposition.name, "Hits that found no room for their key",
                  SHAPE_COUNTER);
    for (size_t i = 0; i < snapshot->aggregate_count; i++) {
        const struct results *results = &snapshot->aggregates[i];
        end_sample(begin_sample(&exposition, "", "event", results->probe->event),
                   results->dropped_hits, false);
    }
}

static void print_snapshot(struct printer *printer, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < ARRAY_LENGTH(families); i++) {
        print_family(printer, snapshot, &families[i], false);
        print_family(printer, snapshot, &families[i], true);
    }
    print_dropped(printer, snapshot);
}

const struct format format_prometheus = {
    .name = "prometheus",
    .for_machines = true,
    .is_exposition = true,
    .snapshot = print_snapshot,
};

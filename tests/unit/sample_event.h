/* One event of `handle` in /srv/app, with a record that the test fills in as BPF would. */
#pragma once

#include "output/format.h"

/* Tracing starts at 2030-01-02T12:04:11.204518Z, and at this time on the monotonic clock. */
#define SAMPLE_STARTED_NS INT64_C(5000000000)

struct sample_event {
    struct arena *arena;
    struct site site;
    struct record *record;
};

/* Lays out `values`. A leaf without a fetch gets one, and is readable until set otherwise. */
struct sample_event sample_event_create(struct arena *arena, struct value *values, size_t count);

void sample_set_status(struct sample_event *event, const struct value *value,
                       enum value_status status);
void sample_set_slot(struct sample_event *event, const struct value *value, const void *bytes,
                     size_t size);
void sample_set_string(struct sample_event *event, const struct value *value, const char *text);

struct printer sample_printer(struct buffer *out);
const char *sample_print(const struct sample_event *event, const struct format *format);

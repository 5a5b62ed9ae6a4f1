/* The output formats, one table each. A format only appends text, and an event is one line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "plan/frames.h"
#include "plan/results.h"
#include "plan/summary.h"

/* A zeroed struct with `out` set is ready for `sites`; `ready` needs the clocks too. */
struct printer {
    struct buffer *out;
    int64_t started_monotonic_ns;
    int64_t started_realtime_ns;
    const struct plan *plan;
    const struct site *const *sites; /* by id */
    struct frame_namer namer;

    /* The text format's time of day, which changes once a second. */
    int64_t shown_second;
    char shown_clock[sizeof "12:04:11"];
};

struct format {
    const char *name;
    bool for_machines;  /* nothing else may share its stream */
    bool is_cumulative; /* an interval never resets its aggregates */
    void (*sites)(struct printer *printer, const struct probe *probe);
    void (*ready)(struct printer *printer, size_t site_count);
    void (*event)(struct printer *printer, const struct site *site, const struct record *record);
    void (*snapshot)(struct printer *printer, const struct snapshot *snapshot);
    void (*summary)(struct printer *printer, const struct summary *summary); /* may be NULL */
};

extern const struct format format_text;
extern const struct format format_json;

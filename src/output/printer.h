/* What a format has to know, and what it remembers between its calls. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "bpf/record.h"
#include "output/screen.h"
#include "plan/frames.h"

struct site;

/* What a line of text had between its time and its values. The next often has the same. */
struct line_start {
    const struct site *site;
    uint32_t pid;
    char comm[RECORD_COMM_SIZE];
    struct buffer text;
};

/* To print sites, set only `out`; for a trace, also the fields up to `screen`. */
struct printer {
    struct buffer *out;
    int64_t started_monotonic_ns;
    int64_t started_realtime_ns;
    const struct plan *plan;
    struct frame_namer namer;
    struct screen screen;

    struct arena arena;
    struct table known;   /* CSV's columns, or the threads that Perfetto has the names of */
    int64_t shown_second; /* the text format's time of day changes once a second */
    char shown_clock[sizeof "12:04:11"];
    struct line_start line_starts[8]; /* by CPU */
    bool has_printed;
};

static inline void printer_deinit(struct printer *printer)
{
    for (size_t i = 0; i < ARRAY_LENGTH(printer->line_starts); i++)
        buffer_deinit(&printer->line_starts[i].text);
    arena_deinit(&printer->arena);
}

/* The frames of a value that is a stack or a symbol, and was read as `number`. */
static inline struct stack printer_stack(const struct printer *printer, uint64_t number)
{
    return printer->namer.stack(printer->namer.context, number);
}

/* 12:04:11, for a time on the monotonic clock. Returns the nanoseconds beyond that. */
int64_t printer_add_clock(struct printer *printer, struct buffer *out, int64_t monotonic_ns);

/* The output formats, one table each. A format only appends whole lines of text. */
#pragma once

#include "output/printer.h"
#include "plan/results.h"
#include "plan/summary.h"

/* Any function but `snapshot` may be NULL. */
struct format {
    const char *name;
    bool for_machines;  /* nothing else may share its stream */
    bool is_exposition; /* each snapshot has the totals so far, and supersedes the last */
    bool times_returns; /* it needs their durations, asked for or not */
    void (*sites)(struct printer *printer, const struct probe *probe);
    void (*ready)(struct printer *printer, size_t site_count);
    void (*event)(struct printer *printer, const struct site *site, const struct record *record);
    void (*snapshot)(struct printer *printer, const struct snapshot *snapshot);
    void (*summary)(struct printer *printer, const struct summary *summary);
};

extern const struct format format_text;
extern const struct format format_json;
extern const struct format format_csv;
extern const struct format format_folded;
extern const struct format format_perfetto;
extern const struct format format_prometheus;

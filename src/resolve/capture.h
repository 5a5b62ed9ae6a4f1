/* Decides how an operand is captured and shown: by its declared type, or by the user's :TYPE. */
#pragma once

#include "plan/plan.h"
#include "resolve/operand.h"

/* At one site. */
enum {
    CAPTURE_MOST_VALUES = 8192, /* members and elements included */
    CAPTURE_MOST_READS = 512,   /* values that are not copied in a block: each takes code */
    CAPTURE_MOST_ELEMENTS = EXPR_MOST_ELEMENTS,
    CAPTURE_MOST_LISTED = 16, /* of a slice or a vector */
};

struct capture_tally {
    size_t values;
    size_t reads;
};

static inline bool capture_tally_is_over(const struct capture_tally *tally)
{
    return tally->values > CAPTURE_MOST_VALUES || tally->reads > CAPTURE_MOST_READS;
}

struct capture {
    const struct evaluation *evaluation;
    uint32_t max_string;
    struct capture_tally *tally; /* at this site so far */
    unsigned depth;              /* how many structs and arrays the value is in */
    unsigned list_depth;         /* how many of those are slices or vectors */
};

/* `value` comes with its name and path set. */
MUST_CHECK struct error *capture_value(const struct capture *capture, struct operand operand,
                                       const struct cast *cast, struct value *value);

/* A member or an element, by its declared type. */
MUST_CHECK struct error *capture_part(const struct capture *capture, struct operand operand,
                                      struct value *value);

void capture_unavailable(struct arena *arena, enum value_status status, struct value *value);

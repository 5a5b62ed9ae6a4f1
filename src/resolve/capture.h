/* Decides how an operand is captured and shown: by its declared type, or by the user's :TYPE. */
#pragma once

#include "plan/plan.h"
#include "resolve/operand.h"

enum {
    CAPTURE_MOST_VALUES = 512,
    CAPTURE_MOST_ELEMENTS = EXPR_MOST_ELEMENTS
};

struct capture {
    const struct evaluation *evaluation;
    uint32_t max_string;
    size_t *value_count; /* at this site so far, members and elements included */
};

/* `value` comes with its name and path set. */
MUST_CHECK struct error *capture_value(const struct capture *capture, struct operand operand,
                                       const struct cast *cast, struct value *value);

void capture_unavailable(struct arena *arena, enum value_status status, struct value *value);

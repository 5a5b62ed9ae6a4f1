/* Captures strings and runs of bytes. */
#pragma once

#include "resolve/capture.h"

/* What a character pointer points to, or what a character array holds. */
void capture_declared_text(const struct capture *capture, struct operand operand,
                           struct value *value);

/* For string, ustring and bytes. Takes `cast` for one value, whatever its count. */
MUST_CHECK struct error *capture_text(const struct capture *capture, struct operand operand,
                                      const struct cast *cast, struct value *value);

/* Where the data is that a string or TYPE[N] reads through `operand`. */
MUST_CHECK struct error *capture_data_place(const struct capture *capture, struct operand operand,
                                            const struct cast *cast, struct place *place);

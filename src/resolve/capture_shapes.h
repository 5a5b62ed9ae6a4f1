/* Captures values whose shape only a hit can tell: slices, vectors and Rust's enums. */
#pragma once

#include "resolve/capture.h"

MUST_CHECK struct error *capture_sequence(const struct capture *capture, struct operand sequence,
                                          struct value *value);

MUST_CHECK struct error *capture_variants(const struct capture *capture, struct operand whole,
                                          struct value *value);

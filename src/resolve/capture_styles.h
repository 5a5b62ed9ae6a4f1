/* The types that show what a value stands for: ipv4, ipv6, sockaddr, argv and symbol. */
#pragma once

#include "resolve/capture.h"

MUST_CHECK struct error *capture_styled(const struct capture *capture, struct operand operand,
                                        const struct cast *cast, struct value *value);

/* Network addresses, as ip and ss print them. */
#pragma once

#include "base/buffer.h"
#include "plan/plan.h"

/* `style` is STYLE_IP, for 4 or 16 bytes, or STYLE_SOCKADDR. The result is not escaped. */
void address_text_add(struct buffer *out, enum value_style style, const char *bytes, size_t length);

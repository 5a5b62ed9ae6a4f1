/* Types for the C declarations in a tracepoint's format. Numbers, strings and pointers need nothing
 * else; the kernel's DWARF or BTF is opened only when a struct or an enum is looked into. */
#pragma once

#include "image/event_format.h"
#include "image/image.h"
#include "image/type.h"

/* It must last as long as the types that are made with it. */
struct kernel_opener {
    struct error *(*open)(void *context, struct image **image);
    void *context;
};

NEVER_NULL struct type *field_type(struct arena *arena, const struct kernel_opener *kernel,
                                   const struct event_field *field);

/* For a system call's parameter, whose format gives no size and no sign. */
NEVER_NULL struct type *field_type_declared(struct arena *arena, const struct kernel_opener *kernel,
                                            const char *declaration);

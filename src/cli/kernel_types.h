/* Finds the kernel's types for a probe that may be anywhere, such as one on a program that reads
 * $task. That takes neither the kernel's symbols nor its probes. */
#pragma once

#include "cli/targets.h"

/* A zeroed struct with `targets` is ready. */
struct kernel_types {
    struct targets *targets;
    struct image from_btf; /* has nothing else */
    struct image *image;   /* NULL until it has been looked for */
    const char *problem;   /* why there is none */
};

void kernel_types_deinit(struct kernel_types *types);

/* For a struct kernel_opener, whose context is a struct kernel_types. */
MUST_CHECK struct error *kernel_types_open(void *context, struct image **image);

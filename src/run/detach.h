/* Closes BPF links without keeping the user waiting. The kernel takes about a tenth of a second
 * over each kprobe, one at a time, and an inlined function can have a thousand. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The descriptors are closed on return. False if a child process is still closing its copies;
 * it ends by itself. */
bool detach_promptly(const int *links, size_t count);

/* Closes BPF links without keeping the user waiting. The kernel takes about a tenth of a second
 * over each kprobe, one at a time, and an inlined function can have a thousand. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* The descriptors are closed on return. Returns the child process that is still closing its
 * copies and ends by itself, or 0. */
pid_t detach_promptly(const int *links, size_t count);

/* On x86-64, newer kernels end a uretprobe with a system call that the traced program makes. Not
 * all of them let it past seccomp, and a program whose filter denies it crashes. */
#pragma once

#include <stdbool.h>

/* True unless this kernel is shown to be safe. It forks, and needs no privileges. */
bool seccomp_may_break_uretprobes(void);

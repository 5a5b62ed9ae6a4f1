/* The names that mean something else in a kernel: sys_NAME is the architecture's wrapper of that
 * system call, and a function whose callers have moved is its successor. */
#pragma once

#include "resolve/point.h"

/* As functions_collect, for any image. The instances keep the names that were asked for. */
MUST_CHECK struct error *kernel_functions_collect(struct point_search *search,
                                                  struct instances *stated);

/* :path, of a struct file, a struct path or a struct dentry. */
#pragma once

#include "resolve/capture.h"

/* Gives the address of the text, in the kernel. */
MUST_CHECK struct error *capture_path(const struct evaluation *evaluation, struct operand operand,
                                      const struct cast *cast, const struct fetch **address);

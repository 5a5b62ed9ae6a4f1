/* Where the running kernel keeps a task's ids and name. */
#pragma once

#include "bpf/control.h"

/* Zeros if they are not found at once. */
struct task_fields task_fields_find(void);

/* The names of errors, signals and system calls, as enums. */
#pragma once

#include "resolve/operand.h"

/* For CAST_ERRNO, CAST_SIGNAL and CAST_SYSCALL. `operand` is an integer or a pointer. */
void system_names_convert(struct arena *arena, enum cast_kind kind, struct operand *operand);

/* ENOENT, SIGKILL or NULL, for a program whose macros are not in its DWARF. */
bool system_names_find(struct arena *arena, const char *name, struct operand *operand);

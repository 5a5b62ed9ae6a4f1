/* All the architectures' tables, for whoever has no file to pick one by. */
#pragma once

#include "arch/arch.h"

/* NULL past the last. */
const struct arch *arch_at(size_t index);

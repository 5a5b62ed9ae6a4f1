/* Reduces a type to what a calling convention looks at. */
#pragma once

#include "arch/convention.h"
#include "base/arena.h"
#include "image/type.h"

struct abi_type abi_type_of(struct arena *arena, struct type *type);

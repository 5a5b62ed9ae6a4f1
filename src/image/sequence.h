/* Recognises the structs by which C++, Rust and Go hold a string or a run of elements. */
#pragma once

#include "image/type.h"

/* Sets `type->sequence` if it is one. Its members are read. `tag` is its name without any typedef,
 * and `space` that of the namespace around it; either may be empty. */
void sequence_recognize(struct arena *arena, struct type *type, const char *space, const char *tag);

/* clang only declares std::string, whose layout libstdc++'s ABI fixes. If `type` is that, this
 * completes it. */
bool sequence_define(struct arena *arena, struct type *type, const char *space, const char *tag);

/* Reads the variants of a Rust enum that carries data. */
#pragma once

#include "image/image.h"
#include "image/type.h"

/* `part` is the DW_TAG_variant_part of `type`. Each variant becomes one of its members. */
void rust_enum_read(struct image *image, Dwarf_Die *part, struct type *type);

/* Structs, unions, classes and enums from DWARF, whose contents are read when first needed. */
#pragma once

#include "image/image.h"
#include "image/type.h"

enum language dwarf_language_of(Dwarf_Die *die);

NEVER_NULL struct type *dwarf_tagged_type(struct image *image, Dwarf_Die *die, enum type_kind kind,
                                          const char *keyword);

/* False unless `die` is a member or a base that each object has. */
bool dwarf_member_from(struct image *image, Dwarf_Die *die, struct member *member);

uint64_t dwarf_enumerator_number(const struct type *type, Dwarf_Die *enumerator);

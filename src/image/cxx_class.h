/* What DWARF says of a C++ class besides its members. */
#pragma once

#include "image/image.h"
#include "image/type.h"

/* Sets `copied_as_bytes` or `passed_by_address`, or neither if that cannot be told. The members of
 * `type` are read. */
void cxx_class_find_passing(Dwarf_Die *die, struct type *type);

/* How many bytes before its address point an object's vtable has the offset of the virtual base
 * that `inheritance` stands for; 0 if it says anything else. */
uint64_t cxx_class_vtable_slot(Dwarf_Die *inheritance);

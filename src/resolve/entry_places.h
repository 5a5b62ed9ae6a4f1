/* DWARF often gives a parameter's stack slot, which is still empty at the first instruction:
 * always at -O0, and whenever its address is taken. The calling convention knows where it is
 * then, and is used when nothing in the DWARF contradicts it. */
#pragma once

#include "resolve/scope.h"

/* For a scope at the first instruction of an out-of-line function. */
void entry_places_correct(struct scope *scope);

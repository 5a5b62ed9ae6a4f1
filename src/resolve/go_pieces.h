/* Go describes a variable of several parts by a piece for each, but leaves out the gaps between
 * them or gets those wrong, and drops parts that are never used. */
#pragma once

#include "resolve/go_layout.h"
#include "resolve/location.h"

/* A value from the places of its parts. */
struct place go_place_of_parts(struct arena *arena, const struct go_layout *layout,
                               const struct place *parts);

/* `described` is what `expression` gives by DWARF's rules. The result is unavailable unless it is
 * certain which part each piece is. */
struct place go_pieces_correct(struct arena *arena, Dwarf_Die *variable,
                               const struct dwarf_expression *expression, struct place described);

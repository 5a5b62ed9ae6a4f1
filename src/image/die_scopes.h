/* The namespaces, classes and functions around a DWARF entry, which libdw does not link back to. */
#pragma once

#include "image/image.h"

#define ANONYMOUS_NAMESPACE "(anonymous namespace)"

/* The entry that stands where the source first declares it; `die` if it is that. */
Dwarf_Die die_declaration(Dwarf_Die *die);

/* The innermost around its declaration. `addr` is NULL at the top of a unit. */
Dwarf_Die die_scope(struct image *image, Dwarf_Die *die);

/* As in ns::Box<int>::get. It is empty for an entry with a NULL `addr`. */
NEVER_NULL const char *die_qualified_name(struct image *image, struct arena *arena, Dwarf_Die *die);

/* NULL unless it has a C++ or Rust symbol. */
const char *die_mangled_name(Dwarf_Die *die);

/* As a demangler would give it, even for a function whose symbol DWARF does not name. */
NEVER_NULL const char *die_function_name(struct image *image, struct arena *arena,
                                         Dwarf_Die *function, bool with_parameters);

/* A function's name in any language, without its parameters. NULL if it has none. */
const char *die_shown_name(struct image *image, struct arena *arena, Dwarf_Die *function,
                           bool demangles);

/* The names of the inline namespaces that it is in, which the source can leave out. */
struct strings die_inline_namespaces(struct image *image, struct arena *arena, Dwarf_Die *die);

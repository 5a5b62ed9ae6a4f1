/* Short forms of the libdw calls that every reader of DWARF entries repeats. Attributes are
 * looked up through DW_AT_abstract_origin and DW_AT_specification. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* Deeper nesting than this, of entries or of types, is taken for a cycle in a damaged file. */
enum {
    DIE_DEEPEST_NESTING = 200
};

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (Dwarf_Die child = die_first_child(parent); (child).addr; (child) = die_next(&(child)))

/* Both give an entry with a NULL `addr` at the end. */
Dwarf_Die die_first_child(Dwarf_Die *parent);
Dwarf_Die die_next(Dwarf_Die *die);

const char *die_string(Dwarf_Die *die, unsigned attribute);
uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);
bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
bool die_is_named(Dwarf_Die *die, const char *name);
/* Or a struct or a union. */
bool die_is_class(Dwarf_Die *die);

/* The entry that holds the source's view of an inlined or cloned one; `die` if it is that. */
Dwarf_Die die_origin(Dwarf_Die *die);
Dwarf_Die die_unit(Dwarf_Die *die);

struct source_position {
    const char *file; /* NULL if unknown */
    unsigned line;
    unsigned column;
};

struct source_position die_declared_at(Dwarf_Die *die);
struct source_position die_called_at(Dwarf_Die *inlined);
bool source_position_equal(struct source_position a, struct source_position b);

/* `file` without the folder that the compiler ran in. */
const char *die_shorten_path(Dwarf_Die *die, const char *file);

bool die_is_c(Dwarf_Die *die);
bool die_is_cxx(Dwarf_Die *die);
bool die_is_rust(Dwarf_Die *die);
bool die_is_go(Dwarf_Die *die);
bool die_is_assembly(Dwarf_Die *die);

bool die_is_from_gcc(Dwarf_Die *die);
/* Whether gcc was told to leave out what its version of DWARF does not define. */
bool die_is_strict(Dwarf_Die *die);
/* True only where the compiler says that `function` was built without optimisation. */
bool die_is_unoptimized(Dwarf_Die *function);
/* Built with -N. Such code still passes and keeps values as optimised code does. */
bool die_is_unoptimized_go(Dwarf_Die *die);

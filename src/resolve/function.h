/* Finds the functions that a point names, from an image's DWARF and then from its symbols. */
#pragma once

#include "resolve/copies.h"
#include "resolve/point.h"

/* Their entries as DWARF states them, which function_entries_refine has yet to check. */
MUST_CHECK struct error *functions_collect(struct point_search *search, struct instances *stated);

/* Adds to `search->found` the places that each call passes once. */
void function_entries_refine(struct point_search *search, struct instances *stated);

/* False if the copy has no code, or only continues a call. */
bool function_entry_of(const struct image *image, struct copy *copy, struct instance *instance);

/* Every instance of the function with exactly this name, by address. None is not an error. */
MUST_CHECK struct error *function_find(struct image *image, struct arena *arena, const char *name,
                                       struct instances *instances);

struct function_listing {
    bool with_inlined;
    bool demangles;
};

/* The names that can be probed, sorted and each once. */
MUST_CHECK struct error *function_names(struct image *image, struct arena *arena,
                                        struct function_listing how, struct strings *names);

/* The name of a function in `image` that is close to `name`, or NULL. */
const char *function_suggest(struct image *image, struct arena *arena, const char *name);

/* Whether `address` is in the part of a kernel that is freed once it has booted. */
bool function_is_boot_code(const struct image *image, uint64_t address);
bool instances_are_boot_code(const struct image *image, const struct instances *instances);

/* `symbol`'s name without the suffix of a clone. */
NEVER_NULL const char *function_of_symbol(struct arena *arena, const struct symbol *symbol);

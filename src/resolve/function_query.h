/* One of a point's names, and which symbols and DWARF entries it means in each language. */
#pragma once

#include "image/image.h"
#include "resolve/go_name.h"
#include "resolve/qualified_name.h"

struct function_query {
    struct image *image;
    struct arena *arena;
    struct pattern name;
    bool is_go;
    struct go_name go;
    bool is_qualified; /* it may mean a C++ or Rust function by more than DWARF's name for it */
    bool is_mangled;
    struct qualified_name qualified; /* unless it is a glob */
    /* What DWARF's name for the function starts with; NULL if that can be anything. */
    const char *stem;
    bool stem_is_whole;    /* only template arguments can follow it */
    const char *clue;      /* a word that its symbol has to hold, or NULL */
    struct table verdicts; /* by a function's origin, which all its copies share */
};

/* What a function was matched as. `name` is NULL if it was not. */
struct function_match {
    const char *name;
    const char *title; /* for an event, if `name` will not do */
};

/* Without an `image`, it is only for function_query_symbol. */
struct function_query function_query_for(struct image *image, struct arena *arena,
                                         struct pattern name);

/* Whether function_query_units gives every unit, and has not checked their lines. */
bool function_query_is_broad(const struct function_query *query);
MUST_CHECK struct error *function_query_units(const struct function_query *query,
                                              struct units *units);

/* `is_c` tells of the unit that the entry is in. */
struct function_match function_query_entry(struct function_query *query, Dwarf_Die *function,
                                           bool is_c);
struct function_match function_query_symbol(const struct function_query *query,
                                            const struct symbol *symbol);

/* For a name that matched nothing: an error if it is a C function's with values in parentheses.
 * `span` is that of the point's names. */
MUST_CHECK struct error *function_query_refuse_call(const struct function_query *query,
                                                    struct span span);

/* The local variables that the source can name at an instance, by C's rules of scope. */
#pragma once

#include "resolve/instance.h"

struct local {
    const char *name;
    Dwarf_Die declared;
    Dwarf_Die concrete;    /* with its location in this copy; addr is NULL if there is none */
    Dwarf_Die enumeration; /* around it, if it is an enumerator */
    unsigned depth;        /* of its block */
    bool is_unborn;        /* the probed line declares it, and has not run yet */
    bool is_doubtful;      /* its block may have ended */
    bool is_ambiguous;     /* it is doubtful, and the name may mean a variable further out */
};

struct locals {
    struct local *items; /* one for each name */
    size_t count;
};

/* At a call, only the function's outermost statics. */
struct locals locals_in_scope(const struct instance *instance, struct arena *arena);

/* The line of the first local of this name in any block of `function`, or 0. */
unsigned local_declared_on(Dwarf_Die *function, const char *name);

/* Whether it has one address for all calls. */
bool local_is_static(Dwarf_Die *variable);

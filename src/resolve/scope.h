/* The variables that can be named at a site, each with its type and its place. */
#pragma once

#include "image/type.h"
#include "resolve/instance.h"
#include "resolve/location.h"

struct variable {
    const char *name; /* NULL for an unnamed parameter */
    struct type *type;
    struct location location;
    bool is_described; /* this instance has an entry for it, with or without a location */
};

struct scope {
    struct frame frame;
    Dwarf_Die prototype; /* addr is NULL if DWARF does not describe the function */
    struct variable *parameters;
    size_t parameter_count;
};

/* `frame` is at the instance's entry, or after its prologue. */
void scope_init(struct scope *scope, const struct frame *frame, const struct instance *instance);

const struct variable *scope_find(const struct scope *scope, const char *name);
/* Whether the function has a local variable of this name, in any block. */
bool scope_has_local(const struct scope *scope, const char *name);

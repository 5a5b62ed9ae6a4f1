/* The variables that can be named at a site, each with its type and its place. */
#pragma once

#include "base/table.h"
#include "image/type.h"
#include "resolve/instance.h"
#include "resolve/location.h"

enum variable_kind {
    VARIABLE_PARAMETER,
    VARIABLE_LOCAL, /* a function's statics too */
    VARIABLE_GLOBAL,
    VARIABLE_ENUMERATOR,
};

struct variable {
    enum variable_kind kind;
    const char *name; /* NULL for an unnamed parameter */
    struct type *type;
    struct location location;
    Dwarf_Die die; /* this instance's entry for it, with or without a location; else addr is NULL */
};

/* Why the parameters of a kernel function are not known, and what to do instead. */
struct doubt {
    const char *cause; /* NULL if there is none */
    const char *cure;
};

struct scope {
    struct frame frame;
    Dwarf_Die prototype; /* addr is NULL if DWARF does not describe the function */
    bool is_described;   /* by DWARF or in another way: its variables are known */
    struct doubt doubt;
    const struct fetch *saved_registers; /* of a system call's caller; NULL anywhere else */
    struct type *result_type;
    bool is_variadic;
    struct variable *variables; /* the parameters, then the locals in scope */
    size_t variable_count;
    size_t parameter_count;
    struct variable *unborn; /* the locals that the probed line itself declares */
    size_t unborn_count;
    struct variable *borrowed; /* the enumerators and externs that its blocks declare */
    size_t borrowed_count;
    bool at_inlined_entry;                     /* the site stands for the call of an inlined copy */
    const struct tracepoint_match *tracepoint; /* NULL in code */
    struct table *searched_names; /* what global_find has learnt, for all of a probe's sites */
};

/* `frame` is at the instance's entry, or after its prologue. */
void scope_init(struct scope *scope, const struct frame *frame, const struct instance *instance,
                struct table *searched_names);

/* Replaces the variables with the prototype's parameters, which the caller has yet to place. */
void scope_declare(struct scope *scope, const struct prototype *prototype);

/* Among what the function itself declares; NULL if there is none. */
const struct variable *scope_find_local(const struct scope *scope, const char *name);

/* Looks `name` up as the function's language would. If there is none, the error is ERROR_NOT_FOUND,
 * and says what there is. `span` and `where` are for that message. */
MUST_CHECK struct error *scope_find(const struct scope *scope, const char *name, struct span span,
                                    const char *where, const struct variable **variable);

/* For a scope without a prototype. */
NEVER_NULL MUST_CHECK struct error *scope_explain_no_dwarf(const struct scope *scope,
                                                           struct span span, const char *function);

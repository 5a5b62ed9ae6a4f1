/* Lambdas, closures and coroutines: code that uses variables which are not its own. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Whether an artificial variable of `function` stands for one of the source: g++ makes one for what
 * a lambda captures, and for each parameter of a coroutine. */
bool closure_stands_in(Dwarf_Die *function, const char *name);

/* Whether an inlined copy goes on with a coroutine, and so is no call of it. */
bool coroutine_is_resumed_by(Dwarf_Die *inlined, Dwarf_Die *outer);

/* A parameter or variable of `function`, in any of its blocks. `addr` is NULL if there is none. */
Dwarf_Die closure_variable_in(Dwarf_Die *function, const char *name);

/* Whether a Go function, or one that it is a closure in, has a variable of that name. */
bool closure_hides_go_name(Dwarf_Die *function, const char *name);

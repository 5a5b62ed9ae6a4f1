/* A C++ compiler gives a constructor or destructor several variants, and a virtual method thunks.
 * Some only pass the call on to another, and others hold a copy of the code. A call has to fire in
 * just one of them. */
#pragma once

#include "image/image.h"
#include "resolve/instance.h"

bool symbol_is_thunk(const char *symbol);

/* Whether every call through `instance` goes on to a variant that fires. */
bool instance_is_wrapper(struct image *image, const struct instance *instance);

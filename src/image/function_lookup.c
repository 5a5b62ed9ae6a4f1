#include "image/function_lookup.h"

bool symbols_have_function(const struct symbols *symbols, const char *name)
{
    for (size_t i = 0; i < symbols->count; i++) {
        if (symbol_is_function(&symbols->items[i], name))
            return true;
    }
    return false;
}

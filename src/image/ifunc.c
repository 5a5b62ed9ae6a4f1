#include "image/ifunc.h"

#include <inttypes.h>
#include <string.h>

static struct error *refuse(const struct image *image, const struct symbol *ifunc,
                            struct addresses known)
{
    struct error *error = error_create(
        ERROR_FAILED, "'%s' in %s is an IFUNC, and not all of its implementations can be found",
        ifunc->name, image->file.path);
    error_hint(error, "its resolver can return an address from a table, another file or the vDSO");
    if (known.count == 0)
        return error_hint(error, "probe the implementations by their own names, or the callers");
    const struct symbol *symbol = symbols_containing(&image->symbols, known.items[0], NULL);
    if (symbol && symbol->address == known.items[0])
        return error_hint(error, "probe the callers, or one implementation such as %s",
                          symbol->name);
    return error_hint(error, "probe the callers, or one implementation such as %#" PRIx64,
                      known.items[0]);
}

struct error *ifunc_implementations(const struct image *image, struct arena *arena,
                                    const struct symbol *ifunc, struct addresses *out)
{
    struct result_set results = results_of_function(image, arena, ifunc->address);
    *out = (struct addresses){.items = results.known.items};
    for (size_t i = 0; i < results.known.count; i++) {
        uint64_t address = results.known.items[i];
        /* A call through NULL reaches no function, so none is missed. */
        if (address == 0)
            continue;
        const char *section = image_code_section(image, address);
        /* A stub in .plt, .plt.sec or .iplt stands for a function elsewhere. */
        if (!section || strstr(section, "plt") || address == ifunc->address)
            results.has_unknown = true;
        else
            out->items[out->count++] = address;
    }
    return results.has_unknown || out->count == 0 ? refuse(image, ifunc, *out) : NULL;
}

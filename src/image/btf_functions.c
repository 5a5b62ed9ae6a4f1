#include "image/btf_functions.h"

#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "image/btf_file.h"
#include "image/btf_names.h"

struct btf_functions {
    struct btf_function *items; /* in the order of the BTF */
    size_t count;
    struct table by_name;
};

static void add_prototypes(struct btf_functions *functions, struct image *image)
{
    const struct btf *btf = image->btf;
    uint32_t first = btf_first_own_id(btf);
    uint32_t end = btf__type_cnt(btf);
    functions->items = arena_alloc(&image->arena, (end - first) * sizeof *functions->items);
    for (uint32_t id = first; id < end; id++) {
        const struct btf_type *entry = btf__type_by_id(btf, id);
        const char *name = btf_is_func(entry) ? btf_name(btf, entry->name_off) : NULL;
        const struct btf_type *prototype = name ? btf__type_by_id(btf, entry->type) : NULL;
        if (!prototype || !btf_is_func_proto(prototype))
            continue;
        void **slot = table_at(&functions->by_name, &image->arena, name, strlen(name));
        if (!*slot) {
            functions->items[functions->count] =
                (struct btf_function){.name = name, .prototype = prototype};
            *slot = &functions->items[functions->count++];
        }
        ((struct btf_function *)*slot)->prototype_count++;
    }
}

static void add_symbols(struct btf_functions *functions, const struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->items[i];
        struct btf_function *function =
            table_get(&functions->by_name, symbol->name, strcspn(symbol->name, "."));
        if (!function || !symbol_is_function(symbol, function->name))
            continue;
        function->symbol = symbol;
        function->symbol_count++;
        function->clone_count += symbol_is_clone(symbol);
    }
}

const struct btf_function *btf_function_named(struct image *image, const char *name)
{
    if (!image->btf)
        return NULL;
    if (!image->btf_functions) {
        image->btf_functions = arena_alloc(&image->arena, sizeof *image->btf_functions);
        add_prototypes(image->btf_functions, image);
        add_symbols(image->btf_functions, &image->symbols);
    }
    return table_get(&image->btf_functions->by_name, name, strlen(name));
}

/* An encoder that goes file by file keeps the first prototype that it meets, so a function's
 * neighbours in the BTF are its neighbours in the code. One that sorts by name has compared them.
 */
bool btf_function_is_astray(const struct image *image, const struct btf_function *function)
{
    enum {
        NEIGHBOURS = 8,
        FARTHEST_SYMBOL = 500
    };
    const struct btf_functions *functions = image->btf_functions;
    size_t index = (size_t)(function - functions->items);
    size_t first = index - SMALLER(index, (size_t)NEIGHBOURS);
    size_t end = SMALLER(index + NEIGHBOURS + 1, functions->count);
    bool is_sorted = true;
    for (size_t i = first; i < end; i++) {
        const struct btf_function *other = &functions->items[i];
        if (i != index && other->symbol && function->symbol &&
            labs(other->symbol - function->symbol) < FARTHEST_SYMBOL)
            return false;
        is_sorted &= i == first || strcmp(other[-1].name, other->name) < 0;
    }
    return !is_sorted;
}

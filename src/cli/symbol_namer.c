#include "cli/symbol_namer.h"

#include "base/table.h"
#include "cli/kernel_target.h"
#include "image/unique_symbol.h"

struct namer {
    struct targets *targets;
    struct table by_object; /* to a struct unique_symbols */
};

static struct unique_symbols *symbols_of(struct namer *namer, const struct object *object)
{
    struct arena *arena = &namer->targets->arena;
    uintptr_t key = (uintptr_t)object;
    void **symbols = table_at(&namer->by_object, arena, &key, sizeof key);
    for (struct target *target = namer->targets->opened; target && !*symbols;
         target = target->next) {
        if (&target->object == object)
            *symbols = arena_copy(arena, &(struct unique_symbols){.image = target->image},
                                  sizeof(struct unique_symbols));
    }
    return *symbols;
}

/* A module may share the name, and some kernels list no variables. */
static bool kernel_would_miss(struct targets *targets, const struct object *object,
                              const char *name)
{
    if (targets->vmlinux && !targets->features)
        return false;
    const struct kallsyms *kallsyms;
    struct error *error = targets_kallsyms(targets, &kallsyms);
    bool is_listed = !error && kallsyms_of(kallsyms, object->module).count;
    error_destroy(error);
    size_t count = 0;
    for (size_t i = 0; is_listed && i < kallsyms->count; i++)
        count += strcmp(kallsyms->entries[i].name, name) == 0;
    return is_listed && count != 1;
}

static const char *name_address(void *context, const struct object *object, uint64_t address,
                                uint64_t *offset)
{
    struct namer *namer = context;
    struct unique_symbols *symbols = symbols_of(namer, object);
    const char *name = symbols ? unique_symbol_at(symbols, address, offset) : NULL;
    return name && !kernel_would_miss(namer->targets, object, name) ? name : NULL;
}

struct symbol_namer symbol_namer_for(struct targets *targets)
{
    struct namer namer = {.targets = targets};
    return (struct symbol_namer){name_address, arena_copy(&targets->arena, &namer, sizeof namer)};
}

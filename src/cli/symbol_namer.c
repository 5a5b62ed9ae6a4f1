#include "cli/symbol_namer.h"

#include "base/table.h"
#include "cli/kernel_target.h"
#include "image/unique_symbol.h"

struct namer {
    struct targets *targets;
    struct table by_image; /* to a struct unique_symbols */
};

static const char *unique_in(struct namer *namer, struct image *image, uint64_t address,
                             uint64_t *offset)
{
    struct arena *arena = &namer->targets->arena;
    uintptr_t key = (uintptr_t)image;
    void **symbols = table_at(&namer->by_image, arena, &key, sizeof key);
    if (!*symbols)
        *symbols = arena_copy(arena, &(struct unique_symbols){.image = image},
                              sizeof(struct unique_symbols));
    return unique_symbol_at(*symbols, address, offset);
}

/* A module may share the name, and some kernels list no variables. */
static bool kernel_would_miss(struct targets *targets, const char *module, const char *name)
{
    if (targets->vmlinux && !targets->features)
        return false;
    const struct kallsyms *kallsyms;
    struct error *error = targets_kallsyms(targets, &kallsyms);
    if (error) {
        error_destroy(error);
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < kallsyms->count; i++)
        count += strcmp(kallsyms->entries[i].name, name) == 0;
    struct kallsyms own = kallsyms_of(kallsyms, module);
    return own.count ? count != 1 || !kallsyms_find(&own, name) : count != 0;
}

static const char *name_in(struct namer *namer, struct image *image, uint64_t address,
                           uint64_t *offset)
{
    const char *name = unique_in(namer, image, address, offset);
    return name && !kernel_would_miss(namer->targets, image->module, name) ? name : NULL;
}

static const char *name_from_module(struct namer *namer, struct image *module, uint64_t address,
                                    uint64_t *offset)
{
    uint64_t shift = 0;
    uint64_t other;
    struct image *kernel =
        module->host.kernel ? module->host.kernel(module->host.context, module, &shift) : NULL;
    if (image_loads(module, address)) {
        const char *name = name_in(namer, module, address, offset);
        return name && kernel && image_symbol_address(kernel, name, &other) ? NULL : name;
    }
    if (!kernel || !image_loads(kernel, address - shift))
        return NULL;
    const struct object *object = &namer->targets->kernel->object;
    *offset = address - shift - object->anchor_address;
    return object->anchor;
}

static const char *name_address(void *context, const struct object *object, uint64_t address,
                                uint64_t *offset)
{
    struct namer *namer = context;
    const struct target *target = namer->targets->opened;
    while (&target->object != object)
        target = target->next;
    return object->module ? name_from_module(namer, target->image, address, offset)
                          : name_in(namer, target->image, address, offset);
}

struct symbol_namer symbol_namer_for(struct targets *targets)
{
    struct namer namer = {.targets = targets};
    return (struct symbol_namer){name_address, arena_copy(&targets->arena, &namer, sizeof namer)};
}

#include "run/kernel_btf.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>

#include "base/system.h"
#include "image/btf_file.h"

struct btf_object {
    const char *name;
    struct btf *types; /* NULL if there are none */
    int fd;            /* of a module's, or -1 */
    struct btf_object *next;
};

#define KERNEL_NAME "vmlinux"

void kernel_btf_deinit(struct kernel_btf *btf)
{
    for (struct btf_object *object = btf->objects; object; object = object->next) {
        btf__free(object->types);
        fd_close(&object->fd);
    }
    arena_deinit(&btf->arena);
}

static int open_module_btf(const char *module)
{
    for (uint32_t id = 0; bpf_btf_get_next_id(id, &id) == 0;) {
        char name[64] = "";
        struct bpf_btf_info info;
        memset(&info, 0, sizeof info);
        info.name = (uintptr_t)name;
        info.name_len = sizeof name;
        uint32_t size = sizeof info;
        int fd = bpf_btf_get_fd_by_id(id);
        if (fd >= 0 && bpf_obj_get_info_by_fd(fd, &info, &size) == 0 && info.kernel_btf &&
            strcmp(name, module) == 0)
            return fd;
        fd_close(&fd);
    }
    return -1;
}

static const struct btf_object *object_of(struct kernel_btf *btf, const char *module)
{
    const char *name = module ? module : KERNEL_NAME;
    for (const struct btf_object *known = btf->objects; known; known = known->next) {
        if (strcmp(known->name, name) == 0)
            return known;
    }
    struct btf *base = module ? object_of(btf, NULL)->types : NULL;
    struct btf_object *object = arena_alloc(&btf->arena, sizeof *object);
    *object = (struct btf_object){name, NULL, base ? open_module_btf(module) : -1, btf->objects};
    btf->objects = object;
    if (!module || object->fd >= 0)
        error_destroy(
            btf_from_file(arena_printf(&btf->arena, BTF_FOLDER "/%s", name), base, &object->types));
    return object;
}

static const struct btf_type *underlying(const struct btf *types, uint32_t id)
{
    const struct btf_type *type = btf__type_by_id(types, id);
    while (btf_is_mod(type) || btf_is_typedef(type))
        type = btf__type_by_id(types, type->type);
    return type;
}

/* 0 unless it is an integer or a pointer that fits a register. */
static unsigned describe_slot(const struct btf *types, uint32_t id, unsigned slot,
                              struct prototype *prototype)
{
    const struct btf_type *type = underlying(types, id);
    if (btf_is_ptr(type)) {
        if (!btf_is_struct(underlying(types, type->type)))
            prototype->opaque_slots |= 1U << slot;
        return 64;
    }
    return (btf_is_int(type) || btf_is_any_enum(type)) && type->size <= 8 ? type->size * 8 : 0;
}

bool kernel_btf_prototype(struct kernel_btf *btf, const char *module, const char *function,
                          struct prototype *prototype)
{
    const struct btf_object *object = object_of(btf, module);
    const struct btf *types = object->types;
    int id = types ? btf__find_by_name_kind(types, function, BTF_KIND_FUNC) : -1;
    if (id < 0 || (uint32_t)id < btf_first_own_id(types))
        return false;
    const struct btf_type *type =
        btf__type_by_id(types, btf__type_by_id(types, (uint32_t)id)->type);
    *prototype = (struct prototype){
        .flavour = {.type = BPF_PROG_TYPE_TRACING,
                    .attach_type = BPF_TRACE_FENTRY,
                    .btf_id = (uint32_t)id,
                    .btf_fd = module ? object->fd : 0},
        .argument_count = btf_vlen(type),
    };
    if (prototype->argument_count > PROTOTYPE_MOST_ARGUMENTS)
        return false;
    /* "..." is a parameter of type void. */
    for (unsigned i = 0; i < prototype->argument_count; i++) {
        unsigned bits = describe_slot(types, btf_params(type)[i].type, i, prototype);
        if (!bits)
            return false;
        prototype->argument_bits[i] = (uint8_t)bits;
    }
    return !type->type || describe_slot(types, type->type, prototype->argument_count, prototype);
}

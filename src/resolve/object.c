#include "resolve/object.h"

#include "base/path.h"

static struct error *check_kernel(const struct image *image, struct object *object)
{
    const char *path = image->file.path;
    uint64_t banner;
    object->anchor = image->arch->kernel_anchor;
    if (image->module)
        return NULL;
    if (image->is_from_kallsyms &&
        !image_symbol_address(image, object->anchor, &object->anchor_address))
        object->anchor = "_stext";
    if (image->symbols.count == 0)
        return error_hint(error_create(ERROR_FAILED, "%s has no DWARF and no symbols", path),
                          "-k needs an unstripped vmlinux, such as the one in the kernel's debug "
                          "package");

    if (!image_symbol_address(image, object->anchor, &object->anchor_address) ||
        !(image->is_from_kallsyms || image_symbol_address(image, "linux_banner", &banner)))
        return error_hint(error_create(ERROR_FAILED, "%s is not a Linux kernel", path),
                          "-k takes a vmlinux; for a program or library, use -x");
    return NULL;
}

static struct error *check_program(const struct image *image)
{
    const char *path = image->file.path;
    if (elf_section_bytes(image->file.elf, "__param").size &&
        elf_section_bytes(image->file.elf, ".init.text").size)
        return error_hint(error_create(ERROR_FAILED, "%s is a kernel, not a program", path),
                          "name it with -k instead of -x");
    if (!elf_file_has_code(&image->file))
        return error_hint(error_create(ERROR_FAILED, "%s holds no code", path),
                          "if it is a debug file, name the program that it belongs to");
    return NULL;
}

struct error *resolve_object(struct image *image, enum object_kind kind, struct object *object)
{
    image->is_kernel = kind == OBJECT_KERNEL;
    *object = (struct object){.kind = kind,
                              .path = path_absolute(&image->arena, image->file.path),
                              .fd = image->file.fd,
                              .arch = image->arch,
                              .module = image->module};
    return kind == OBJECT_KERNEL ? check_kernel(image, object) : check_program(image);
}

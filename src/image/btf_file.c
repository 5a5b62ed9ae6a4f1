#include "image/btf_file.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>

#include "base/memory_file.h"
#include "image/function_lookup.h"

static struct error *parse(const char *path, const char *shown, struct btf *base, struct btf **btf)
{
    libbpf_print_fn_t printer = libbpf_set_print(NULL);
    *btf = btf__parse_raw_split(path, base);
    int number = errno;
    libbpf_set_print(printer);
    if (*btf || number == ENOENT)
        return NULL;
    if (number == EACCES)
        return error_from_errno(number, "cannot read the BTF in %s", shown);
    return error_create(ERROR_FAILED, "the BTF in %s is damaged, or newer than libbpf %s", shown,
                        libbpf_version_string());
}

struct error *btf_from_file(const char *path, struct btf *base, struct btf **btf)
{
    return parse(path, path, base, btf);
}

struct error *btf_from_section(const struct elf_file *file, struct btf *base, struct btf **btf)
{
    struct bytes section = elf_section_bytes(file->elf, ".BTF");
    *btf = NULL;
    if (!section.size)
        return NULL;
    /* libbpf 1.1 declares btf__new_split, but does not export it. */
    CLEANUP(memory_file_close) struct memory_file copy;
    TRY(memory_file_create(&copy, section, "BTF"));
    return parse(copy.path, file->path, base, btf);
}

uint32_t btf_first_own_id(const struct btf *btf)
{
    const struct btf *base = btf__base_btf(btf);
    return base ? btf__type_cnt(base) : 1;
}

/* Names are offsets that count on from the base's, so another base turns them into scraps. A few
 * are missing anyway: a loaded module has dropped the functions that start it. */
bool btf_fits_image(const struct btf *btf, const struct image *image)
{
    enum {
        SAMPLES = 32
    };
    unsigned tried = 0;
    unsigned found = 0;
    for (uint32_t id = btf_first_own_id(btf); id < btf__type_cnt(btf) && tried < SAMPLES; id++) {
        const struct btf_type *type = btf__type_by_id(btf, id);
        if (!btf_is_func(type))
            continue;
        tried++;
        const char *name = btf__name_by_offset(btf, type->name_off);
        found += name && *name && symbols_have_function(&image->symbols, name);
    }
    return 2 * found >= tried;
}

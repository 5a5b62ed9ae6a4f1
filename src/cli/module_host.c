#include "cli/module_host.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/kernel_target.h"
#include "image/running_kernel.h"

static bool succeeded(struct error *error)
{
    bool is_fine = !error;
    error_destroy(error);
    return is_fine;
}

static struct image *kernel_image(struct targets *targets)
{
    struct target *kernel;
    return succeeded(targets_kernel(targets, &kernel)) ? kernel->image : NULL;
}

bool targets_kernel_is_running(struct targets *targets)
{
    if (targets->features || (!targets->vmlinux && !targets->kallsyms))
        return true;
    const struct image *kernel = targets->vmlinux ? kernel_image(targets) : NULL;
    return kernel && succeeded(running_kernel_check(&kernel->file, &targets->arena));
}

/* From "Linux version 6.1.0-9-amd64 (...". NULL if the file has no data. */
static const char *release_in_banner(const struct image *kernel, struct arena *arena)
{
    static const char lead[] = "Linux version ";
    uint64_t address;
    GElf_Shdr header;
    const char *section = image_symbol_address(kernel, "linux_banner", &address)
                              ? elf_file_section_at(&kernel->file, address, SHF_ALLOC)
                              : NULL;
    if (!section || !elf_find_section(kernel->file.elf, section, &header))
        return NULL;
    struct reader reader = {.bytes = elf_file_section_contents(&kernel->file, &header),
                            .position = address - header.sh_addr};
    struct bytes bytes = reader_bytes(&reader, sizeof lead + sizeof(struct utsname){0}.release);
    char *banner = bytes.size ? arena_strndup(arena, (const char *)bytes.data, bytes.size) : NULL;
    if (!banner || !text_starts_with(banner, lead))
        return NULL;
    *strchrnul(banner + strlen(lead), ' ') = '\0';
    return banner + strlen(lead);
}

/* NULL if it is not known. */
static const char *kernel_release(struct targets *targets)
{
    struct utsname system;
    if (targets_kernel_is_running(targets) && uname(&system) == 0)
        return arena_strdup(&targets->arena, system.release);
    const struct image *kernel = targets->vmlinux ? kernel_image(targets) : NULL;
    return kernel ? release_in_banner(kernel, &targets->arena) : NULL;
}

const struct module_catalog *targets_catalog(struct targets *targets)
{
    struct arena *arena = &targets->arena;
    if (targets->catalog)
        return targets->catalog;
    targets->catalog = arena_alloc(arena, sizeof *targets->catalog);
    const char *release = kernel_release(targets);
    module_catalog_read(targets->catalog, targets->paths, release ? release : "unknown", arena);
    if (targets->catalog->names.count == 0 && targets->paths->symfs && !targets->features &&
        !(targets->vmlinux && release) && (release = module_only_release(targets->paths, arena)))
        module_catalog_read(targets->catalog, targets->paths, release, arena);
    return targets->catalog;
}

bool targets_kernel_fits(struct targets *targets, const struct image *module)
{
    if (module->is_from_kallsyms || targets->features)
        return true;
    const char *wanted = module_file_release(&module->file, &targets->arena);
    const char *release = kernel_release(targets);
    /* A kernel that the user named and that does not tell its release is taken on trust. */
    if (wanted && release ? strcmp(wanted, release) != 0 : !targets->vmlinux && !targets->kallsyms)
        return false;
    const struct image *kernel = kernel_image(targets);
    return kernel && kernel->arch == module->arch;
}

const struct kallsyms *targets_kallsyms_if_any(struct targets *targets)
{
    const struct kallsyms *kallsyms;
    return succeeded(targets_kallsyms(targets, &kallsyms)) ? kallsyms : NULL;
}

/* A saved copy may be from another boot, when everything lay elsewhere. */
static const struct kallsyms *addresses_around(struct targets *targets)
{
    return targets->features && targets->kallsyms ? NULL : targets_kallsyms_if_any(targets);
}

static struct image *find_kernel(void *context, const struct image *module, uint64_t *shift)
{
    struct targets *targets = context;
    struct image *kernel = targets_kernel_fits(targets, module) ? kernel_image(targets) : NULL;
    if (shift)
        *shift = 0;
    if (!kernel || !shift || !module->has_real_addresses)
        return kernel;
    const struct kallsyms *kallsyms = addresses_around(targets);
    const struct kallsyms_entry *start = kallsyms ? kallsyms_find(kallsyms, "_stext") : NULL;
    uint64_t linked_at;
    if (!start || !image_symbol_address(kernel, "_stext", &linked_at))
        return NULL;
    *shift = start->address - linked_at;
    return kernel;
}

/* kallsyms gives a module's symbol a capital letter only if it is exported. */
static bool find_export(void *context, const struct image *module, const char *name,
                        uint64_t *address)
{
    const struct kallsyms *kallsyms = module->has_real_addresses ? addresses_around(context) : NULL;
    for (size_t i = kallsyms ? kallsyms->count : 0; i-- > 0 && kallsyms->entries[i].module;) {
        const struct kallsyms_entry *entry = &kallsyms->entries[i];
        if (strchr("BDRT", entry->type) && strcmp(entry->name, name) == 0) {
            *address = entry->address;
            return true;
        }
    }
    return false;
}

struct module_host targets_module_host(struct targets *targets)
{
    return (struct module_host){targets, find_kernel, find_export};
}

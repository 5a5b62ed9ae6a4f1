#include "resolve/resolve.h"

#include <string.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"
#include "resolve/code.h"
#include "resolve/site.h"
#include "resolve/twins.h"

static struct error *check_kernel(const struct image *image, struct object *object)
{
    const char *path = image->file.path;
    uint64_t banner;
    if (image->symbols.count == 0 || !image->dwarf)
        return error_hint(error_create(ERROR_FAILED, "%s has no DWARF", path),
                          "-k needs an unstripped vmlinux, such as the one in the kernel's debug "
                          "package");
    Elf *elf = dwarf_getelf(image->dwarf);
    if (!elf_symbol_address(elf, image->arch->kernel_anchor, &object->anchor_address) ||
        !elf_symbol_address(elf, "linux_banner", &banner))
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
    *object = (struct object){.kind = kind,
                              .path = path_absolute(&image->arena, image->file.path),
                              .fd = image->file.fd,
                              .arch = image->arch};
    return kind == OBJECT_KERNEL ? check_kernel(image, object) : check_program(image);
}

PRINTF_LIKE(3)
static void warn(struct plan *plan, const struct probe *probe, const char *format, ...)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    strings_add(&plan->warnings, &plan->arena,
                arena_printf(&plan->arena, "%s: %s", probe->event, buffer_text(&text)));
}

static bool is_boot_code(const struct resolve_request *request, uint64_t address)
{
    const char *section = image_code_section(request->image, address);
    return request->object->kind == OBJECT_KERNEL && section &&
           (text_starts_with(section, ".init.") || strcmp(section, ".exit.text") == 0);
}

/* The kernel checks its own instruction boundaries. For a program, nobody else does. */
static const char *hazard_at(const struct resolve_request *request, const struct instance *instance,
                             const struct site *site)
{
    if (request->object->kind == OBJECT_KERNEL)
        return NULL;
    uint64_t start =
        site->symbol[0] ? site->address - site->symbol_offset : instance->function_entry;
    return code_uprobe_hazard(request->image, start, site->address);
}

static void warn_about_loop(const struct resolve_request *request, struct plan *plan,
                            const struct instance *instance, const struct site *site)
{
    const struct symbol *symbol = symbols_containing(&request->image->symbols, site->address, "");
    bool at_symbol =
        instance->kind != INSTANCE_INLINED && symbol && symbol->address == site->address;
    if (instance->entry_in_loop ||
        (at_symbol && !code_runs_once_per_call(request->image, symbol, site->address)))
        warn(plan, site->probe,
             "the function loops back to %s, so each turn of that loop is a hit too", site->name);
}

static void warn_about_twin(const struct resolve_request *request, struct plan *plan,
                            const struct instance *instance, const struct site *site)
{
    const char *twin = instance->kind == INSTANCE_INLINED
                           ? NULL
                           : twin_at(request->image, &plan->arena, instance->entry.address,
                                     request->spec->point.function);
    if (twin)
        warn(plan, site->probe,
             "it was merged with the identical function %s, whose calls are hits too", twin);
}

static struct error *add_sites(const struct resolve_request *request,
                               const struct instances *instances, struct plan *plan,
                               struct probe *probe, struct arg_outcome *outcomes)
{
    size_t inexact = 0;
    const char *why_none = "it is boot code, which the kernel has freed";
    probe->sites = arena_alloc(&plan->arena, instances->count * sizeof *probe->sites);
    for (size_t i = 0; i < instances->count; i++) {
        const struct instance *instance = &instances->items[i];
        /* It can never run again, so no call is missed. */
        if (is_boot_code(request, instance->entry.address))
            continue;
        struct site *site = &probe->sites[probe->site_count];
        *site = (struct site){.probe = probe, .event = probe->event};
        TRY(site_resolve(request, &plan->arena, instance, outcomes, site));
        const char *hazard = hazard_at(request, instance, site);
        if (hazard) {
            why_none = hazard;
            strings_add(&plan->warnings, &plan->arena,
                        site_untraced_warning(&plan->arena, site, hazard));
            continue;
        }
        warn_about_loop(request, plan, instance, site);
        warn_about_twin(request, plan, instance, site);
        inexact += instance->may_be_inexact;
        probe->site_count++;
    }
    if (inexact)
        warn(
            plan, probe,
            "at %zu inlined site%s the compiler did not record every way in, so the count of hits may be inexact",
            inexact, inexact == 1 ? "" : "s");
    if (probe->site_count)
        return NULL;
    const struct point_spec *point = &request->spec->point;
    return error_hint(
        error_at(ERROR_FAILED, point->span, "cannot probe '%s': %s", point->function, why_none),
        "probe a function that calls it, or one that it calls");
}

static struct error *judge_outcomes(const struct probe_spec *spec, struct plan *plan,
                                    const struct probe *probe, struct arg_outcome *outcomes)
{
    for (size_t i = 0; i < spec->arg_count; i++) {
        struct error *error = outcomes[i].first_error;
        if (error &&
            (outcomes[i].successes == 0 || (!spec->args[i].expr && probe->site_count == 1))) {
            outcomes[i].first_error = NULL;
            return error;
        }
        if (error)
            warn(plan, probe, "'%.*s' cannot be read at every site: %s",
                 SPAN_TEXT(spec->args[i].span), error->message);
    }
    return NULL;
}

struct error *resolve_probe(const struct resolve_request *request,
                            const struct instances *instances, struct plan *plan)
{
    const struct probe_spec *spec = request->spec;
    struct probe *probe =
        plan_add_probe(plan, spec->point.event ? spec->point.event : spec->point.function,
                       spec->text, request->object);
    struct arg_outcome *outcomes = arena_alloc(&plan->arena, spec->arg_count * sizeof *outcomes);
    struct error *error = add_sites(request, instances, plan, probe, outcomes);
    if (!error)
        error = judge_outcomes(spec, plan, probe, outcomes);
    for (size_t i = 0; i < spec->arg_count; i++)
        error_destroy(outcomes[i].first_error);
    if (!request->image->dwarf)
        warn(plan, probe, "%s has no DWARF, so calls that were inlined are not seen",
             request->image->file.path);
    return error;
}

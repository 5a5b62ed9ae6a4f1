#include "resolve/resolve.h"

#include <string.h>

#include "base/buffer.h"
#include "base/path.h"
#include "image/extents.h"
#include "resolve/code.h"
#include "resolve/event_names.h"
#include "resolve/function.h"
#include "resolve/site.h"
#include "resolve/twins.h"

static struct error *check_kernel(const struct image *image, struct object *object)
{
    const char *path = image->file.path;
    uint64_t banner;
    if (image->symbols.count == 0)
        return error_hint(error_create(ERROR_FAILED, "%s has no DWARF and no symbols", path),
                          "-k needs an unstripped vmlinux, such as the one in the kernel's debug "
                          "package");

    if (!image_symbol_address(image, image->arch->kernel_anchor, &object->anchor_address) ||
        !image_symbol_address(image, "linux_banner", &banner))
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
static void warn(struct plan *plan, const char *event, const char *format, ...)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    strings_add(&plan->warnings, &plan->arena,
                arena_printf(&plan->arena, "%s: %s", event, buffer_text(&text)));
}

/* The kernel checks its own instruction boundaries. For a program, nobody else does. */
static const char *hazard_at(const struct resolve_request *request, const struct instance *instance,
                             const struct site *site)
{
    if (request->object->kind == OBJECT_KERNEL)
        return NULL;
    uint64_t start = instance->function_entry;
    uint64_t end;
    if (site->symbol[0])
        start = site->address - site->symbol_offset;
    else if (site->address != start)
        image_function_extent(request->image, site->address, &start, &end);
    return code_uprobe_hazard(request->image, start, site->address);
}

static void warn_about_loop(const struct resolve_request *request, struct plan *plan,
                            const struct instance *instance, const struct site *site)
{
    const struct symbol *symbol = symbols_containing(&request->image->symbols, site->address, NULL);
    bool at_symbol = instance->kind != INSTANCE_INLINED &&
                     instance->position.kind == POSITION_CALL && symbol &&
                     symbol->address == site->address;
    if (instance->entry_in_loop ||
        (at_symbol && !code_runs_once_per_call(request->image, symbol, site->address)))
        warn(plan, site->event,
             "the function loops back to %s, so each turn of that loop is a hit too", site->name);
}

static void warn_about_twin(const struct resolve_request *request, struct plan *plan,
                            const struct instance *instance, const struct site *site)
{
    const char *twin =
        instance->kind == INSTANCE_INLINED || !instance->name
            ? NULL
            : twin_at(request->image, &plan->arena, instance->function_entry, instance->name);
    if (twin)
        warn(plan, site->event,
             "it was merged with the identical function %s, whose calls are hits too", twin);
}

static void warn_about_inexact(struct plan *plan, const struct probe *probe, size_t calls,
                               size_t lines)
{
    if (calls)
        warn(
            plan, probe->event,
            "at %zu inlined site%s the compiler did not record every way in, so the count of hits may be inexact",
            calls, calls == 1 ? "" : "s");
    if (lines)
        warn(
            plan, probe->event,
            "at %zu site%s the compiler did not mark where the line begins, so the count of hits may be inexact",
            lines, lines == 1 ? "" : "s");
}

static struct error *explain_no_site(const struct point_spec *point, const char *why)
{
    static const char *const cures[] = {
        [POINT_ENTRY] = "probe a function that calls it, or one that it calls",
        [POINT_OFFSET] = "probe an instruction before or after it",
        [POINT_ADDRESS] = "probe an instruction before or after it",
        [POINT_LINE] = "probe another line",
        [POINT_PATTERN] = "probe another line",
    };
    return error_hint(
        error_at(ERROR_FAILED, point->span, "cannot probe '%.*s': %s", SPAN_TEXT(point->span), why),
        "%s", cures[point->kind]);
}

static struct error *add_sites(struct site_resolver *resolver, const struct instances *instances,
                               struct plan *plan, struct probe *probe)
{
    const struct resolve_request *request = resolver->request;
    struct event_namer namer = {
        .point = &request->spec->point, .taken = request->event_names, .arena = &plan->arena};
    /* Its definitions are still of use on the kernel's command line. */
    bool keeps_boot_code =
        !request->will_attach && instances_are_boot_code(request->image, instances);
    size_t inexact_calls = 0;
    size_t inexact_lines = 0;
    const char *why_none = "it is boot code, which the kernel has freed";
    probe->sites = arena_alloc(&plan->arena, instances->count * sizeof *probe->sites);
    for (size_t i = 0; i < instances->count; i++) {
        const struct instance *instance = &instances->items[i];
        /* It can never run again, so no call is missed. */
        if (!keeps_boot_code && function_is_boot_code(request->image, instance->entry.address))
            continue;
        struct site *site = &probe->sites[probe->site_count];
        *site = (struct site){.probe = probe, .event = event_name(&namer, instance)};
        probe->event = event_name_of_probe(&namer);
        TRY(site_resolve(resolver, instance, site));
        const char *hazard = hazard_at(request, instance, site);
        if (hazard) {
            why_none = hazard;
            strings_add(&plan->warnings, &plan->arena,
                        site_untraced_warning(&plan->arena, site, hazard));
            continue;
        }
        warn_about_loop(request, plan, instance, site);
        warn_about_twin(request, plan, instance, site);
        *(instance->position.kind == POSITION_CALL ? &inexact_calls : &inexact_lines) +=
            instance->may_be_inexact;
        probe->site_count++;
    }
    warn_about_inexact(plan, probe, inexact_calls, inexact_lines);
    if (keeps_boot_code)
        warn(plan, probe->event, "it is boot code, which a running kernel has freed");
    return probe->site_count ? NULL : explain_no_site(&request->spec->point, why_none);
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
            warn(plan, probe->event, "'%.*s' cannot be read at every site: %s",
                 SPAN_TEXT(spec->args[i].span), error->message);
    }
    return NULL;
}

struct error *resolve_probe(const struct resolve_request *request,
                            const struct instances *instances, struct plan *plan)
{
    const struct probe_spec *spec = request->spec;
    struct probe *probe = plan_add_probe(plan, spec->point.function, spec->text, request->object);
    struct arg_outcome *outcomes = arena_alloc(&plan->arena, spec->arg_count * sizeof *outcomes);
    struct site_resolver resolver = {
        .request = request, .arena = &plan->arena, .outcomes = outcomes};
    struct error *error = add_sites(&resolver, instances, plan, probe);
    if (!error)
        error = judge_outcomes(spec, plan, probe, outcomes);
    for (size_t i = 0; i < spec->arg_count; i++)
        error_destroy(outcomes[i].first_error);
    if (!request->image->dwarf && spec->point.kind == POINT_ENTRY)
        warn(plan, probe->event, "%s has no DWARF, so calls that were inlined are not seen",
             request->image->file.path);
    return error;
}

#include "cli/kernel_lookup.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "cli/module_survey.h"
#include "cli/module_target.h"
#include "image/die.h"

enum {
    MOST_NAMED_MODULES = 5,
    MOST_DOWNLOADED_MODULES = 3 /* for one point */
};

struct hunt {
    struct targets *targets;
    struct lookup *lookup;
    struct lookup blank; /* as it was asked */
    bool *is_found;      /* for each of the point's names */
    size_t site_count;
    bool is_from_header;
    struct error *objection; /* the best reason why a file that knows the name has no site */
    struct strings omissions;
};

static void hunt_deinit(struct hunt *hunt)
{
    error_destroy(hunt->objection);
}

static void keep_objection(struct hunt *hunt, const struct target *target, struct error *error)
{
    if (error->kind != ERROR_NOT_FOUND) {
        struct arena *arena = &hunt->targets->arena;
        const char *module = target->image->module;
        strings_add(&hunt->omissions, arena,
                    arena_printf(arena, "'%.*s' is not traced in %s%s: %s",
                                 SPAN_TEXT(hunt->blank.search.point->span),
                                 module ? "module " : "the kernel itself", module ? module : "",
                                 error->message));
    }
    if (hunt->objection)
        error_destroy(error);
    else
        hunt->objection = error;
}

/* Leaves `attempt->search.missing` set if the file has no sites. */
static struct error *try_point(struct hunt *hunt, struct target *target,
                               const struct point_spec *point, struct lookup *attempt)
{
    *attempt = hunt->blank;
    attempt->target = target;
    attempt->search.point = point;
    struct error *error = lookup_search(hunt->targets, attempt);
    if (!error)
        return NULL;
    /* A line or an offset may fit only one of two functions with a name. An entry fits both. */
    const struct point_search *search = &attempt->search;
    if (error->kind != ERROR_NOT_FOUND &&
        (point->kind == POINT_ENTRY ||
         (search->most_sites && search->found.count > search->most_sites)))
        return error;
    keep_objection(hunt, target, error);
    attempt->search.missing = point->function;
    return NULL;
}

static bool any_is_from_header(const struct instances *instances)
{
    for (size_t i = 0; i < instances->count; i++) {
        Dwarf_Die die = instances->items[i].die;
        const char *file = die.addr ? die_declared_at(&die).file : NULL;
        const char *suffix = file ? strrchr(file, '.') : NULL;
        if (suffix && strcmp(suffix, ".h") == 0)
            return true;
    }
    return false;
}

static void take(struct hunt *hunt, const struct lookup *attempt)
{
    struct lookup *lookup = hunt->lookup;
    for (size_t i = 0; i < attempt->search.warnings.count; i++)
        strings_add(&lookup->search.warnings, &hunt->targets->arena,
                    attempt->search.warnings.items[i]);
    if (lookup->findings.count == 0) {
        lookup->target = attempt->target;
        lookup->passages = attempt->passages;
        lookup->search.found = attempt->search.found;
    }
    lookup_add_finding(hunt->targets, lookup, attempt->target, attempt->search.found);
    hunt->site_count += attempt->search.found.count;
    hunt->is_from_header |= any_is_from_header(&attempt->search.found);
}

/* Keeps those of {a,b} that the file has. */
static struct error *narrow(struct hunt *hunt, struct target *target, struct point_spec *point)
{
    struct arena *arena = &hunt->targets->arena;
    struct patterns all = point->names;
    struct point_spec single = *point;
    point->names = (struct patterns){arena_alloc(arena, all.count * sizeof *all.items), 0};
    for (size_t i = 0; i < all.count; i++) {
        struct lookup attempt;
        single.names = (struct patterns){&all.items[i], 1};
        TRY(try_point(hunt, target, &single, &attempt));
        if (attempt.search.missing)
            continue;
        point->names.items[point->names.count++] = all.items[i];
        hunt->is_found[i] = true;
    }
    return NULL;
}

static struct error *search_file(struct hunt *hunt, struct target *target)
{
    const struct point_spec *point = hunt->blank.search.point;
    struct lookup attempt;
    TRY(try_point(hunt, target, point, &attempt));
    for (size_t i = 0; !attempt.search.missing && i < point->names.count; i++)
        hunt->is_found[i] = true;
    if (attempt.search.missing && point->names.count > 1) {
        struct point_spec *part = arena_copy(&hunt->targets->arena, point, sizeof *point);
        TRY(narrow(hunt, target, part));
        if (part->names.count)
            TRY(try_point(hunt, target, part, &attempt));
    }
    if (!attempt.search.missing)
        take(hunt, &attempt);
    return NULL;
}

static struct error *search_module(struct hunt *hunt, const char *name, bool may_download)
{
    struct arena *arena = &hunt->targets->arena;
    struct target *module;
    struct error *error = may_download ? targets_module(hunt->targets, name, &module)
                                       : targets_module_at_hand(hunt->targets, name, &module);
    if (!error)
        return search_file(hunt, module);
    strings_add(&hunt->omissions, arena,
                arena_printf(arena, "module %s may have '%s', but was not searched: %s", name,
                             hunt->blank.search.point->function, error->message));
    if (hunt->objection)
        error_destroy(error);
    else
        hunt->objection = error_hint(error, "that module may have the point");
    return NULL;
}

/* NULL if every loaded module has DWARF. */
static const char *describe_gap(struct targets *targets)
{
    const struct module_survey *survey = targets_survey(targets);
    CLEANUP(buffer_deinit) struct buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < survey->count; i++) {
        if (!survey->modules[i].has_dwarf && count++ < MOST_NAMED_MODULES)
            buffer_printf(&names, "%s%s", names.length ? ", " : "", survey->modules[i].name);
    }
    if (count == 0)
        return NULL;
    return arena_printf(&targets->arena,
                        "no DWARF was found for %zu loaded module%s (%s%s), so calls that were "
                        "inlined there are not seen; --debug-dir names a folder with debug files%s",
                        count, count == 1 ? "" : "s", buffer_text(&names),
                        count > MOST_NAMED_MODULES ? ", ..." : "",
                        targets->paths->debuginfod ? ", and -m NAME downloads a module's" : "");
}

struct error *kernel_lookup_hint(struct targets *targets, struct error *error)
{
    if (targets_survey(targets)->count == 0)
        return error_hint(error, "a module's function needs -m, or the module to be loaded");
    const char *gap = targets->kernel->image->dwarf ? describe_gap(targets) : NULL;
    error_hint(error, "no loaded module has it either; if another does, load that with modprobe");
    return gap ? error_hint(error, "%s", gap) : error;
}

/* Only a header's function can be inlined into another file than its own. A kernel without DWARF
 * has a warning of its own. */
static void warn_about_gap(struct hunt *hunt)
{
    struct targets *targets = hunt->targets;
    const struct point_search *search = &hunt->blank.search;
    bool may_have_copies = hunt->is_from_header;
    for (size_t i = 0; i < search->point->names.count; i++)
        may_have_copies |= search->point->names.items[i].is_glob;
    if (!may_have_copies || search->no_inlines || hunt->blank.wants_source ||
        !targets->kernel->image->dwarf || targets_survey(targets)->gap_is_reported)
        return;
    const char *gap = describe_gap(targets);
    if (gap)
        strings_add(&hunt->lookup->search.warnings, &targets->arena, gap);
    targets->survey->gap_is_reported = true;
}

static struct error *conclude(struct hunt *hunt)
{
    struct point_search *search = &hunt->lookup->search;
    const struct point_spec *point = search->point;
    search->missing = hunt->lookup->findings.count ? NULL : point->function;
    for (size_t i = point->names.count; i-- > 0;)
        search->missing = hunt->is_found[i] ? search->missing : point->names.items[i].text;
    if (search->missing) {
        struct error *error = hunt->objection;
        hunt->objection = NULL;
        hunt->lookup->target = hunt->targets->kernel;
        return error;
    }
    if (search->most_sites && hunt->site_count > search->most_sites)
        return error_hint(error_at(ERROR_FAILED, point->span,
                                   "with those in modules, this point has more than %" PRIu64
                                   " sites",
                                   search->most_sites),
                          "pick one module with -m, or raise --max-probes");
    for (size_t i = 0; i < hunt->omissions.count; i++)
        strings_add(&search->warnings, &hunt->targets->arena, hunt->omissions.items[i]);
    warn_about_gap(hunt);
    return NULL;
}

struct error *kernel_lookup(struct targets *targets, struct lookup *lookup)
{
    const struct point_spec *point = lookup->search.point;
    CLEANUP(hunt_deinit)
    struct hunt hunt = {.targets = targets,
                        .lookup = lookup,
                        .blank = *lookup,
                        .is_found = arena_alloc(&targets->arena, point->names.count)};
    hunt.blank.search.warnings = (struct strings){0};
    const struct image *kernel = lookup->target->image;
    TRY(search_file(&hunt, lookup->target));
    bool is_answered = lookup->wants_source && lookup->findings.count;
    struct strings modules = {0};
    if (point->kind != POINT_ADDRESS && !is_answered)
        modules = module_survey_pick(targets, &lookup->search,
                                     hunt.is_from_header || !kernel->dwarf || !hunt.site_count);
    bool may_download =
        module_survey_count_without_dwarf(targets->survey, modules) <= MOST_DOWNLOADED_MODULES;
    for (size_t i = 0; i < modules.count && !(lookup->wants_source && lookup->findings.count); i++)
        TRY(search_module(&hunt, modules.items[i], may_download));
    return conclude(&hunt);
}

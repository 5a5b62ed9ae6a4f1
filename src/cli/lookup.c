#include "cli/lookup.h"

#include "cli/absence.h"
#include "cli/kernel_lookup.h"
#include "cli/module_target.h"

struct error *lookup_search(struct targets *targets, struct lookup *lookup)
{
    lookup->search.image = lookup->target->image;
    lookup->search.arena = &targets->arena;
    lookup->search.missing = NULL;
    return lookup->wants_source ? passages_find(&lookup->search, &lookup->passages)
                                : point_find(&lookup->search);
}

static struct error *explain_if_absent(struct targets *targets, const struct lookup *lookup)
{
    return lookup->search.missing ? absence_explain(targets, lookup->target, absence_in(lookup))
                                  : NULL;
}

static struct error *search_kernel(struct targets *targets, struct lookup *lookup)
{
    TRY(targets_kernel(targets, &lookup->target));
    TRY(kernel_lookup(targets, lookup));
    if (!lookup->search.missing)
        return NULL;
    struct absence absence = absence_in(lookup);
    struct error *error = absence_explain(targets, lookup->target, absence);
    return absence.subject == SUBJECT_ADDRESS ? error : kernel_lookup_hint(targets, error);
}

/* objdump counts each section of a .ko file from 0, and .text is the one that is meant. */
static struct error *search_module(struct targets *targets, struct lookup *lookup)
{
    const struct point_spec *point = lookup->search.point;
    const struct image *image = lookup->target->image;
    GElf_Shdr text;
    if (point->kind == POINT_ADDRESS && elf_find_section(image->file.elf, ".text", &text) &&
        point->number < text.sh_size) {
        struct point_spec *moved = arena_copy(&targets->arena, point, sizeof *point);
        moved->number += text.sh_addr;
        lookup->search.point = moved;
    }
    TRY(lookup_search(targets, lookup));
    return explain_if_absent(targets, lookup);
}

static void pass_on_warnings(struct targets *targets, struct lookup *lookup, struct target *target)
{
    const struct strings *unused_files = &target->image->warnings;
    for (size_t i = 0; !target->is_warned_about && i < unused_files->count; i++)
        strings_add(&lookup->search.warnings, &targets->arena, unused_files->items[i]);
    target->is_warned_about = true;
}

void lookup_add_finding(struct targets *targets, struct lookup *lookup, struct target *target,
                        struct instances instances)
{
    struct findings *findings = &lookup->findings;
    pass_on_warnings(targets, lookup, target);
    findings->items =
        arena_grow(&targets->arena, findings->items, findings->count, sizeof *findings->items);
    findings->items[findings->count++] =
        (struct finding){target->image, &target->object, instances};
}

/* Leaves the first copy that has the point in `lookup`, or else the first of all. */
static struct error *search_copies(struct targets *targets, struct target_list copies,
                                   struct lookup *lookup)
{
    struct lookup best = *lookup;
    struct strings lacking = {0};
    for (size_t i = 0; i < copies.count; i++) {
        struct lookup one = *lookup;
        one.target = copies.items[i];
        one.search.warnings = best.search.warnings;
        one.findings = best.findings;
        TRY(lookup_search(targets, &one));
        if (one.search.missing)
            strings_add(&lacking, &targets->arena, one.target->object.path);
        else
            lookup_add_finding(targets, &one, one.target, one.search.found);
        if (i == 0 || (best.search.missing && !one.search.missing))
            best = one;
        best.search.warnings = one.search.warnings;
        best.findings = one.findings;
    }
    *lookup = best;
    for (size_t i = 0; !lookup->search.missing && i < lacking.count; i++)
        strings_add(&lookup->search.warnings, &targets->arena,
                    arena_printf(&targets->arena, "%s has no '%s', so nothing is traced in it",
                                 lacking.items[i], lookup->search.point->function));
    return NULL;
}

static struct error *search_command_then_kernel(struct targets *targets, struct lookup *lookup)
{
    /* A script has no functions of its own, and neither has a program that xprobe cannot read. */
    struct target_list copies;
    struct error *program_error = targets_copies(targets, NULL, &copies);
    if (program_error) {
        struct error *error = search_kernel(targets, lookup);
        if (error)
            error_hint(error, "the command was not searched: %s", program_error->message);
        error_destroy(program_error);
        return error;
    }
    TRY(search_copies(targets, copies, lookup));
    if (!lookup->search.missing)
        return NULL;

    const struct target *program = lookup->target;
    struct absence absence = absence_in(lookup);
    /* The debug file that was passed over may well have had the point. */
    pass_on_warnings(targets, lookup, lookup->target);
    struct error *error = targets_kernel(targets, &lookup->target);
    if (!error)
        TRY(kernel_lookup(targets, lookup));
    return lookup->search.missing ? absence_explain_both(targets, program, absence, error) : NULL;
}

static struct error *search_target(struct targets *targets, struct target_option option,
                                   struct lookup *lookup)
{
    if (option.kind == TARGET_MODULE) {
        TRY(targets_module(targets, option.program, &lookup->target));
        return search_module(targets, lookup);
    }
    if (option.kind == TARGET_PROGRAM) {
        struct target_list copies;
        TRY(targets_copies(targets, option.program, &copies));
        TRY(search_copies(targets, copies, lookup));
        return explain_if_absent(targets, lookup);
    }
    if (option.kind == TARGET_DEFAULT && targets->command)
        return search_command_then_kernel(targets, lookup);
    return search_kernel(targets, lookup);
}

struct error *lookup_point(struct targets *targets, struct target_option option,
                           struct lookup *lookup)
{
    TRY(search_target(targets, option, lookup));
    if (lookup->findings.count == 0)
        lookup_add_finding(targets, lookup, lookup->target, lookup->search.found);
    return NULL;
}

#include "cli/markers.h"

#include "cli/job.h"
#include "output/json_record.h"

static bool file_has_marker(const char *path, const struct point_spec *point)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    CLEANUP(elf_file_close) struct elf_file file = {0};
    error_destroy(elf_file_open(&file, path));
    return markers_include(marker_notes_read(&file, &arena), point);
}

static bool target_has_marker(struct targets *targets, const struct target *target,
                              const struct point_spec *point)
{
    return markers_include(markers_of(target->image, &targets->arena), point);
}

/* Returns whether there is one. It then stands in for the other hints. */
static bool hint_at_library(struct error *error, struct targets *targets,
                            const struct target *program, const struct point_spec *point)
{
    struct strings paths = {0};
    struct strings names = {0};
    targets_libraries(targets, program, &paths, &names);
    for (size_t i = 0; i < paths.count; i++) {
        if (file_has_marker(paths.items[i], point)) {
            error->hints = (struct strings){0};
            error_hint(error, "a library that it uses has one: add -x %s", names.items[i]);
            return true;
        }
    }
    return false;
}

/* A script has no markers, and neither has a program that xprobe cannot read. */
static struct target_list open_commands(struct targets *targets, struct target_option option)
{
    struct target_list copies = {0};
    struct error *error = option.kind == TARGET_DEFAULT && targets->command
                              ? targets_copies(targets, NULL, &copies)
                              : NULL;
    copies.count = error ? 0 : copies.count;
    error_destroy(error);
    return copies;
}

/* NULL without one. */
static struct target *open_command(struct targets *targets, struct target_option option)
{
    struct target_list copies = open_commands(targets, option);
    return copies.count ? copies.items[0] : NULL;
}

/* A look at the notes alone, so that a tracepoint need not wait for a program's DWARF. */
static bool command_may_have(const struct targets *targets, const struct point_spec *point)
{
    struct running_files files =
        targets->view ? view_executables(targets->view) : (struct running_files){0};
    for (size_t i = 0; i < files.count; i++) {
        if (file_has_marker(files.items[i].opened_by, point))
            return true;
    }
    return targets->command && (targets->paths->symfs || file_has_marker(targets->command, point));
}

struct error *markers_lookup(struct job *job, struct target_option option,
                             const struct point_spec *point, struct marker_search *search)
{
    struct targets *targets = &job->targets;
    *search = (struct marker_search){
        .point = point, .most_sites = job->options->max_probes, .arena = &targets->arena};
    struct target_list copies = {0};
    if (option.kind == TARGET_PROGRAM)
        TRY(targets_copies(targets, option.program, &copies));
    else if (command_may_have(targets, point))
        copies = open_commands(targets, option);

    struct strings lacking = {0};
    for (size_t i = 0; i < copies.count; i++) {
        struct target *copy = copies.items[i];
        if (target_has_marker(targets, copy, point))
            TRY(markers_find(
                search, (struct marker_finding){.image = copy->image, .object = &copy->object}));
        else
            strings_add(&lacking, search->arena, copy->object.path);
    }
    for (size_t i = 0; search->finding_count && i < lacking.count; i++)
        strings_add(&search->warnings, search->arena,
                    arena_printf(search->arena, "%s has no '%%%s', so nothing is traced in it",
                                 lacking.items[i], point->function));
    if (search->finding_count || option.kind != TARGET_PROGRAM || copies.count == 0)
        return NULL;
    const struct image *first = copies.items[0]->image;
    struct error *error =
        markers_check_names(markers_of(first, search->arena), first->file.path, point);
    hint_at_library(error, targets, copies.items[0], point);
    return error;
}

struct error *markers_explain_instead(struct targets *targets, struct target_option option,
                                      const struct point_spec *point, struct error *kernel_error)
{
    const struct target *program = open_command(targets, option);
    if (!program)
        return kernel_error;
    struct marker_notes notes = markers_of(program->image, &targets->arena);
    struct error *error = markers_check_names(notes, program->image->file.path, point);
    if (error && (hint_at_library(error, targets, program, point) ||
                  markers_include_provider(notes, point))) {
        error_destroy(kernel_error);
        return error;
    }
    if (error && (notes.count || notes.is_damaged))
        error_hint(kernel_error, "%s either; -F '%%*' lists its markers", error->message);
    error_destroy(error);
    return kernel_error;
}

static void print_marker(struct buffer *out, const struct options *options, const char *point,
                         const struct target *target)
{
    if (options->format != &format_json) {
        buffer_printf(out, "%s\n", point);
        return;
    }
    json_begin(out, "marker");
    json_text(out, "name", point);
    json_text(out, "object", target->object.path);
    json_end(out);
}

struct error *markers_list(struct job *job, struct target_option option, struct buffer *out,
                           bool *is_complete)
{
    const struct options *options = job->options;
    struct arena *arena = &job->plan.arena;
    struct target *target = open_command(&job->targets, option);
    *is_complete = option.kind == TARGET_PROGRAM;
    if (*is_complete)
        TRY(targets_program(&job->targets, option.program, &target));
    if (!target)
        return NULL;
    struct marker_notes notes = markers_of(target->image, arena);
    size_t length_before = out->length;
    for (size_t i = 0; i < notes.count; i++) {
        const char *name = notes.items[i].name;
        const char *point = arena_printf(arena, "%%%s", name);
        if ((i == 0 || strcmp(name, notes.items[i - 1].name) != 0) &&
            (!options->filter || filter_accepts(options->filter, point)))
            print_marker(out, options, point, target);
    }
    const char *path = target->image->file.path;
    if (notes.is_damaged)
        report_warning("%s has damaged USDT notes, so markers may be missing", path);
    if (out->length != length_before)
        *is_complete = true;
    else if (*is_complete && filter_has_initial(options->filter, '%'))
        report_note(options->verbosity, VERBOSITY_NORMAL, "%s %s", path,
                    notes.count
                        ? "has no marker that passes the filter; they are named %PROVIDER:NAME"
                        : "has no USDT markers");
    return NULL;
}

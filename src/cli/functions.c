/* -F: lists the functions that can be probed, or the tracepoints. */
#include "cli/actions.h"

#include <stdlib.h>

#include "base/demangle.h"
#include "base/escape.h"
#include "cli/kernel_target.h"
#include "cli/looking.h"
#include "cli/markers.h"
#include "cli/module_survey.h"
#include "cli/module_target.h"
#include "output/json_record.h"
#include "resolve/function.h"
#include "spec/name.h"

static struct error *open_target(struct job *job, struct target_option option,
                                 struct target **target)
{
    if (option.kind == TARGET_PROGRAM)
        return targets_program(&job->targets, option.program, target);
    if (option.kind == TARGET_MODULE)
        return targets_module(&job->targets, option.program, target);
    if (option.kind == TARGET_DEFAULT && job->targets.command)
        return targets_program(&job->targets, NULL, target);
    return targets_kernel(&job->targets, target);
}

/* As -p takes it. */
static void print_text(struct buffer *out, const char *name)
{
    (name_needs_quotes(name) ? escape_quoted : escape_plain)(out, name, strlen(name));
    buffer_add_char(out, '\n');
}

static void print_json(struct buffer *out, const char *type, const char *name,
                       const struct object *object)
{
    json_begin(out, type);
    json_text(out, "name", name);
    json_text(out, "object", object->path);
    if (object->module)
        json_text(out, "module", object->module);
    json_end(out);
}

static struct error *list_tracepoints(struct job *job, struct buffer *out)
{
    const struct options *options = job->options;
    struct strings names;
    TRY(tracepoint_target_open(&job->tracepoints, &job->targets));
    TRY(tracepoint_names(job->tracepoints.object.path, &job->plan.arena, &names));
    size_t length_before = out->length;
    for (size_t i = 0; i < names.count; i++) {
        const char *point = arena_printf(&job->plan.arena, "%%%s", names.items[i]);
        if (!filter_accepts(options->filter, point))
            continue;
        if (options->format == &format_json)
            print_json(out, "tracepoint", point, &job->tracepoints.object);
        else
            buffer_printf(out, "%s\n", point);
    }
    if (out->length == length_before)
        report_note(
            options->verbosity, VERBOSITY_NORMAL,
            "no tracepoint passes the filter; they are named %%GROUP:NAME, and system calls %%syscalls:openat");
    return NULL;
}

struct function {
    const char *name;
    const struct object *object;
    size_t rank;
};

struct functions {
    struct function *items;
    size_t count;
};

static struct error *add_functions(struct job *job, const struct target *target,
                                   struct functions *functions)
{
    struct arena *arena = &job->plan.arena;
    struct strings names;
    TRY(function_names(
        target->image, arena,
        (struct function_listing){!job->options->no_inlines, !job->options->no_demangle}, &names));
    for (size_t i = 0; i < names.count; i++, functions->count++) {
        functions->items =
            arena_grow(arena, functions->items, functions->count, sizeof *functions->items);
        functions->items[functions->count] =
            (struct function){names.items[i], &target->object, functions->count};
    }
    return NULL;
}

static int by_name(const void *left, const void *right)
{
    const struct function *a = left;
    const struct function *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->rank, b->rank);
}

static void add_loaded_modules(struct job *job, struct functions *functions)
{
    const struct module_survey *survey = targets_survey(&job->targets);
    for (size_t i = 0; i < survey->count; i++) {
        struct target *module;
        struct error *error =
            targets_module_at_hand(&job->targets, survey->modules[i].name, &module);
        error = error ? error : add_functions(job, module, functions);
        if (error)
            report_warning("module %s is not listed: %s", survey->modules[i].name, error->message);
        error_destroy(error);
    }
    if (survey->count && functions->count)
        qsort(functions->items, functions->count, sizeof *functions->items, by_name);
}

static bool is_reserved(const char *name)
{
    return *name == '_' && !is_mangled(name);
}

static struct error *list(struct job *job, struct target_option option, struct buffer *out)
{
    const struct options *options = job->options;
    bool is_complete;
    TRY(markers_list(job, option, out, &is_complete));
    if (filter_has_initial(options->filter, '%'))
        return is_complete ? NULL : list_tracepoints(job, out);
    struct target *target;
    struct functions functions = {0};
    TRY(open_target(job, option, &target));
    TRY(add_functions(job, target, &functions));
    if (target == job->targets.kernel)
        add_loaded_modules(job, &functions);
    size_t known = 0;
    size_t listed = 0;
    for (size_t i = 0; i < functions.count; i++) {
        const char *name = functions.items[i].name;
        /* In JSON, each file that has the name gets a record. */
        if (options->format != &format_json && i && strcmp(name, functions.items[i - 1].name) == 0)
            continue;
        known++;
        if (options->filter ? !filter_accepts_function(options->filter, name) : is_reserved(name))
            continue;
        listed++;
        if (options->format == &format_json)
            print_json(out, "function", name, functions.items[i].object);
        else
            print_text(out, name);
    }

    const char *path = target->image->file.path;
    if (!options->filter && listed < known)
        report_note(options->verbosity, VERBOSITY_NORMAL,
                    "names that start with _ are left out; -F '*' lists all %zu", known);
    else if (listed == 0)
        report_note(options->verbosity, VERBOSITY_NORMAL, "no function in %s%s", path,
                    known ? " passes the filter" : " has a name");
    if (!target->image->dwarf)
        report_note(options->verbosity, VERBOSITY_NORMAL,
                    "%s has no DWARF, so only its symbols are listed", path);
    return NULL;
}

struct error *action_functions(const struct options *options)
{
    CLEANUP(job_deinit) struct job job = {0};
    CLEANUP(buffer_deinit) struct buffer out = {0};
    TRY(job_prepare(&job, options, NULL));
    targets_need_only_names(&job.targets);
    for (size_t i = 0; i < options->probe_count; i++)
        TRY(list(&job, options->probes[i].target, &out));
    return looking_finish(&job, &out);
}

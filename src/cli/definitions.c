/* -D: prints the lines that would make the probes in kprobe_events and uprobe_events. */
#include "cli/actions.h"

#include "cli/job.h"
#include "emit/tracefs.h"
#include "image/unique_symbol.h"
#include "output/json_record.h"

static const char *name_address(void *symbols, uint64_t address, uint64_t *offset)
{
    return unique_symbol_at(symbols, address, offset);
}

static struct tracefs_argument describe(struct arena *arena, const struct arg_spec *arg)
{
    bool has_type = arg->cast.kind != CAST_NONE;
    /* perf adds the type to the name of a variable, but not to that of a member. */
    bool has_suffix = has_type && !arg->name && arg->expr && arg->expr->kind == EXPR_VARIABLE;
    return (struct tracefs_argument){
        .span = arg->span,
        .is_list = !arg->expr,
        .type_was_chosen = has_type,
        .type_suffix = has_suffix ? arena_printf(arena, "%.*s", SPAN_TEXT(arg->cast.span)) : NULL,
    };
}

static struct error *define_all(struct job *job, struct tracefs_definitions *definitions)
{
    struct arena *arena = definitions->arena;
    struct unique_symbols symbols = {.image =
                                         job->targets.kernel ? job->targets.kernel->image : NULL};
    struct symbol_namer namer = {name_address, &symbols};
    for (size_t i = 0; i < job->plan.probe_count; i++) {
        const struct probe_spec *spec = &job->specs[i];
        struct tracefs_argument *arguments =
            arena_alloc(arena, spec->arg_count * sizeof *arguments);
        for (size_t j = 0; j < spec->arg_count; j++)
            arguments[j] = describe(arena, &spec->args[j]);
        /* Like perf: symbols for a kernel that -k names, and the anchor for the running one. */
        TRY(tracefs_define(
            definitions, &(struct tracefs_request){
                             .probe = job->plan.probes[i],
                             .group = spec->point.group,
                             .arguments = arguments,
                             .site_namer = job->options->vmlinux ? namer : (struct symbol_namer){0},
                             .data_namer = namer,
                         }));
    }
    return NULL;
}

static void print_json(struct buffer *out, const struct tracefs_definition *definition)
{
    json_begin(out, "definition");
    json_text(out, "kind", object_probe_kind(definition->site->object));
    json_text(out, "group", definition->group);
    json_text(out, "event", definition->event);
    json_text(out, "site", definition->site->name);
    json_text(out, "definition", definition->line);
    json_end(out);
}

struct error *action_definitions(const struct options *options)
{
    CLEANUP(job_deinit) struct job job = {0};
    TRY(job_parse(&job, options));
    TRY(job_resolve(&job, NULL));
    struct tracefs_definitions definitions = {.arena = &job.plan.arena};
    TRY(define_all(&job, &definitions));
    TRY(job_open_output(&job));
    report_warnings(&job.plan.warnings);
    report_warnings(&definitions.warnings);
    for (size_t i = 0; i < definitions.count; i++) {
        if (options->format == &format_json)
            print_json(&job.sink.pending, &definitions.items[i]);
        else
            buffer_printf(&job.sink.pending, "%s\n", definitions.items[i].line);
    }
    return sink_finish(&job.sink);
}

/* -D: prints the lines that would make the probes in kprobe_events and uprobe_events. */
#include "cli/actions.h"

#include "cli/definitions.h"
#include "cli/symbol_namer.h"
#include "output/json_record.h"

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

static struct error *require_plain_type(const struct cast *cast)
{
    if (cast->kind <= CAST_HEX || (cast->kind >= CAST_CHAR && cast->kind <= CAST_BYTES))
        return NULL;
    return error_hint(error_at(ERROR_FAILED, cast->span,
                               "a definition for tracefs has no type %.*s", SPAN_TEXT(cast->span)),
                      "trace it with -p, or leave the type out");
}

/* Such a probe may bring others into the plan. */
static struct error *require_plain_probe(const struct probe_spec *spec)
{
    if (!spec->clauses.length && !spec->in_count)
        return NULL;
    return error_hint(error_at(ERROR_FAILED,
                               spec->clauses.length ? spec->clauses : spec->ins[0]->span,
                               "a definition for tracefs has no filter and no actions"),
                      "trace it with -p, or leave this out and use perf record --filter");
}

struct error *definitions_make(struct job *job, struct tracefs_definitions *definitions)
{
    struct arena *arena = definitions->arena;
    struct symbol_namer namer = symbol_namer_for(&job->targets);
    for (size_t i = 0; i < job->options->probe_count; i++)
        TRY(require_plain_probe(&job->specs[i]));
    for (size_t i = 0; i < job->plan.probe_count; i++) {
        const struct probe_spec *spec = &job->specs[i];
        struct tracefs_argument *arguments =
            arena_alloc(arena, spec->arg_count * sizeof *arguments);
        for (size_t j = 0; j < spec->arg_count; j++) {
            TRY(require_plain_type(&spec->args[j].cast));
            arguments[j] = describe(arena, &spec->args[j]);
        }
        TRY(tracefs_define(definitions, &(struct tracefs_request){
                                            .probe = job->plan.probes[i],
                                            .group = spec->point.group,
                                            .arguments = arguments,
                                            .namer = namer,
                                        }));
    }
    return NULL;
}

static void print_json(struct buffer *out, const struct tracefs_definition *definition)
{
    json_begin(out, "definition");
    json_text(out, "kind", site_probe_kind(definition->site));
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
    TRY(definitions_make(&job, &definitions));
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

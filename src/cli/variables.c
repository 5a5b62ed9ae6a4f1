/* -V: lists the variables that can be read at each site of a point, laid out as perf does. */
#include "cli/actions.h"

#include <inttypes.h>

#include "base/escape.h"
#include "cli/looking.h"
#include "cli/markers.h"
#include "output/json_record.h"
#include "resolve/function.h"
#include "resolve/global.h"
#include "resolve/marker_scope.h"
#include "resolve/readable.h"
#include "resolve/site.h"
#include "resolve/tracepoint.h"
#include "resolve/tracepoint_scope.h"

struct entry {
    const struct variable *variable;
    enum value_status status;
    struct symbol_range *ranges;
    size_t range_count;
};

/* What is listed at one site. */
struct listing {
    const struct options *options;
    const struct filter *filter;
    const struct instance *instance; /* NULL at a tracepoint */
    struct site site;
    struct scope scope;
    struct entry *entries;
    size_t count;
    struct table names;
};

static void add_entries(struct listing *listing, const struct variable *variables, size_t count)
{
    struct arena *arena = listing->scope.frame.arena;
    for (const struct variable *variable = variables; count--; variable++) {
        /* The first of a name hides the others, even if it cannot be read. */
        if (!variable->name ||
            !table_add(&listing->names, arena, variable->name, strlen(variable->name)) ||
            !filter_accepts(listing->filter, variable->name))
            continue;
        struct entry entry = {.variable = variable, .status = readable_status(arena, variable)};
        bool has_ranges = listing->options->ranges && variable->kind != VARIABLE_GLOBAL;
        if (entry.status != STATUS_OK && !has_ranges)
            continue;
        if (has_ranges && listing->instance)
            entry.ranges =
                readable_ranges(&listing->scope, listing->instance, variable, &entry.range_count);
        listing->entries = arena_grow(arena, listing->entries, listing->count, sizeof entry);
        listing->entries[listing->count++] = entry;
    }
}

static struct error *gather(struct listing *listing)
{
    add_entries(listing, listing->scope.variables, listing->scope.variable_count);
    add_entries(listing, listing->scope.unborn, listing->scope.unborn_count);
    struct variable *globals = NULL;
    size_t count = 0;
    if (listing->options->externs)
        TRY(global_list(&listing->scope, &globals, &count));
    add_entries(listing, globals, count);
    return NULL;
}

static void add_escaped(struct buffer *out, const char *prefix, const char *text)
{
    buffer_add_text(out, prefix);
    escape_name(out, text);
}

static void print_ranges(struct buffer *out, const struct entry *entry)
{
    for (size_t i = 0; i < entry->range_count; i++) {
        const struct symbol_range *range = &entry->ranges[i];
        if (i && range->symbol == range[-1].symbol) {
            buffer_add_char(out, ',');
        } else {
            add_escaped(out, i ? "]> @<" : "\t@<", range->symbol ? range->symbol->name : "0");
            buffer_add_text(out, "+[");
        }
        buffer_printf(out, "%" PRIu64 "-%" PRIu64, range->start, range->end);
    }
    buffer_add_text(out, entry->range_count ? "]>" : "");
}

static void print_text(struct buffer *out, const struct listing *listing)
{
    add_escaped(out, "\t@<", listing->site.name);
    buffer_add_char(out, '>');
    if (listing->site.marker)
        add_escaped(out, " %", listing->site.marker);
    buffer_add_text(out, listing->count ? "\n" : "\n\t\t(No matched variables)\n");
    for (size_t i = 0; i < listing->count; i++) {
        const struct entry *entry = &listing->entries[i];
        buffer_add_char(out, '\t');
        if (listing->options->ranges)
            buffer_add_text(out, entry->variable->kind == VARIABLE_GLOBAL ? "\t[EXT]"
                                 : entry->status == STATUS_OK             ? "\t[VAL]"
                                                                          : "\t[INV]");
        add_escaped(out, "\t", entry->variable->type->name);
        add_escaped(out, "\t", entry->variable->name);
        print_ranges(out, entry);
        buffer_add_char(out, '\n');
    }
}

static void print_json_entry(struct buffer *out, const struct entry *entry, bool with_ranges)
{
    enum variable_kind kind = entry->variable->kind;
    json_open(out, NULL, '{');
    json_text(out, "name", entry->variable->name);
    json_text(out, "type", entry->variable->type->name);
    json_text(out, "kind",
              kind == VARIABLE_PARAMETER ? "parameter"
              : kind == VARIABLE_LOCAL   ? "local"
                                         : "global");
    if (entry->status != STATUS_OK)
        json_text(out, "error", status_text(entry->status));
    if (with_ranges && kind != VARIABLE_GLOBAL) {
        json_open(out, "ranges", '[');
        for (size_t i = 0; i < entry->range_count; i++) {
            json_open(out, NULL, '{');
            json_text(out, "symbol", entry->ranges[i].symbol ? entry->ranges[i].symbol->name : "");
            json_number(out, "start", entry->ranges[i].start);
            json_number(out, "end", entry->ranges[i].end);
            buffer_add_char(out, '}');
        }
        buffer_add_char(out, ']');
    }
    buffer_add_char(out, '}');
}

static void print_json(struct buffer *out, const struct listing *listing, const char *point,
                       const struct object *object)
{
    const struct site *site = &listing->site;
    json_begin(out, "variables");
    json_text(out, "point", point);
    json_text(out, "object", object->path);
    if (site->tracepoint)
        json_text(out, "tracepoint", site->name);
    if (site->marker)
        json_text(out, "marker", site->marker);
    json_text(out, "symbol", site->symbol);
    json_number(out, "offset", site->symbol_offset);
    json_text(out, "address",
              arena_printf(listing->scope.frame.arena, "0x%" PRIx64, site->address));
    json_flag(out, "inlined", site->inlined);
    json_open(out, "variables", '[');
    for (size_t i = 0; i < listing->count; i++)
        print_json_entry(out, &listing->entries[i], listing->options->ranges);
    buffer_add_char(out, ']');
    json_end(out);
}

/* What is listed for one point. */
struct survey {
    struct job *job;
    const struct probe_spec *spec;
    const struct filter *filter;
    struct buffer *out;
    struct listing latest;
    bool is_described; /* at any site */
};

static struct listing *start_site(struct survey *survey, const struct instance *instance)
{
    survey->latest = (struct listing){
        .options = survey->job->options, .filter = survey->filter, .instance = instance};
    return &survey->latest;
}

static struct error *finish_site(struct survey *survey, const struct object *object)
{
    TRY(gather(&survey->latest));
    survey->is_described |= survey->latest.scope.is_described;
    if (survey->job->options->format == &format_json)
        print_json(survey->out, &survey->latest, survey->spec->text, object);
    else
        print_text(survey->out, &survey->latest);
    return NULL;
}

static struct resolve_request request_for(const struct survey *survey, struct image *image,
                                          const struct object *object)
{
    return (struct resolve_request){.spec = survey->spec,
                                    .image = image,
                                    .object = object,
                                    .no_demangle = survey->job->options->no_demangle};
}

static struct error *list_finding(struct survey *survey, const struct finding *finding)
{
    struct resolve_request request = request_for(survey, finding->image, finding->object);
    struct site_resolver resolver = {.request = &request, .arena = &survey->job->plan.arena};
    bool only_boot_code = instances_are_boot_code(finding->image, &finding->instances);
    if (only_boot_code)
        report_warning("%s is boot code, which a running kernel has freed", survey->spec->text);
    for (size_t i = 0; i < finding->instances.count; i++) {
        const struct instance *instance = &finding->instances.items[i];
        if (!only_boot_code && function_is_boot_code(finding->image, instance->entry.address))
            continue;
        struct listing *listing = start_site(survey, instance);
        site_scope(&resolver, instance, &listing->site, &listing->scope);
        TRY(finish_site(survey, finding->object));
    }
    return NULL;
}

static struct error *list_code(struct survey *survey, struct target_option target)
{
    struct job *job = survey->job;
    const struct point_spec *point = &survey->spec->point;
    struct lookup lookup = {.search = {.point = point,
                                       .no_inlines = job->options->no_inlines,
                                       .most_sites = job->options->max_probes}};
    TRY(lookup_point(&job->targets, target, &lookup));
    report_warnings(&lookup.search.warnings);
    for (size_t i = 0; i < lookup.findings.count; i++)
        TRY(list_finding(survey, &lookup.findings.items[i]));
    return survey->is_described
               ? NULL
               : scope_explain_no_dwarf(&survey->latest.scope, point->span, point->function);
}

static struct error *list_tracepoints(struct survey *survey, struct target_option option)
{
    struct job *job = survey->job;
    struct tracepoint_target *target = &job->tracepoints;
    struct tracepoint_search search = {.point = &survey->spec->point,
                                       .most_sites = job->options->max_probes};
    TRY(tracepoint_target_search(target, &job->targets, option, &search));
    for (size_t i = 0; i < search.count; i++) {
        struct listing *listing = start_site(survey, NULL);
        listing->site = tracepoint_site(&search.found[i], &target->object, search.arena);
        listing->scope =
            tracepoint_scope(&search.found[i], &target->image, &target->kernel, search.arena);
        if (listing->site.at_return)
            listing->scope.variable_count = listing->scope.parameter_count;
        TRY(finish_site(survey, &target->object));
    }
    return NULL;
}

static struct error *list_markers(struct survey *survey, const struct marker_finding *finding)
{
    struct resolve_request request = request_for(survey, finding->image, finding->object);
    struct site_resolver resolver = {.request = &request, .arena = &survey->job->plan.arena};
    for (size_t i = 0; i < finding->count; i++) {
        struct listing *listing = start_site(survey, &finding->matches[i].instance);
        marker_scope(&resolver, &finding->matches[i], &listing->site, &listing->scope);
        TRY(finish_site(survey, finding->object));
    }
    return NULL;
}

static struct error *list_markers_or_tracepoints(struct survey *survey, struct target_option option)
{
    struct marker_search search;
    TRY(markers_lookup(survey->job, option, &survey->spec->point, &search));
    report_warnings(&search.warnings);
    for (size_t i = 0; i < search.finding_count; i++)
        TRY(list_markers(survey, &search.findings[i]));
    return search.finding_count ? NULL : list_tracepoints(survey, option);
}

static struct error *list_point(struct job *job, size_t index, const struct filter *filter,
                                struct buffer *out)
{
    struct survey survey = {.job = job, .spec = &job->specs[index], .filter = filter, .out = out};
    struct target_option target = job->options->probes[index].target;
    if (job->options->format != &format_json) {
        add_escaped(out, "Available variables at ", survey.spec->text);
        buffer_add_char(out, '\n');
    }
    return survey.spec->point.kind == POINT_TRACEPOINT
               ? list_markers_or_tracepoints(&survey, target)
               : list_code(&survey, target);
}

struct error *action_variables(const struct options *options)
{
    CLEANUP(job_deinit) struct job job = {0};
    CLEANUP(buffer_deinit) struct buffer out = {0};
    struct arena *arena = &job.plan.arena;
    job.specs = arena_alloc(arena, options->probe_count * sizeof *job.specs);
    for (size_t i = 0; i < options->probe_count; i++)
        TRY(looking_parse_point(arena, "-V", options->probes[i].text, &job.specs[i]));
    /* perf's default, and the markers that EXPORT_SYMBOL has left since then. */
    const struct filter *filter = options->filter;
    if (!filter)
        TRY(filter_widen(&filter, arena, "!__k???tab_* & !__crc_* & !__UNIQUE_ID_*"));
    TRY(job_prepare(&job, options, NULL));
    for (size_t i = 0; i < options->probe_count; i++)
        TRY(list_point(&job, i, filter, &out));
    return looking_finish(&job, &out);
}

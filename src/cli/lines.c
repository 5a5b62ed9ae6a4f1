/* -L: shows source as perf does, with a number on each line that can be probed. */
#include "cli/actions.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/looking.h"
#include "image/source.h"
#include "output/json_record.h"

/* The numbers are as the user counts: from a function's declaration, or from the top of a file. */
struct range {
    struct probe_spec spec;
    uint64_t first;
    uint64_t last;
};

/* The + or - in a final :N+M or :N-M, or NULL. */
static const char *find_extent(const char *text)
{
    const char *colon = strrchr(text, ':');
    if (!colon || !strspn(colon + 1, TEXT_DIGITS))
        return NULL;
    const char *sign = colon + 1 + strspn(colon + 1, TEXT_DIGITS);
    return *sign == '+' || *sign == '-' ? sign : NULL;
}

static struct error *refuse_range(struct span span, const char *problem)
{
    return error_hint(
        error_at(ERROR_USAGE, span, "%s", problem),
        "-L takes FUNC[@SRC] or SRC, and then perhaps :FIRST, :FIRST+COUNT or :FIRST-LAST");
}

static struct error *parse_range(struct arena *arena, const char *text, struct range *range)
{
    const char *sign = find_extent(text);
    size_t length = sign ? (size_t)(sign - text) : strlen(text);
    TRY(looking_parse_point(arena, "-L", arena_strndup(arena, text, length), &range->spec));
    const struct point_spec *point = &range->spec.point;
    if (point->event || (point->kind != POINT_ENTRY && point->kind != POINT_LINE))
        return refuse_range((struct span){text, 0, strlen(text)}, "this is not a range of lines");
    range->first = point->number;
    range->last = UINT32_MAX;
    if (!sign)
        return NULL;

    struct span extent = {text, length, strlen(sign)};
    if (!sign[1] || sign[1 + strspn(sign + 1, TEXT_DIGITS)])
        return refuse_range(extent, "expected a number of lines, or a last line");
    uint64_t number = strtoull(sign + 1, NULL, 10);
    number = SMALLER(number, UINT32_MAX);
    if (*sign == '+' ? number == 0 : number < range->first)
        return refuse_range(extent, "this range ends before it starts");
    range->last = *sign == '+' ? range->first + number - 1 : number;
    return NULL;
}

/* DWARF does not say where a function ends, and its last lines often have no code. A brace in a
 * string or a comment can only change how many of those are shown. */
static size_t closing_line(const struct passage *passage, const struct source *source)
{
    ptrdiff_t depth = 0;
    for (size_t line = passage->first_line; line <= source->line_count; line++) {
        struct bytes text = source->lines[line - 1];
        for (size_t i = 0; i < text.size; i++)
            depth += (text.data[i] == '{') - (text.data[i] == '}');
        if (depth <= 0 && line >= passage->last_line)
            return line;
    }
    return SMALLER(passage->last_line, source->line_count);
}

static void add_source_text(struct buffer *out, struct bytes line)
{
    const char *text = (const char *)line.data;
    const char *end = text + line.size;
    for (const char *tab; (tab = memchr(text, '\t', (size_t)(end - text))); text = tab + 1) {
        escape_plain(out, text, (size_t)(tab - text));
        buffer_add_char(out, '\t');
    }
    escape_plain(out, text, (size_t)(end - text));
}

static size_t line_zero(const struct passage *passage)
{
    return passage->function ? passage->first_line : 0;
}

static void print_heading(struct buffer *out, const struct passage *passage,
                          const struct source *source, uint64_t first)
{
    buffer_add_char(out, '<');
    if (passage->function) {
        escape_name(out, passage->function);
        buffer_add_char(out, '@');
    }
    escape_name(out, source->path);
    buffer_printf(out, ":%" PRIu64 ">\n", first);
}

static void print_text(struct buffer *out, const struct passage *passage,
                       const struct source *source, size_t line)
{
    if (passage_has_code(passage, line))
        buffer_printf(out, "%7zu  ", line - line_zero(passage));
    else
        buffer_add_text(out, "         ");
    add_source_text(out, source->lines[line - 1]);
    buffer_add_char(out, '\n');
}

static void print_json(struct buffer *out, const struct passage *passage,
                       const struct source *source, size_t line)
{
    json_begin(out, "line");
    json_text(out, "file", passage->path);
    json_text(out, "path", source->path);
    json_number(out, "line", line);
    if (passage->function) {
        json_text(out, "function", passage->function);
        json_number(out, "relative_line", line - line_zero(passage));
    }
    json_flag(out, "probeable", passage_has_code(passage, line));
    json_key(out, "text");
    escape_json(out, (const char *)source->lines[line - 1].data, source->lines[line - 1].size);
    json_end(out);
}

struct listing {
    struct job job;
    struct buffer out;
    struct table doubts;
    struct error *past_end; /* counts only if no passage has the lines */
};

static void listing_deinit(struct listing *listing)
{
    error_destroy(listing->past_end);
    buffer_deinit(&listing->out);
    job_deinit(&listing->job);
}

static struct error *load_source(struct listing *listing, struct image *image,
                                 const struct passage *passage, struct source *source)
{
    const char *output = listing->job.options->output;
    Dwarf_Die unit = passage->unit;
    TRY(source_load(image, &unit, passage->path_in_dwarf, source));
    if (output && files_are_same(output, source->path))
        return error_hint(error_create(ERROR_FAILED, "-o %s would overwrite the source", output),
                          "give -o another file");
    if (source->doubt &&
        table_add(&listing->doubts, &listing->job.plan.arena, source->doubt, strlen(source->doubt)))
        report_warning("%s", source->doubt);
    return NULL;
}

static struct error *explain_past_end(const struct range *range, const struct passage *passage,
                                      size_t end)
{
    struct error *error =
        error_at(ERROR_FAILED, range->spec.point.span, "%s ends at line %zu",
                 passage->function ? passage->function : passage->path, end - line_zero(passage));
    if (!passage->function)
        return error_hint(error, "leave the numbers out to see all of it");
    return error_hint(
        error, "the number counts from the function; for a line of the file, write %s:%" PRIu64,
        passage->path, range->first);
}

static struct error *list_passage(struct listing *listing, struct image *image,
                                  const struct range *range, const struct passage *passage)
{
    struct source source;
    TRY(load_source(listing, image, passage, &source));
    size_t end = passage->function ? closing_line(passage, &source) : source.line_count;
    size_t first = LARGER(line_zero(passage) + range->first, 1);
    size_t last = SMALLER(line_zero(passage) + range->last, end);
    if (first > end) {
        error_destroy(listing->past_end);
        listing->past_end = explain_past_end(range, passage, LARGER(end, line_zero(passage)));
        return NULL;
    }
    bool json = listing->job.options->format == &format_json;
    if (!json)
        print_heading(&listing->out, passage, &source, range->first);
    for (size_t line = first; line <= last; line++)
        (json ? print_json : print_text)(&listing->out, passage, &source, line);
    return NULL;
}

static struct error *list_range(struct listing *listing, const struct range *range,
                                struct target_option target)
{
    struct lookup lookup = {.search = {.point = &range->spec.point}, .wants_source = true};
    TRY(lookup_point(&listing->job.targets, target, &lookup));
    report_warnings(&lookup.search.warnings);
    size_t earlier_length = listing->out.length;
    for (size_t i = 0; i < lookup.passages.count; i++)
        TRY(list_passage(listing, lookup.target->image, range, lookup.passages.items[i]));
    if (listing->out.length > earlier_length)
        return NULL;
    struct error *error = listing->past_end;
    listing->past_end = NULL;
    return error;
}

struct error *action_lines(const struct options *options)
{
    CLEANUP(listing_deinit) struct listing listing = {0};
    struct arena *arena = &listing.job.plan.arena;
    struct range *ranges = arena_alloc(arena, options->probe_count * sizeof *ranges);
    for (size_t i = 0; i < options->probe_count; i++)
        TRY(parse_range(arena, options->probes[i].text, &ranges[i]));
    TRY(job_prepare(&listing.job, options, NULL));
    for (size_t i = 0; i < options->probe_count; i++)
        TRY(list_range(&listing, &ranges[i], options->probes[i].target));
    return looking_finish(&listing.job, &listing.out);
}

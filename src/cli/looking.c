#include "cli/looking.h"

#include <string.h>

struct error *looking_parse_point(struct arena *arena, const char *option, const char *text,
                                  struct probe_spec *spec)
{
    TRY(spec_parse(arena, text, spec));
    if (spec->point.kind == POINT_TRACEPOINT && strcmp(option, "-L") == 0)
        return error_hint(
            error_at(ERROR_USAGE, spec->point.span, "a marker or a tracepoint has no lines"),
            "-V lists its arguments or fields, and -n -p shows a marker's line");
    if (spec->clauses.length)
        return error_hint(error_at(ERROR_USAGE, spec->clauses, "%s takes only a point", option),
                          "leave the rest out; -n -p checks a whole probe");
    if (spec->arg_count == 0)
        return NULL;
    return error_hint(error_at(ERROR_USAGE, spec->args[0].span, "%s takes no values", option),
                      "leave them out; -n -p shows where a probe's values live");
}

struct error *looking_finish(struct job *job, struct buffer *text)
{
    TRY(job_open_output(job));
    buffer_add(&job->sink.pending, buffer_text(text), text->length);
    return sink_finish(&job->sink);
}

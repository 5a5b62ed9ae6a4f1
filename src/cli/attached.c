#include "cli/attached.h"

#include <ctype.h>

/* Phrases, and how many sites each is true of. */
struct tally {
    struct strings phrases;
    size_t *counts;
};

static void tally_add(struct tally *tally, struct arena *arena, const char *phrase)
{
    size_t i = 0;
    while (i < tally->phrases.count && strcmp(tally->phrases.items[i], phrase) != 0)
        i++;
    if (i == tally->phrases.count) {
        tally->counts = arena_grow(arena, tally->counts, i, sizeof *tally->counts);
        tally->counts[i] = 0;
        strings_add(&tally->phrases, arena, phrase);
    }
    tally->counts[i]++;
}

static const char *tally_text(const struct tally *tally, struct arena *arena)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    size_t count = tally->phrases.count;
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&text, i == 0 ? "" : i + 1 < count ? ", " : " and ");
        buffer_add_text(&text, tally->phrases.items[i]);
        if (count > 1)
            buffer_printf(&text, " (%zu)", tally->counts[i]);
    }
    return arena_strdup(arena, buffer_text(&text));
}

static const char *way_name(const struct point *point, const struct site *site)
{
    if (point->way == WAY_FENTRY)
        return site->at_return ? "fexit" : "fentry";
    if (point->way == WAY_MULTI)
        return site->object->kind == OBJECT_KERNEL ? "kprobe_multi" : "uprobe_multi";
    return "perf events";
}

static const char *single_spaced(struct arena *arena, const char *text)
{
    CLEANUP(buffer_deinit) struct buffer out = {0};
    for (; *text; text++) {
        if (!isspace((unsigned char)*text))
            buffer_add_char(&out, *text);
        else if (out.length && text[1] && !isspace((unsigned char)text[1]))
            buffer_add_char(&out, ' ');
    }
    return arena_strdup(arena, buffer_text(&out));
}

static const char *files_of(struct arena *arena, const struct probe *probe)
{
    struct tally files = {0};
    for (size_t i = 0; i < probe->site_count; i++)
        tally_add(&files, arena, probe->sites[i].object->path);
    return tally_text(&files, arena);
}

/* Shows the probe as it arrived, since the shell may have eaten a `$params`. */
static void report_probe(const struct job *job, const struct tracer *tracer,
                         const struct probe *probe)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct tally ways = {0};
    struct tally obstacles = {0};
    for (size_t i = 0; i < tracer->points.count; i++) {
        const struct point *point = &tracer->points.items[i];
        for (size_t j = 0; point_is_attached(point) && j < point->site_count; j++) {
            if (point->sites[j]->probe != probe || point->sites[j]->exit_kind)
                continue;
            tally_add(&ways, &arena, way_name(point, point->sites[j]));
            if (point->way == WAY_PERF && point->obstacle)
                tally_add(&obstacles, &arena, point->obstacle);
        }
    }
    enum verbosity verbosity = job->options->verbosity;
    bool kernel = probe->object->kind == OBJECT_KERNEL;
    size_t sites = tracer_attached_sites(tracer, probe);
    report_note(verbosity, probe->is_landing ? VERBOSITY_DETAILED : VERBOSITY_NORMAL,
                "tracing '%s'%s at %zu site%s in %s", single_spaced(&arena, probe->text),
                probe->inside_number ? " for $in" : "", sites, sites == 1 ? "" : "s",
                kernel ? "the kernel" : files_of(&arena, probe));
    report_note(verbosity, VERBOSITY_DETAILED, "%s: resolved in %s, attached through %s%s",
                probe->event, probe->object->path, tally_text(&ways, &arena),
                !kernel && job->targets.features->sleepable_uprobes ? ", sleepable" : "");
    for (size_t i = 0; i < obstacles.phrases.count; i++)
        report_note(verbosity, VERBOSITY_DETAILED, "%s: a kprobe at %zu site%s: %s", probe->event,
                    obstacles.counts[i], obstacles.counts[i] == 1 ? "" : "s",
                    obstacles.phrases.items[i]);
}

void attached_report(const struct job *job, const struct tracer *tracer)
{
    report_warnings(&job->plan.warnings);
    report_warnings(&tracer->warnings);
    for (size_t i = 0; i < job->plan.probe_count; i++)
        report_probe(job, tracer, job->plan.probes[i]);
    report_note(job->options->verbosity, VERBOSITY_DETAILED, "BPF programs: %zu, links: %zu",
                tracer->programs.count, tracer->links.count);
}

#include "resolve/marker_search.h"

#include <inttypes.h>

#include "base/suggest.h"
#include "base/text.h"
#include "image/extents.h"
#include "resolve/boundary.h"
#include "resolve/code.h"
#include "resolve/point.h"
#include "resolve/reservation.h"
#include "resolve/tracepoint_search.h"

#define PERF_PREFIX "sdt_"

static const char *after_provider(const char *name)
{
    return strchr(name, ':') + 1;
}

static const char *without_prefix(const char *name)
{
    return text_starts_with(name, PERF_PREFIX) ? name + strlen(PERF_PREFIX) : name;
}

/* DTrace, and so many a manual, writes query-start for query__start. */
static const char *with_dashes(struct arena *arena, const char *name)
{
    char *copy = arena_strdup(arena, name);
    for (char *pair = copy; (pair = strstr(pair, "__"));) {
        *pair++ = '-';
        memmove(pair, pair + 1, strlen(pair));
    }
    return copy;
}

static bool matches(struct pattern pattern, const struct marker_note *note)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct pattern plain = {without_prefix(pattern.text), pattern.is_glob};
    return pattern_matches(pattern, note->name) || pattern_matches(plain, note->name) ||
           pattern_matches(plain, with_dashes(&arena, note->name));
}

static bool is_wanted(const struct point_spec *point, const struct marker_note *note)
{
    for (size_t i = 0; i < point->names.count; i++) {
        if (matches(point->names.items[i], note))
            return true;
    }
    return false;
}

struct marker_notes markers_of(const struct image *image, struct arena *arena)
{
    struct marker_notes notes = marker_notes_read(&image->file, arena);
    return notes.count || notes.is_damaged ? notes : marker_notes_read(&image->debug_file, arena);
}

bool markers_include(struct marker_notes notes, const struct point_spec *point)
{
    for (size_t i = 0; i < notes.count; i++) {
        if (is_wanted(point, &notes.items[i]))
            return true;
    }
    return false;
}

bool markers_include_provider(struct marker_notes notes, const struct point_spec *point)
{
    const char *wanted = without_prefix(point->names.items->text);
    for (size_t i = 0; i < notes.count; i++) {
        if (strncmp(notes.items[i].name, wanted, (size_t)(after_provider(wanted) - wanted)) == 0)
            return true;
    }
    return false;
}

static struct error *explain_absence(struct marker_notes notes, const char *path,
                                     const struct point_spec *point, struct pattern pattern)
{
    struct error *error = error_at(ERROR_NOT_FOUND, point->name_span, "no marker%s '%s' in %s",
                                   pattern.is_glob ? " matches" : "", pattern.text, path);
    if (notes.is_damaged)
        error_hint(error, "some of its USDT notes are damaged; build or install it again");
    else if (notes.count == 0)
        error_hint(error, "it has no USDT markers; for one of the kernel's tracepoints, put "
                          "--kernel before the probe");
    if (notes.count == 0)
        return error;
    struct strings names = {0};
    for (size_t i = 0; i < notes.count; i++) {
        if (i == 0 || strcmp(notes.items[i].name, notes.items[i - 1].name) != 0)
            strings_add(&names, &error->arena, notes.items[i].name);
    }
    return suggest_among(error, pattern.is_glob ? "" : without_prefix(pattern.text), "Markers",
                         &names);
}

struct error *markers_check_names(struct marker_notes notes, const char *path,
                                  const struct point_spec *point)
{
    for (size_t i = 0; i < point->names.count; i++) {
        if (!markers_include(notes, &(struct point_spec){.names = {&point->names.items[i], 1}}))
            return explain_absence(notes, path, point, point->names.items[i]);
    }
    return NULL;
}

/* A breakpoint in any other place than the marker's own nop could corrupt the code. */
static const char *hazard_at(const struct image *image, uint64_t address)
{
    struct instruction instruction;
    uint64_t start;
    uint64_t end;
    if (!image_code_section(image, address) || address % image->arch->instruction_alignment ||
        !code_instruction_at(image, address, &instruction) || !instruction.is_nop)
        return "its note does not point at a nop, so it is damaged or stale";
    if (image_function_extent(image, address, &start, &end) &&
        boundary_check(image, start, address, &(struct neighbours){0}) == BOUNDARY_NO)
        return "its note points into the middle of an instruction, so it is damaged or stale";
    return instruction.uprobe_hazard ? instruction.uprobe_hazard
                                     : reservation_hazard(image, address);
}

/* A marker needs no function around it, but has that one's variables if there is one. */
static struct error *find_instance(const struct marker_search *search, struct image *image,
                                   uint64_t address, struct instance *instance)
{
    struct point_spec point = *search->point;
    point.kind = POINT_ADDRESS;
    point.number = address;
    struct point_search in_code = {.image = image, .arena = search->arena, .point = &point};
    if (image_function_extent(image, address, &(uint64_t){0}, &(uint64_t){0}))
        TRY(point_find(&in_code));
    *instance = in_code.found.count ? in_code.found.items[0]
                                    : (struct instance){.kind = INSTANCE_UNDESCRIBED,
                                                        .position.kind = POSITION_INSTRUCTION,
                                                        .entry.address = address};
    return NULL;
}

static struct error *add_match(struct marker_search *search, struct marker_finding *finding,
                               const struct marker_note *note)
{
    if (search->most_sites && search->site_count == search->most_sites)
        return tracepoints_too_many(search->point, search->most_sites);
    struct marker_match match = {.note = note};
    TRY(find_instance(search, finding->image, note->address, &match.instance));
    finding->matches = arena_grow(search->arena, finding->matches, finding->count, sizeof match);
    finding->matches[finding->count++] = match;
    search->site_count++;
    return NULL;
}

struct error *markers_find(struct marker_search *search, struct marker_finding finding)
{
    const struct point_spec *point = search->point;
    struct arena *arena = search->arena;
    const char *path = finding.image->file.path;
    struct marker_notes notes = markers_of(finding.image, arena);
    TRY(markers_check_names(notes, path, point));
    if (point->at_return)
        return error_hint(error_at(ERROR_FAILED, point->span, "a marker has no return"),
                          "leave out %%return");
    if (notes.is_damaged)
        strings_add(
            &search->warnings, arena,
            arena_printf(arena, "%s has damaged USDT notes, so sites may be missing", path));
    const char *hazard = NULL;
    for (const struct marker_note *note = notes.items; note < notes.items + notes.count; note++) {
        if (!is_wanted(point, note))
            continue;
        const char *own_hazard = hazard_at(finding.image, note->address);
        if (!own_hazard) {
            TRY(add_match(search, &finding, note));
            continue;
        }
        hazard = own_hazard;
        strings_add(&search->warnings, arena,
                    arena_printf(arena, "%%%s is not traced at 0x%" PRIx64 ": %s", note->name,
                                 note->address, hazard));
    }
    if (finding.count == 0)
        return error_hint(error_at(ERROR_FAILED, point->span, "cannot probe '%.*s': %s",
                                   SPAN_TEXT(point->span), hazard),
                          "probe the function or the line that it is in");
    search->findings = arena_grow(arena, search->findings, search->finding_count, sizeof finding);
    search->findings[search->finding_count++] = finding;
    return NULL;
}

const char *marker_at(const struct image *image, struct arena *arena, uint64_t address,
                      const char *group, const char *event)
{
    struct marker_notes notes = markers_of(image, arena);
    const char *found = NULL;
    for (const struct marker_note *note = notes.items; note < notes.items + notes.count; note++) {
        if (note->address == address && strcmp(after_provider(note->name), event) == 0)
            return note->name;
        if (note->address == address && text_starts_with(group, PERF_PREFIX))
            found = note->name;
    }
    return found;
}

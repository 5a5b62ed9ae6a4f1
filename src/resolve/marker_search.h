/* Finds the sites of the USDT markers that a point names, in a program or a library. */
#pragma once

#include "image/image.h"
#include "image/marker_notes.h"
#include "plan/plan.h"
#include "resolve/instance.h"
#include "spec/point.h"

struct marker_match {
    const struct marker_note *note;
    struct instance instance;
};

/* The sites in one file. Running processes may have several copies of a program. */
struct marker_finding {
    struct image *image;
    const struct object *object;
    struct marker_match *matches; /* at least one, and each is safe to probe */
    size_t count;
};

/* The caller sets the first three. */
struct marker_search {
    const struct point_spec *point;
    uint64_t most_sites; /* 0 for no limit */
    struct arena *arena;

    struct marker_finding *findings;
    size_t finding_count;
    size_t site_count;
    struct strings warnings;
};

/* Adds `finding`, with its matches. A name that matches nothing there is ERROR_NOT_FOUND. */
MUST_CHECK struct error *markers_find(struct marker_search *search, struct marker_finding finding);

struct marker_notes markers_of(const struct image *image, struct arena *arena);
/* Whether any of the point's names matches any of the notes. */
bool markers_include(struct marker_notes notes, const struct point_spec *point);
/* Whether one of the notes is from a provider that the point spells out. */
bool markers_include_provider(struct marker_notes notes, const struct point_spec *point);
/* For the first of the point's names that matches none of the notes, which are those of `path`.
 * NULL if there is no such name. */
MUST_CHECK struct error *markers_check_names(struct marker_notes notes, const char *path,
                                             const struct point_spec *point);

/* The marker that a tracefs event at `address` stands for, going by its names; NULL if none. */
const char *marker_at(const struct image *image, struct arena *arena, uint64_t address,
                      const char *group, const char *event);

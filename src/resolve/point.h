/* Finds the instances of any kind of point in an image. */
#pragma once

#include "image/image.h"
#include "resolve/instance.h"
#include "spec/point.h"

struct point_search {
    struct image *image;
    struct arena *arena;
    const struct point_spec *point;
    bool no_inlines;
    uint64_t most_sites; /* 0 for no limit */

    struct instances found; /* sorted by address */
    /* The function, file or address that the image does not have at all, so that the caller may
     * look in another. Nothing is found then, and that is no error. */
    const char *missing;
    struct strings warnings;
};

MUST_CHECK struct error *point_find(struct point_search *search);

/* Lets a long search give up early, when it is sure to pass `most_sites`. */
MUST_CHECK struct error *point_check_site_count(const struct point_search *search, size_t so_far);

/* From a parsed probe and the instances of its point to a probe in the plan. It needs no
 * privileges, and the image need not be the one that is running. */
#pragma once

#include "base/table.h"
#include "image/field_type.h"
#include "image/image.h"
#include "plan/plan.h"
#include "resolve/instance.h"
#include "spec/spec.h"

/* The instances of a point in one file. */
struct finding {
    struct image *image;
    const struct object *object;
    struct instances instances;
};

struct findings {
    struct finding *items;
    size_t count;
};

struct resolve_request {
    const struct probe_spec *spec;
    struct image *image;
    const struct object *object;
    uint32_t max_string;
    bool will_attach;
    bool times_returns;
    bool no_demangle;
    bool may_shift;
    bool seccomp_breaks_uretprobes;    /* in this kernel, and so in x86-64 programs */
    struct table *event_names;         /* those that the plan has so far */
    struct kernel_opener kernel_types; /* an image that may have nothing else */
    struct built_in_state *built_ins;
    struct plan *plan;
    const unsigned *inside_numbers; /* for each of the spec's `ins` */
};

/* The image and the object are those of each finding in turn. The plan points into the images and
 * the spec, which must outlive it. */
MUST_CHECK struct error *resolve_probe(const struct resolve_request *request,
                                       const struct findings *findings, struct plan *plan);

/* The shared maps that only some traces need: for patterns, paths, marks and $in. Each is made as
 * small as it can be unless a site uses it. */
#pragma once

#include <bpf/libbpf.h>

#include "base/error.h"
#include "run/points.h"

/* Before loading. `max_marks` is 0 for the default. */
void side_maps_size(struct bpf_object *object, const struct plan *plan, const struct points *points,
                    uint64_t max_marks);
MUST_CHECK struct error *side_maps_fill(const struct bpf_object *object, const struct plan *plan);

/* How many marks the kernel holds. */
uint64_t side_maps_count_marks(const struct bpf_object *object);

/* Gives a map at least that many entries. */
void side_map_grow(struct bpf_object *object, const char *name, size_t count);
/* The same for a map whose new entries start as a copy of `blanks`. */
void side_map_grow_blank(struct bpf_object *object, const char *name, size_t count);

/* Tells the programs which number stands for $event and $func at each site. */
#pragma once

#include "base/error.h"
#include "run/points.h"

struct bpf_map;

/* Before the map is created. */
void site_names_size(struct bpf_map *map, const struct points *points);
MUST_CHECK struct error *site_names_fill(const struct bpf_map *map, const struct points *points);

/* Sizes the maps that pair returns with their entries, for the sites that a trace has. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/control.h"
#include "run/points.h"

/* Before `object` is loaded. */
void returns_configure(struct bpf_object *object, struct settings *settings,
                       const struct points *points);

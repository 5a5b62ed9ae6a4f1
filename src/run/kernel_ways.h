/* Chooses between kprobe_multi and fentry for the points in the kernel, and attaches those that
 * one of them serves. The rest stay pending, each with its obstacle. */
#pragma once

#include "run/attacher.h"

/* It settles whether programs guard against nesting, so none may have been loaded yet. */
MUST_CHECK struct error *kernel_ways_attach(struct attacher *attacher, struct points *points);

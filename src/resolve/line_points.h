/* Finds the instances of FUNC:N, SRC:N and lazy patterns, or says which lines would have any. */
#pragma once

#include "resolve/point.h"

MUST_CHECK struct error *line_points_find(struct point_search *search);

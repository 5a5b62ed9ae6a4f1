/* Finds the instances of FUNC+OFFSET and 0xADDRESS: exactly those instructions, never moved. */
#pragma once

#include "resolve/point.h"

MUST_CHECK struct error *instruction_points_find(struct point_search *search);

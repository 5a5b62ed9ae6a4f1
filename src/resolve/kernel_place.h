/* Names a kernel site in the way that the running kernel will understand, whatever KASLR has done
 * and however many functions share its name. */
#pragma once

#include "image/image.h"
#include "plan/plan.h"

void kernel_place_site(const struct image *image, struct plan *plan, struct site *site);

/* Looks behind a function's first instruction for one that the kernel emulates under a uprobe. */
#pragma once

#include "image/image.h"
#include "plan/plan.h"
#include "resolve/instance.h"

/* NULL unless control comes to such an instruction exactly when it comes to the site. Whether the
 * site's values can still be read there is for shifts_settle. */
const struct shift *cheaper_instruction(struct image *image, struct arena *arena,
                                        const struct instance *instance, const struct site *site);

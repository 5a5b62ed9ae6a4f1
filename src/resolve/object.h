/* Checks that an image is the kind of thing that it is to be probed as, and describes it to the
 * stages that do not read it. */
#pragma once

#include "image/image.h"
#include "plan/plan.h"

MUST_CHECK struct error *resolve_object(struct image *image, enum object_kind kind,
                                        struct object *object);

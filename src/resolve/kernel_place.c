#include "resolve/kernel_place.h"

void kernel_place_site(const struct image *image, struct plan *plan, struct site *site)
{
    (void)image;
    (void)plan;
    const struct object *kernel = site->object;
    site->kernel_place =
        (struct kernel_place){kernel->anchor, site->address - kernel->anchor_address};
}

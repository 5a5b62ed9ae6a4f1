/* What the dynamic loader will write into an image, as far as the file alone can tell. */
#pragma once

#include "image/image.h"

/* The address of the GOT slot that the loader fills with the address of the variable `name`, or
 * else of an alias: glibc reaches environ through the slot of __environ. */
bool image_got_slot(const struct image *image, const char *name, uint64_t *slot);
/* The symbol whose address the loader puts at `slot`; NULL or empty if there is none. */
const char *image_slot_name(const struct image *image, uint64_t slot);

/* The link-time value of the pointer at `address`. False if the program can change it, or if it
 * points into another file. */
bool image_constant_pointer(const struct image *image, uint64_t address, uint64_t *pointer);

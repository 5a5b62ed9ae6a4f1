/* Whether a file holds all the code that its process runs, libc's aside, so that what it shows no
 * sign of does not happen. */
#pragma once

#include "image/image.h"

/* Why code that xprobe cannot see may unwind or switch the file's stacks, or NULL. It may decode
 * the whole file. */
const char *file_unseen_hazard(const struct image *image, bool is_library);

bool instruction_switches_stack(const struct arch *arch, const struct instruction *instruction);

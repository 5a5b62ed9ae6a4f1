/* Text files as people save them: with any line ends, with or without a last one, and perhaps
 * with a byte order mark. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

/* Reads `fd` to its end. On failure errno says why: EFBIG if there are more than `limit` bytes. */
bool text_file_read(int fd, size_t limit, struct arena *arena, struct bytes *contents);

/* Lines end at LF, CR LF or CR, as a compiler counts them. They point into `text`. */
struct bytes *text_file_lines(struct bytes text, struct arena *arena, size_t *count);

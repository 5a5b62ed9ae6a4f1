/* Unpacks a whole xz, zstd or gzip stream whose size is not known beforehand. */
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

/* Goes by the first few bytes. */
bool looks_compressed(struct bytes start);
/* Appends to `out`. False if it is in no such format, is damaged, or grows beyond `limit`. */
bool decompress(struct bytes packed, size_t limit, struct buffer *out);

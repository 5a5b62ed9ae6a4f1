/* What the fuzz targets share. They run in the checkout, and attach nothing. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/memory_file.h"
#include "cli/options.h"

#define SUBJECT "build/fuzz/subjects/gcc-O2"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which is how a target tells libFuzzer of a finding. */
void require(bool holds, const char *what);
void require_success(struct error *error);

/* It ends at the first NUL, and its block is no longer, so reading past it is caught. */
char *input_text(const uint8_t *data, size_t size);
void input_text_free(char **text);
struct memory_file input_file(const uint8_t *data, size_t size);

/* `words` follow the program's name and end in NULL. */
MUST_CHECK struct error *parse_words(struct options *options, struct arena *arena,
                                     const char *const *words);
/* Does what the command line would, which has to be something other than tracing. */
void run_words(const char *const *words);

/* Whether it is UTF-8 without a control character but the line feed. */
bool is_plain_text(const char *text, size_t length);

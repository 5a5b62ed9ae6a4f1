/* A file that exists only in memory, for libraries that take a path and nothing else. */
#pragma once

#include "base/error.h"
#include "base/reader.h"

struct memory_file {
    int fd;
    char path[32];
};

/* `what` names the contents in the error. Close the file even then. */
MUST_CHECK struct error *memory_file_create(struct memory_file *file, struct bytes contents,
                                            const char *what);
void memory_file_close(struct memory_file *file);

/* --probes FILE: one probe a line, with blank lines and whole-line comments. The file may be in
 * UTF-8, or in UTF-16 with a byte order mark, as PowerShell writes it. */
#pragma once

#include "cli/options.h"

/* Adds the probes to `options`. A `path` of "-" is the standard input. */
MUST_CHECK struct error *probe_file_read(const char *path, struct target_option target,
                                         struct arena *arena, struct options *options);

/* What messages call the file. */
const char *probe_file_name(const char *path);

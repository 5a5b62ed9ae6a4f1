/* The files and folders that options name. Parsing the command line opens none; this step does. */
#pragma once

#include "cli/options.h"

MUST_CHECK struct error *inputs_check_folders(const struct search_paths *paths);

/* Says what a probe cannot see in a file without DWARF. */
#pragma once

#include "resolve/resolve.h"

void warn_about_missing_dwarf(const struct resolve_request *request, struct plan *plan,
                              const struct probe *probe);

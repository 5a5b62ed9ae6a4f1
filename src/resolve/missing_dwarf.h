/* Says what a probe cannot see in a file without DWARF. */
#pragma once

#include "resolve/resolve.h"
#include "resolve/scope.h"

/* For the kernel and its modules, it is said once in a plan. */
void warn_about_missing_dwarf(const struct resolve_request *request, struct plan *plan,
                              const struct probe *probe);

/* For a scope that has a doubt. */
NEVER_NULL MUST_CHECK struct error *
missing_dwarf_explain_doubt(const struct scope *scope, struct span span, const char *function);

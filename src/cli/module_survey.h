/* Picks the loaded modules that may hold a point, by a glance at their names. Only those are then
 * linked and read, so a point in the kernel itself stays quick to find. */
#pragma once

#include "cli/targets.h"
#include "resolve/point.h"

struct surveyed_module {
    const char *name;
    struct elf_file file; /* unlinked; closed if there is no uncompressed one of this build */
    bool has_dwarf;
};

struct module_survey {
    struct surveyed_module *modules;
    size_t count;
    bool gap_is_reported; /* that some have no DWARF */
};

/* Empty for a kernel that is not running, unless --kallsyms lists its modules. */
NEVER_NULL struct module_survey *targets_survey(struct targets *targets);
void module_survey_deinit(struct module_survey *survey);
/* For a module whose DWARF may have been downloaded since the survey. */
void module_survey_look_again(struct targets *targets, const char *name);
size_t module_survey_count_without_dwarf(const struct module_survey *survey, struct strings names);

/* With `imports_may_be_inlined` false, a module that calls a function has no copies of it. */
struct strings module_survey_pick(struct targets *targets, const struct point_search *search,
                                  bool imports_may_be_inlined);

/* Notices a traced module being unloaded or loaded again. The kernel drops its probes in silence,
 * and does not bring them back. */
#pragma once

#include "cli/targets.h"

struct watched_module {
    const char *name;
    uint64_t instance; /* the last that was seen; 0 while it is not loaded */
    bool is_lost;
};

struct module_watch {
    struct watched_module *modules;
    size_t count;
    int64_t next_look_ns;
};

/* Call it once the probes are attached. Fails if a module changed since it was resolved. */
MUST_CHECK struct error *module_watch_init(struct module_watch *watch, struct targets *targets,
                                           const struct plan *plan);
/* Warns about each change. Unless `is_last`, it looks only a few times a second. */
void module_watch_report(struct module_watch *watch, bool is_last);

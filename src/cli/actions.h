/* The things that xprobe can be asked to do, one file each. An action returns an error, or sets
 * `*exit_status` if that is not to be 0. */
#pragma once

#include "cli/options.h"

/* Whichever of those below the options ask for. */
MUST_CHECK struct error *action_chosen(const struct options *options, int *exit_status);

MUST_CHECK struct error *action_trace(const struct options *options, int *exit_status);
MUST_CHECK struct error *action_dry_run(const struct options *options);
MUST_CHECK struct error *action_lines(const struct options *options);
MUST_CHECK struct error *action_variables(const struct options *options);
MUST_CHECK struct error *action_functions(const struct options *options);
MUST_CHECK struct error *action_definitions(const struct options *options);
MUST_CHECK struct error *action_add_events(const struct options *options);
MUST_CHECK struct error *action_delete_events(const struct options *options, int *exit_status);
MUST_CHECK struct error *action_list_events(const struct options *options);
MUST_CHECK struct error *action_check(const struct options *options, int *exit_status);
MUST_CHECK struct error *action_help(void);
MUST_CHECK struct error *action_version(void);

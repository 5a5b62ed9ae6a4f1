#include "cli/actions.h"

struct error *action_chosen(const struct options *options, int *exit_status)
{
    switch (options->action) {
    case ACTION_HELP:
        return action_help();
    case ACTION_VERSION:
        return action_version();
    case ACTION_CHECK:
        return action_check(options, exit_status);
    case ACTION_DRY_RUN:
        return action_dry_run(options);
    case ACTION_LINES:
        return action_lines(options);
    case ACTION_VARIABLES:
        return action_variables(options);
    case ACTION_FUNCTIONS:
        return action_functions(options);
    case ACTION_DEFINITIONS:
        return action_definitions(options);
    case ACTION_ADD_EVENTS:
        return action_add_events(options);
    case ACTION_DELETE_EVENTS:
        return action_delete_events(options, exit_status);
    case ACTION_LIST_EVENTS:
        return action_list_events(options);
    default:
        return action_trace(options, exit_status);
    }
}

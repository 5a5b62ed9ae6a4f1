#include "cli/closing.h"

#include <inttypes.h>

#include "run/runtime.h"

static void warn_of(uint64_t count, const char *what)
{
    if (count)
        report_warning("%" PRIu64 " %s", count, what);
}

void closing_report(const struct options *options, const struct plan *plan,
                    const struct summary *summary)
{
    warn_of(summary->lost, "events were lost because the output could not keep up; "
                           "write to a file with -o, or raise --buffer-size");
    warn_of(summary->dropped_keys,
            "hits were dropped because there was no room for their keys; raise --max-keys");
    warn_of(summary->unreadable_filters, "hits were left out because their filter was unreadable; "
                                         "print its values to see why");
    warn_of(
        summary->unreadable_operands,
        "operands of actions and marks were left out because they were unreadable; print them to see why");
    warn_of(
        summary->lost_marks,
        "marks were pushed out before a hit used them; filter the probe that sets them, or raise --max-keys");
    warn_of(summary->missed_returns,
            "returns were missed: more calls were under way than the "
            "kernel keeps track of, or they ended in a tail call that was not followed");
    if (summary->skipped_hits)
        report_warning("the kernel skipped %" PRIu64 " hits that came while a BPF program was "
                       "running on the same CPU",
                       summary->skipped_hits);
    if (summary->skips_uncounted)
        report_note(options->verbosity, VERBOSITY_NORMAL,
                    "this kernel does not count the hits that it skips while handling another");
    if (summary->unfollowed_tasks)
        report_warning("%" PRIu64
                       " of the command's threads were not traced: the limit is %d at once",
                       summary->unfollowed_tasks, RUNTIME_MOST_FOLLOWED_TASKS);
    if (plan->aggregate_count)
        report_note(options->verbosity, VERBOSITY_NORMAL,
                    "%" PRIu64 " hit%s aggregated, %" PRIu64 " dropped", summary->gathered_hits,
                    summary->gathered_hits == 1 ? "" : "s", summary->dropped_keys);
    if (plan_sends_events(plan) || !plan->aggregate_count)
        report_note(options->verbosity, VERBOSITY_NORMAL, "%" PRIu64 " event%s, %" PRIu64 " lost",
                    summary->events, summary->events == 1 ? "" : "s", summary->lost);
}

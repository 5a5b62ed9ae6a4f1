#include "cli/closing.h"

#include <inttypes.h>

#include "run/scope_maps.h"

static void warn_of(uint64_t count, const char *noun, const char *fate)
{
    if (count)
        report_warning("%" PRIu64 " %s%s %s", count, noun, count == 1 ? " was" : "s were", fate);
}

void closing_report(const struct options *options, const struct plan *plan,
                    const struct summary *summary)
{
    warn_of(summary->lost, "event",
            "lost because the output could not keep up; "
            "write to a file with -o, or raise --buffer-size");
    warn_of(summary->dropped_keys, "hit",
            "dropped for lack of room for more keys; raise --max-keys");
    warn_of(summary->unreadable_filters, "hit",
            "left out because the filter was unreadable; "
            "print its values to see why");
    warn_of(summary->unreadable_operands, "operand",
            "left out of an action or a mark as unreadable; print the value to see why");
    warn_of(summary->lost_marks, "mark",
            "pushed out unused, or set while another CPU had the same key; filter the probe that "
            "sets the marks, or raise --max-keys");
    warn_of(summary->missed_returns, "return",
            "missed: more calls were under way than the "
            "kernel keeps track of, or they ended in a tail call that was not followed");
    if (summary->skipped_hits)
        report_warning("the kernel skipped %" PRIu64 " hits that came while a BPF program was "
                       "running on the same CPU",
                       summary->skipped_hits);
    if (summary->skips_uncounted)
        report_note(
            options->verbosity, VERBOSITY_NORMAL,
            "this kernel skips a hit that interrupts another hit, and keeps no count of those");
    if (summary->unfollowed_tasks)
        report_warning("up to %" PRIu64 " of the followed threads were not traced: the limit is "
                       "%d at once, or the kernel skipped their fork",
                       summary->unfollowed_tasks, SCOPE_MOST_FOLLOWED_TASKS);
    if (plan->aggregate_count)
        report_note(options->verbosity, VERBOSITY_NORMAL,
                    "%" PRIu64 " hit%s aggregated, %" PRIu64 " dropped", summary->gathered_hits,
                    summary->gathered_hits == 1 ? "" : "s", summary->dropped_keys);
    if (plan_sends_events(plan) || !plan->aggregate_count)
        report_note(options->verbosity, VERBOSITY_NORMAL, "%" PRIu64 " event%s, %" PRIu64 " lost",
                    summary->events, summary->events == 1 ? "" : "s", summary->lost);
}

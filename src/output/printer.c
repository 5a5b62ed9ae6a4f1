#include "output/printer.h"

#include "base/system.h"

int64_t printer_add_clock(struct printer *printer, struct buffer *out, int64_t monotonic_ns)
{
    int64_t now = printer->started_realtime_ns + (monotonic_ns - printer->started_monotonic_ns);
    time_t second = now / NS_PER_SECOND;
    if (second != printer->shown_second) {
        struct tm local;
        strftime(printer->shown_clock, sizeof printer->shown_clock, "%T",
                 localtime_r(&second, &local));
        printer->shown_second = second;
    }
    buffer_add(out, printer->shown_clock, sizeof printer->shown_clock - 1);
    return now % NS_PER_SECOND;
}

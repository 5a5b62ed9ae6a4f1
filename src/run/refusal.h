/* Says why the kernel refused a site, and what to do about it. It gives EINVAL for most causes, so
 * its lists are consulted. This holds for tracefs's probes as for xprobe's own. */
#pragma once

#include "base/error.h"
#include "plan/plan.h"
#include "run/kernel_lists.h"

/* Constant strings, which name no site. */
struct refusal {
    const char *cause;
    const char *cure;
};

/* Whether other sites may still be accepted after the errno `number`. */
bool refusal_is_about_site(const struct site *site, int number);
/* For such an errno. */
const struct refusal *refusal_explain(struct kernel_lists *lists, const struct site *site,
                                      int number);

/* For any errno. */
NEVER_NULL MUST_CHECK struct error *refusal_error(const struct site *site, int number);

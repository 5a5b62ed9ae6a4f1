/* The ways in which a program can be attached to a site. */
#pragma once

enum attach_way {
    WAY_AUTO,
    WAY_FENTRY, /* with fexit for a return */
    WAY_MULTI,  /* kprobe_multi and uprobe_multi: one link for many sites */
    WAY_PERF,   /* a perf event for each kprobe, uprobe or tracepoint */
};

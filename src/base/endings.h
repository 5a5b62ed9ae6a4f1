/* Puts off the signals that would end xprobe, while it has work that must be finished or undone. */
#pragma once

#include <signal.h>

struct endings {
    sigset_t held; /* not those that are ignored, as under nohup */
    sigset_t earlier_mask;
};

void endings_hold(struct endings *endings);
/* One that has arrived meanwhile takes effect now. */
void endings_release(struct endings *endings);

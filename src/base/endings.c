#include "base/endings.h"

#include <stddef.h>

#include "base/attributes.h"

void endings_hold(struct endings *endings)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigemptyset(&endings->held);
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&endings->held, numbers[i]);
    }
    pthread_sigmask(SIG_BLOCK, &endings->held, &endings->earlier_mask);
}

void endings_release(struct endings *endings)
{
    pthread_sigmask(SIG_SETMASK, &endings->earlier_mask, NULL);
}

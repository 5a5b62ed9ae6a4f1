/* Prints when it started, and the most memory in kB that its parent has had until then. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/fixtures/fixture.h"

TRACED static void charge(int amount)
{
    USE(amount);
}

int main(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", getppid());
    FILE *status = fopen(line, "r");
    if (!status)
        err(1, "cannot read %s", line);
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            printf("started %ld.%09ld %ld\n", now.tv_sec, now.tv_nsec,
                   strtol(line + strlen("VmHWM:"), NULL, 10));
    }
    fclose(status);
    fflush(stdout);
    charge(42);
    return 0;
}

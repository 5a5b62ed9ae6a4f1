/* The heap may be broken, so the handler uses only system calls and its own stack. */
#include "cli/crash.h"

#include <elf.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/attributes.h"
#include "base/system.h"
#include "base/text.h"

enum {
    SEARCHED_DESCRIPTORS = 1024,
    MOST_FILES = 8
};

static void say(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(EXIT_FAILURE);
}

/* Leaves the path in `line`, indented and harmless to a terminal. */
static bool name_if_elf(int fd, char *line, size_t size)
{
    char link[32];
    char magic[SELFMAG];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, line + 2, size - sizeof "  \n");
    struct stat status;
    if (length <= 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        text_starts_with(line + 2, "/proc/") || text_starts_with(line + 2, "/sys/"))
        return false;
    /* One that has just been emptied counts too. */
    ssize_t found = pread(fd, magic, SELFMAG, 0);
    if (found < 0 || memcmp(magic, ELFMAG, (size_t)found) != 0)
        return false;
    for (char *byte = line + 2; byte < line + 2 + length; byte++)
        *byte = (char)(*byte >= ' ' && *byte <= '~' ? *byte : '?');
    line[0] = line[1] = ' ';
    memcpy(line + 2 + length, "\n", sizeof "\n");
    return true;
}

static void report_crash(int number)
{
    say(number == SIGBUS ? "xprobe: a file was cut short or became unreadable while it was in use"
                         : "xprobe: crashed, perhaps on a damaged file");
    say(" (SIG");
    say(sigabbrev_np(number));
    say(")\n");
    for (int fd = STDERR_FILENO + 1, named = 0; fd < SEARCHED_DESCRIPTORS && named < MOST_FILES;
         fd++) {
        char line[PATH_MAX] = "";
        if (!name_if_elf(fd, line, sizeof line))
            continue;
        if (!named++)
            say("  it was reading:\n");
        say(line);
    }
    say(number == SIGBUS
            ? "  no probe is left behind; run xprobe again\n"
            : "  no probe is left behind; if readelf -w finds no damage, this is a bug in xprobe\n");
    _exit(EXIT_FAILURE);
}

void crash_catch(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    signal_stack_provide();
    for (size_t i = 0; i < ARRAY_LENGTH(signals); i++) {
        struct sigaction earlier;
        if (sigaction(signals[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = report_crash, .sa_flags = SA_ONSTACK},
                      NULL);
    }
}

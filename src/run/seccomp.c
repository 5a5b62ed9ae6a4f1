#include "run/seccomp.h"

#ifdef __x86_64__

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/attributes.h"
#include "base/system.h"

enum {
    URETPROBE_CALL = 335
};

enum outcome {
    OUTCOME_UNKNOWN = 1,
    OUTCOME_REACHED, /* the kernel answers a call from outside its trampoline with SIGILL */
    OUTCOME_NO_SUCH_CALL,
};

static void exit_reached(int number)
{
    (void)number;
    _exit(OUTCOME_REACHED);
}

static bool deny_call(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, URETPROBE_CALL, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {ARRAY_LENGTH(steps), steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0;
}

static enum outcome make_call(bool is_denied)
{
    sigset_t none;
    sigemptyset(&none);
    if (prctl(PR_SET_DUMPABLE, 0L) != 0 || sigprocmask(SIG_SETMASK, &none, NULL) != 0 ||
        signal(SIGILL, exit_reached) == SIG_ERR || (is_denied && !deny_call()))
        return OUTCOME_UNKNOWN;
    /* A filter that xprobe runs under may give the same answer as an older kernel. */
    bool is_missing = syscall(URETPROBE_CALL) < 0 && errno == ENOSYS && prctl(PR_GET_SECCOMP) <= 0;
    return is_missing ? OUTCOME_NO_SUCH_CALL : OUTCOME_UNKNOWN;
}

static enum outcome try_in_child(bool is_denied)
{
    /* If it is ignored, as a parent may have left it, no status is kept. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    pid_t child = fork();
    if (child == 0)
        _exit((int)make_call(is_denied));
    int status;
    bool has_exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
    sigaction(SIGCHLD, &inherited, NULL);
    return has_exited ? (enum outcome)WEXITSTATUS(status) : OUTCOME_UNKNOWN;
}

static bool kallsyms_lacks_call(void)
{
    CLEANUP(buffer_deinit) struct buffer symbols = {0};
    return file_read("/proc/kallsyms", &symbols) && strstr(buffer_text(&symbols), "sys_read\n") &&
           !strstr(buffer_text(&symbols), "sys_uretprobe\n");
}

bool seccomp_may_break_uretprobes(void)
{
    return try_in_child(false) != OUTCOME_NO_SUCH_CALL && try_in_child(true) != OUTCOME_REACHED &&
           !kallsyms_lacks_call();
}

#else

bool seccomp_may_break_uretprobes(void)
{
    return false;
}

#endif

#include "cli/record/supervise.h"

#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const int relayed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

/* g_spawn would stop ignoring signals, and so undo nohup. */
static pid_t start(char **words, const sigset_t *mask) {
    pid_t child = fork();
    if (child != 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(words[0], words);
    perror(words[0]);
    _exit(EXIT_FAILURE);
}

bool td_supervise(char **words, int *status, GError **error) {
    sigset_t awaited;
    sigset_t before;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(relayed); i++)
        sigaddset(&awaited, relayed[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);

    pid_t child = start(words, &before);
    bool started = child > 0 || td_fail(error, TD_ERROR_SYSTEM, "cannot run %s: %s", words[0],
                                        g_strerror(errno));
    while (started && waitpid(child, status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(&awaited, &info);
        /* The terminal sends Ctrl-C to the whole process group, and so to perf too. */
        bool delivered =
            number > 0 && info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
        if (number > 0 && number != SIGCHLD && !delivered)
            kill(child, number);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return started;
}

int td_pass_on_status(int status) {
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    /* The crash was the program's, so a core of this process would only hide its own. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}

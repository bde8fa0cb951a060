#include "cli/record/supervise.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

static const int relayed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

static void prepare_child(void *mask) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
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

    /* MPI launchers talk to their ranks through inherited descriptors. */
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    GPid child = 0;
    bool started = g_spawn_async(NULL, words, NULL, flags, prepare_child, &before, &child, error);
    while (started && waitpid(child, status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(&awaited, &info);
        /* The terminal sends Ctrl-C to the whole group. */
        bool has_it =
            number > 0 && info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
        if (number > 0 && number != SIGCHLD && !has_it)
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

#include "cluster/signals.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static sigset_t held_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGUSR1);
    sigaddset(&set, SIGUSR2);
    return set;
}

void signals_hold(void)
{
    sigset_t set = held_signals();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

/* To whatever handles it at present, as if it had never been held. */
static void assignment_on(int number)
{
    sigset_t one, before;
    sigemptyset(&one);
    sigaddset(&one, number);
    raise(number);
    pthread_sigmask(SIG_UNBLOCK, &one, &before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void lead(struct world *world, int number, bool is_end_of_run)
{
    if (is_end_of_run && world->ranks > 1)
        world_break(world, "a rank has died, or the launcher was told to stop");
    assignment_on(number == SIGUSR2 ? SIGHUP : SIGTERM);
}

/* mpirun cuts its second of grace short as soon as any rank exits, and rank 0 needs it. */
static void follow(int number, bool is_end_of_run)
{
    if (is_end_of_run)
        sleep(1);
    if (number == SIGTERM)
        assignment_on(SIGTERM);
}

/* The loop's own handlers cannot tell who sent a signal. */
static void *watch(void *context)
{
    struct world *world = context;
    pthread_setname_np(pthread_self(), "gqd-signals");
    for (sigset_t set = held_signals();;) {
        siginfo_t sent;
        int number = sigwaitinfo(&set, &sent);
        if (number < 0)
            continue;
        bool is_end_of_run = number == SIGTERM && sent.si_pid == getppid();
        if (world->rank == 0)
            lead(world, number, is_end_of_run);
        else
            follow(number, is_end_of_run);
    }
    return NULL;
}

bool signals_watch(struct world *world, struct error *err)
{
    if (world->rank != 0)
        signal(SIGHUP, SIG_IGN);
    pthread_t thread;
    int status = pthread_create(&thread, NULL, watch, world);
    if (status != 0)
        return error_set(err, ERR_BUSY, "cannot start a thread: %s", strerror(status));
    pthread_detach(thread);
    return true;
}

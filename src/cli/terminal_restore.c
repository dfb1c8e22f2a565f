#include "cli/terminal_restore.h"

#include <glib.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

/* A signal handler has no user-data argument, so its state is global. */
static struct {
    struct termios modes;
    char reset_sequence[256];
    size_t length;
    struct sigaction before[NSIG];
} saved;

static void on_signal(int number)
{
    (void)!write(STDOUT_FILENO, saved.reset_sequence, saved.length);
    tcsetattr(STDIN_FILENO, TCSANOW, &saved.modes);
    sigaction(number, &saved.before[number], NULL);
    (void)raise(number);
}

static gboolean is_fatal(int number)
{
    static const int harmless[] = {SIGCHLD, SIGCONT, SIGURG,  SIGWINCH,
                                   SIGTSTP, SIGTTIN, SIGTTOU, SIGPROF};
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        if (number == harmless[i])
            return FALSE;
    return TRUE;
}

void terminal_restore_install(const char *reset_sequence)
{
    tcgetattr(STDIN_FILENO, &saved.modes);
    g_strlcpy(saved.reset_sequence, reset_sequence, sizeof saved.reset_sequence);
    saved.length = strlen(saved.reset_sequence);
    struct sigaction action = {.sa_handler = on_signal};
    sigaddset(&action.sa_mask, SIGTTOU); /* or a background job would stop, and not end */
    for (int number = 1; number < NSIG; number++)
        if (is_fatal(number) && sigaction(number, NULL, &saved.before[number]) == 0 &&
            saved.before[number].sa_handler != SIG_IGN)
            sigaction(number, &action, NULL);
}

void terminal_restore_uninstall(void)
{
    for (int number = 1; number < NSIG; number++)
        if (is_fatal(number))
            sigaction(number, &saved.before[number], NULL);
}

#include "cli/terminal_restore.h"

#include <glib.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

/* A handler takes no data of ours. */
static struct {
    struct termios modes;
    char undoing[256];
    size_t length;
    struct sigaction before[NSIG];
} rescue;

static void on_signal(int number)
{
    (void)!write(STDOUT_FILENO, rescue.undoing, rescue.length);
    tcsetattr(STDIN_FILENO, TCSANOW, &rescue.modes);
    sigaction(number, &rescue.before[number], NULL);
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
    tcgetattr(STDIN_FILENO, &rescue.modes);
    g_strlcpy(rescue.undoing, reset_sequence, sizeof rescue.undoing);
    rescue.length = strlen(rescue.undoing);
    struct sigaction action = {.sa_handler = on_signal};
    sigaddset(&action.sa_mask, SIGTTOU); /* or in the background it would stop instead of ending */
    for (int number = 1; number < NSIG; number++)
        if (is_fatal(number) && sigaction(number, NULL, &rescue.before[number]) == 0 &&
            rescue.before[number].sa_handler != SIG_IGN)
            sigaction(number, &action, NULL);
}

void terminal_restore_uninstall(void)
{
    for (int number = 1; number < NSIG; number++)
        if (is_fatal(number))
            sigaction(number, &rescue.before[number], NULL);
}

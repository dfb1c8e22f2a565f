#include "cli/history_file.h"

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include <readline/history.h>

enum { MAX_LINES = 1000 };

static char *history_path(void)
{
    return g_build_filename(g_get_user_state_dir(), "actlex", "history", NULL);
}

void history_file_load(void)
{
    g_autofree char *path = history_path();
    history_truncate_file(path, MAX_LINES);
    read_history(path);
    using_history();
}

void history_file_add(const char *line)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (last && g_str_equal(last->line, line))
        return;
    add_history(line);
    g_autofree char *path = history_path();
    g_autofree char *folder = g_path_get_dirname(path);
    int descriptor = g_mkdir_with_parents(folder, 0700) == 0
                         ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)
                         : -1;
    if (descriptor >= 0) {
        close(descriptor);
        append_history(1, path);
    }
}

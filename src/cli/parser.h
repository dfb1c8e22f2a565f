/* Parses command lines against a command table, with GLib's GOption. A parsed line has been
 * checked: its options exist, their values are in range, and the number of arguments fits. A line
 * with
 * --help or --version becomes an invocation of the table's command for that. */
#pragma once

#include "cli/invocation.h"

/* `words` is NULL-terminated and lacks the program's name. The invocation has no command if the
 * words are all options. Fails with ERROR_USAGE. The caller frees the result. */
Invocation *invocation_parse(const CommandTable *table, char *const *words, GError **error);
/* The same for a line from a prompt or a script, which must have a command. The line is split as a
 * shell would split it, except that a command's free text may stand unquoted. */
Invocation *invocation_parse_line(const CommandTable *table, const char *line, GError **error);
/* Whether the line ends inside quotes, and so continues on the next. */
bool line_has_open_quote(const CommandTable *table, const char *line);

/* A command line, parsed and checked against the command table. */
#pragma once

#include "cli/command.h"

typedef struct {
    const Option *option;
    char *value;    /* empty for a flag */
    bool inherited; /* from the sitting or the screen, and not typed on this line */
} OptionValue;

typedef struct {
    const Command *command; /* NULL if only options were given */
    GPtrArray *arguments;   /* of char * */
    GArray *options;        /* of OptionValue */
} Invocation;

/* Both fail with ERROR_USAGE. `words` is NULL-terminated and lacks the program's name. A line is
 * split as a shell would split it, except that a command's prose may stand unquoted. */
Invocation *command_parse_words(char *const *words, GError **error);
Invocation *command_parse_line(const char *line, GError **error);
/* Fails with ERROR_USAGE if the option cannot have that value. */
bool option_check(const Option *option, const char *value, GError **error);
/* Whether a line ends inside quotes. */
bool command_line_has_open_quote(const char *line);

Invocation *invocation_new(const Command *command);
Invocation *invocation_copy(const Invocation *invocation);
void invocation_free(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

/* NULL if the option was not given. */
const OptionValue *invocation_option(const Invocation *invocation, const char *option);
const char *invocation_value(const Invocation *invocation, const char *option);
/* Replaces the option's values with one, or with none if `value` is NULL. */
void invocation_set(Invocation *invocation, const char *option, const char *value);
/* Takes the global options that it lacks from another. */
void invocation_inherit(Invocation *invocation, const Invocation *parent);
/* Whether running it would change more than stored results. */
bool invocation_mutates(const Invocation *invocation);
/* Takes out the options that must not be repeated. */
void invocation_drop_mutating_options(Invocation *invocation);

/* A line that parses to the same, less the options of output format. The caller frees it. */
char *invocation_to_line(const Invocation *invocation);

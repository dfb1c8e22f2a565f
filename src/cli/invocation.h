/* An invocation: one command with its arguments and options. cli/parser.h makes one from a command
 * line, and invocation_to_line() turns it back. Screens keep their invocation and edit it to run
 * the command again. An invocation owns its strings; defaults are not stored in it. */
#pragma once

#include "cli/command.h"

typedef struct {
    const Option *option;
    char *value;    /* empty for a flag */
    bool inherited; /* taken from the interpreter or the screen, and not typed on this line */
} OptionValue;

typedef struct {
    const Command *command; /* NULL if only global options were given */
    GPtrArray *arguments;   /* of char * */
    GArray *options;        /* of OptionValue; an OPTION_LIST may have several */
    bool is_unfinished;     /* the user is still typing it; a copy is finished */
} Invocation;

Invocation *invocation_new(const Command *command);
Invocation *invocation_copy(const Invocation *invocation);
void invocation_free(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

/* The last value given for the option, or NULL if there is none. */
const OptionValue *invocation_option(const Invocation *invocation, const char *option);
const char *invocation_value(const Invocation *invocation, const char *option);
/* Whether the output is to be CSV or JSON, for a program to read. */
bool invocation_wants_data(const Invocation *invocation);
/* Whether any option given has `plain_view` set. */
bool invocation_wants_plain_view(const Invocation *invocation);
/* Whether running the command would change more than cached results. */
bool invocation_mutates(const Invocation *invocation);

/* Adds a copy of `value` after any that the option has. */
void invocation_add(Invocation *invocation, const Option *option, const char *value);
/* Replaces the option's values with one, or with none if `value` is NULL. */
void invocation_set(Invocation *invocation, const char *option, const char *value);
/* Copies from `parent` the global options that `invocation` lacks. */
void invocation_inherit(Invocation *invocation, const Invocation *parent);
/* Sets the option by which the command's ERROR_UNCONFIRMED is answered with yes. */
void invocation_confirm(Invocation *invocation);
/* Removes the options that change something, so that the command can safely run again. */
void invocation_drop_mutating_options(Invocation *invocation);

/* A line that parses to the same invocation, without --csv and --json. The caller frees it. */
char *invocation_to_line(const Invocation *invocation);

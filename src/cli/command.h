/* How a command and its options are declared. The parser, completion, `help` and the manual all
 * read these declarations, so none of them knows any particular command. The commands themselves,
 * and the table that lists them, are in src/commands. All declarations are constant and never
 * freed. */
#pragma once

#include "util/error.h"

#define DEFAULT_WORKSPACE "actlex.db"

typedef struct CommandContext CommandContext;

typedef enum {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_LIST,   /* text that may be given several times */
    OPTION_KEYS,   /* names with commas between them; giving it again adds more */
    OPTION_DATE,   /* a year, a month, a day, or a day and a time */
    OPTION_CHOICE, /* one of the words in `value_name` */
    OPTION_COUNT,  /* a whole number from `min` to `max` */
    OPTION_REAL,   /* any number from `min` to `max` */
} OptionType;

/* What Tab offers for an argument or for an option's value. */
typedef enum {
    COMPLETE_NOTHING,
    COMPLETE_PATH,
    COMPLETE_SESSION,
    COMPLETE_TASK,
    COMPLETE_GROUP,   /* a task, an attribute's key, or KEY=VALUE */
    COMPLETE_MEASURE, /* a measure or an attribute's key */
    COMPLETE_ACTION,
    COMPLETE_MODEL, /* a model saved in the workspace */
    COMPLETE_QUERY, /* a named SQL analysis */
    COMPLETE_COMMAND,
    COMPLETE_FORMAT, /* a log format or a dialect */
} CompletionKind;

typedef struct {
    const char *name; /* without its dashes */
    OptionType type;
    const char *value_name; /* the placeholder in help; for a choice, the words, space-separated */
    const char *help;       /* a phrase that does not mention `default_value` */
    double min, max;
    const char *default_value; /* as the user would type it, or NULL; help prints it */
    CompletionKind completion;
    char short_name; /* 'w' for -w, or 0 */
    bool mutates;    /* the option changes something, so a screen that reloads leaves it out */
    bool dry_run;    /* the option stops a mutating command from changing anything */
    bool confirms;   /* the option answers yes to the command's ERROR_UNCONFIRMED */
    bool plain_view; /* the option gives other tables than the command's view lays out */
} Option;

/* OPTION("top", OPTION_COUNT, "N", "list only the first N", .min = 1, .max = 1e9) */
#define OPTION(option_name, ...) (&(const Option){.name = (option_name), __VA_ARGS__})
#define OPTIONS(...) ((const Option *const[]){__VA_ARGS__, NULL})

/* What the interpreter prepares before the handler runs. Each level includes those before it. */
typedef enum {
    NEEDS_NOTHING,
    NEEDS_WORKSPACE, /* an open workspace */
    NEEDS_SELECTION, /* the sessions that --where chooses, which may be none */
    NEEDS_SESSIONS,  /* at least one such session */
} Requirement;

/* The headings under which `help` lists the commands. */
typedef enum {
    GROUP_NONE, /* a mistake, which a test reports */
    GROUP_DATA,
    GROUP_JOURNEYS,
    GROUP_VOCABULARY,
    GROUP_RECOGNITION,
    GROUP_PREDICTION,
    GROUP_MEASURES,
    GROUP_SEARCH, /* summaries and search */
    GROUP_OUTPUT,
    GROUP_SHELL,
    GROUPS,
} CommandGroup;

#define UNLIMITED_ARGUMENTS SIZE_MAX

typedef struct {
    const char *name;
    const char *aliases;   /* other spellings, space-separated, or NULL */
    const char *arguments; /* placeholders for help, such as "A B", or NULL */
    size_t min_arguments, max_arguments;
    CompletionKind completion; /* of the arguments */
    CommandGroup group;
    const char *summary;          /* a phrase in lower case, for the list of commands */
    const char *details;          /* further sentences, or NULL */
    const char *example;          /* one command line, without the program's name */
    const char *compare;          /* when to use this command and not its neighbours, or NULL */
    const Option *const *options; /* NULL-terminated, or NULL */
    Requirement needs;

    bool unlisted;  /* mostly run by a table's row or by another program: not in the short help */
    bool free_text; /* at a prompt, the arguments are one text that needs no quotes */
    bool sql_text;  /* the free text is SQL, so " --" inside a string starts no option */
    bool mutates;   /* changes the workspace or a file, so a screen never runs it again */
    bool only_writes_file; /* mutates, but leaves the results on the screens valid */
    bool has_live_view;    /* mutates, but has a screen while it runs */
    bool runs_commands;    /* or switches workspace; such a command is never exported or retried */
    bool interactive;      /* reads commands from the user, and handles Ctrl-C itself */
    bool skips_history;    /* is left out of the command history */
    bool opens_workbench;  /* on a terminal, the workbench opens after it has succeeded */
    bool sets_segment;     /* may change the interpreter's segment */
    bool shows_session;    /* its argument is the session that the screen's keys act on */
    bool shows_first_page; /* while very many sessions load, its screen shows the first few */

    /* The handler, which fills `context->result` (see cli/context.h). `error` is never NULL. */
    bool (*run)(CommandContext *context, GError **error);
} Command;

typedef struct {
    const Command *const *commands; /* NULL-terminated, in the order of `help` */
    const Command *help, *version;  /* what --help and --version run */
    const Command *goals;           /* what finds the goals, for a command that refers to them */
    /* The fixed words of COMPLETE_QUERY, COMPLETE_FORMAT or COMPLETE_MEASURE: an array of char *
     * that the caller frees. */
    GPtrArray *(*completion_words)(CompletionKind kind);
} CommandTable;

/* The options that every command takes, NULL-terminated. */
extern const Option *const global_options[];

/* Fails with ERROR_USAGE, suggesting a similar name, if no command has this name or alias. */
const Command *command_find(const CommandTable *table, const char *name, GError **error);
/* One of the command's own options, or a global one; NULL if neither. `command` may be NULL. */
const Option *command_find_option(const Command *command, const char *name);
/* Fails with ERROR_USAGE if the option cannot have this value. */
bool option_check(const Option *option, const char *value, GError **error);

/* Pieces of help. The caller frees the strings. */
char *command_usage(const Command *command);       /* "find [TEXT]" */
char *command_description(const Command *command); /* the summary as a sentence, and the details */
char *option_usage(const Option *option);          /* "--top N" */
char *option_description(const Option *option);    /* "list only the first N (default 10)" */

typedef struct {
    const char *name;     /* "Vocabulary" */
    const char *question; /* what a user of the group's commands wants to know */
} GroupHeading;

GroupHeading command_group_heading(CommandGroup group);

/* The command table. The command line, the prompts, scripts, completion, `help` and the manual all
 * read it, so a new command is one Command beside its handler and one line in command.c. */
#pragma once

#include "util/error.h"

typedef struct CommandContext CommandContext;

typedef enum {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_LIST,   /* text that may be given several times */
    OPTION_CHOICE, /* one of the words in `value` */
    OPTION_COUNT,  /* a whole number from `least` to `most` */
    OPTION_REAL,   /* any number in that range */
} OptionType;

/* What Tab offers. */
typedef enum {
    COMPLETE_NOTHING,
    COMPLETE_PATH,
    COMPLETE_SESSION,
    COMPLETE_TASK,
    COMPLETE_MODEL,
    COMPLETE_QUERY,
    COMPLETE_COMMAND,
    COMPLETE_FORMAT,
} CompletionKind;

typedef struct {
    const char *name; /* without its dashes */
    OptionType type;
    const char *value_name; /* what stands for the value in help; for a choice, the words, spaced */
    const char *help;
    double min, max;
    const char *default_value; /* as the user would type it, or NULL; help prints it */
    CompletionKind completion;
    char short_name;
    bool mutates; /* it changes something, so a screen that reloads leaves it out */
} Option;

#define OPTION(option_name, ...) (&(const Option){.name = (option_name), __VA_ARGS__})
#define OPTIONS(...) ((const Option *const[]){__VA_ARGS__, NULL})

/* What is made ready before the handler runs. */
typedef enum {
    NEEDS_NOTHING,
    NEEDS_WORKSPACE,
    NEEDS_SELECTION, /* the sessions that --where chooses, which may be none */
    NEEDS_SESSIONS,  /* at least one of them */
} Requirement;

/* The headings under which `help` lists the commands. */
typedef enum {
    GROUP_NONE,
    GROUP_DATA,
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
    const char *aliases;                 /* other spellings, spaced, or NULL */
    const char *arguments;               /* as help shows them, or NULL */
    size_t min_arguments, max_arguments; /* of them */
    CompletionKind completion;           /* of them */
    CommandGroup group;
    const char *summary, *details;
    const char *example;          /* one command line, without the program's name */
    const char *compare;          /* when to use this command and not its neighbours, or NULL */
    const Option *const *options; /* NULL-terminated, or NULL */
    Requirement needs;
    bool free_text;     /* at a prompt, its argument needs no quotes */
    bool mutates;       /* it changes the workspace or a file, so it never runs again by itself */
    bool has_live_view; /* though it acts, it has a screen while it runs */
    bool runs_commands; /* it runs other commands or changes workspace, so it cannot be exported */
    /* Fills `call->result`. `error` is never NULL. */
    bool (*run)(CommandContext *context, GError **error);
} Command;

/* Both are NULL-terminated. */
extern const Command *const commands[];
extern const Option *const global_options[];

/* Fails, with a suggestion where there is one, if no command has the name. */
const Command *command_find(const char *name, GError **error);
/* One of the command's own options, or a global one; NULL if neither. `command` may be NULL. */
const Option *command_find_option(const Command *command, const char *name);

/* "find TEXT", and "--top N". The caller frees them. */
char *command_usage(const Command *command);
char *option_usage(const Option *option);

extern const Command gaze_command, formats_command, split_command, merge_command, complete_command;
extern const Command demo_command, import_command, sessions_command, show_command, label_command,
    undo_command, drop_command, learn_command, vocab_command, lengths_command, frequent_command,
    context_command, compare_command, recognise_command, sweep_command, curve_command,
    measures_command, distances_command, differ_command, windows_command, predict_command,
    guess_command, summarise_command, tune_command, forecast_command, find_command,
    synonyms_command, routes_command, align_command, score_command, models_command, report_command,
    export_command, sql_command, query_command, repl_command, run_command, history_command,
    help_command, doctor_command, version_command;

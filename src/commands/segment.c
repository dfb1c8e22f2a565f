/* segment: keeps a condition in force for the commands that follow. */
#include "analysis/journeys/conditions.h"
#include "commands/arguments.h"
#include "commands/group_conditions.h"
#include "commands/journey_options.h"
#include "store/session_groups.h"

/* Adds the group of an --in, which is KEY=VALUE or a bare value. */
static bool add_group(const CommandContext *context, GPtrArray *terms, const char *group,
                      GError **error)
{
    g_autoptr(GPtrArray) attributes = attribute_keys(context->study.workspace);
    const char *value = NULL;
    g_autofree char *key = group_key(context->study.workspace, group, &value, error);
    if (key)
        condition_add_group(terms, attributes, key, value);
    return key != NULL;
}

/* Adds the terms that choose the sessions which a command line lists. */
static bool add_listed(const CommandContext *context, GPtrArray *terms, const char *line,
                       GError **error)
{
    g_autoptr(Invocation) listing = command_parse_line(line, error);
    if (!listing)
        return false;
    invocation_inherit(listing, context->given);
    condition_add_all(terms, interpreter_segment(context->interpreter, context->given));
    condition_add_options(terms, listing, OPTIONS_ALL);
    g_autofree char *pattern = NULL;
    if (listing->command == &match_command)
        pattern = pattern_of_arguments(listing);
    else if (listing->command == &context_command)
        pattern = g_strconcat("@", listing->arguments->pdata[0], NULL);
    else if (!invocation_has_own_condition(listing))
        return fail_as(error, ERROR_USAGE,
                       "--of takes `match`, `context`, or a command with a --where of its own");
    if (!pattern)
        return true;
    if (terms->len > 0 && pattern_has_activity(pattern)) {
        fail_as(error, ERROR_USAGE, "that activity was learnt on only some of the sessions");
        return error_hint(error, "only an activity of all the sessions can make a segment");
    }
    if (!g_str_equal(pattern, "^") || !invocation_value(listing, "in"))
        condition_add_pattern(terms, pattern, invocation_value(listing, "within"));
    return !invocation_value(listing, "in") ||
           add_group(context, terms, invocation_value(listing, "in"), error);
}

/* Notes how many sessions the segment has, and fails if it has none. */
static bool note_size(CommandContext *context, const GPtrArray *terms, GError **error)
{
    g_autofree char *condition = condition_text(terms);
    if (!command_prepare_condition(context, condition, error))
        return false;
    g_auto(CacheLease) chosen = study_choose_ids(&context->study, condition, error);
    const ChosenIds *ids = chosen.value;
    if (!ids)
        return false;
    int64_t sessions = 0;
    for (size_t id = 0; id < ids->id_limit; id++)
        sessions += ids->flags[id];
    if (sessions == 0)
        return fail_no_sessions(condition, ids->notes, error);
    for (size_t i = 0; i < ids->notes->len; i++)
        result_note(context->result, "%s", (const char *)ids->notes->pdata[i]);
    /* The workbench keeps the condition in view by itself. */
    bool in_view = context->interpreter->frontend.has_screens;
    result_note(context->result, "the segment has %s%s%s",
                text_quantity((uint64_t)sessions, "session").text, in_view ? "" : ": ",
                in_view ? "" : condition);
    return true;
}

static bool run_segment(CommandContext *context, GError **error)
{
    Interpreter *interpreter = context->interpreter;
    const GPtrArray *current = interpreter_segment(interpreter, context->given);
    g_autoptr(GPtrArray) asked = condition_terms_new();
    g_autofree char *text = command_free_text(context);
    condition_add(asked, *text ? text : NULL);
    condition_add_options(asked, context->given, OPTIONS_TYPED);
    const char *listing = option_text(context, "of");
    if (option_given(context, "clear")) {
        if (*text || listing)
            return fail_as(error, ERROR_USAGE, "--clear takes no condition");
        result_note(context->result, current ? "the segment is cleared" : "there is no segment");
        interpreter_set_segment(interpreter, NULL, NULL);
        return true;
    }
    g_autoptr(GPtrArray) terms = condition_terms_new();
    if (option_given(context, "add") || asked->len == 0)
        condition_add_all(terms, current);
    if (!command_open_workspace(context, WORKSPACE_EXISTING, error) ||
        (listing && !add_listed(context, terms, listing, error)))
        return false;
    condition_add_all(terms, asked);
    if (terms->len == 0) {
        result_note(context->result, "there is no segment");
        return true;
    }
    if (!note_size(context, terms, error))
        return false;
    interpreter_set_segment(interpreter, terms,
                            interpreter_workspace_path(interpreter, context->given));
    if (interpreter->script_depth == 0 && !interpreter->frontend.has_screens)
        result_note(context->result, "a segment lasts only within the workbench, the REPL or a "
                                     "script; give a single command --where");
    return true;
}

const Command segment_command = {
    .name = "segment",
    .arguments = "[CONDITION]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .group = GROUP_DATA,
    .summary = "use only some sessions from now on",
    .details = "The condition is one that --where takes, and --since and --until can add to it. It "
               "holds until the workbench, the REPL or the script ends, together with any "
               "command's own --where. Alone, `segment` says what is in force. In the workbench, x "
               "makes a segment of the row at the cursor, and X clears it.",
    .example = "segment task = 'write'",
    .compare = "--where chooses sessions for one command. Neither changes the workspace, as "
               "`drop` does.",
    .options =
        OPTIONS(OPTION("add", OPTION_FLAG, NULL, "narrow the segment, instead of replacing it"),
                OPTION("of", OPTION_TEXT, "COMMAND",
                       "narrow it to the sessions that this `match` or `context` lists"),
                OPTION("clear", OPTION_FLAG, NULL, "use all the sessions again")),
    .free_text = true,
    .sql_text = true,
    .mutates = true,
    .sets_segment = true,
    .run = run_segment,
};

#include "commands/journey_options.h"

#include "util/duration.h"

const Option within_option = {
    .name = "within",
    OPTION_TEXT,
    "DURATION",
    "the longest time from the first step to the last, such as 30m or 7d"};

Journeys *command_open_journeys(CommandContext *context, JourneyRequest request, GError **error)
{
    request.condition = option_text(context, "where");
    Journeys *journeys = journeys_open(&context->study, request, error);
    for (size_t i = 0; journeys && i < journeys->notes->len; i++)
        result_note(context->result, "%s", (const char *)journeys->notes->pdata[i]);
    return journeys;
}

/* Where a shell has cut a pattern into several words, it has also taken the quotes off its names.
 */
Journeys *command_open_pattern(CommandContext *context, JourneyRequest request, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; command_argument(context, i); i++) {
        const char *word = command_argument(context, i);
        bool was_quoted = command_argument(context, 1) && strchr(word, ' ') &&
                          !strpbrk(word, "\"&|!^$[]{}") && !strstr(word, "..");
        g_autofree char *quoted = was_quoted ? pattern_quote(word) : NULL;
        text_append_item(text, " ", quoted ? quoted : word);
    }
    request.patterns = (const char *[]){text->str};
    request.pattern_count = 1;
    return command_open_journeys(context, request, error);
}

bool option_within(const CommandContext *context, int64_t *within_us, GError **error)
{
    *within_us = NO_LIMIT;
    if (!option_given(context, "within") ||
        duration_parse(option_text(context, "within"), within_us, error))
        return true;
    g_prefix_error(error, "--within: ");
    return false;
}

static bool is_for_program(const CommandContext *context)
{
    return context->nested || invocation_wants_data(context->invocation);
}

size_t rows_wanted(const CommandContext *context, size_t printed, size_t on_screen)
{
    if (option_given(context, "top"))
        return option_count(context, "top");
    if (is_for_program(context))
        return SIZE_MAX;
    return context->interpreter->frontend.has_screens ? on_screen : printed;
}

void note_more_rows(const CommandContext *context, size_t shown, size_t total, const char *noun)
{
    if (shown < total && !option_given(context, "top"))
        result_note(context->result,
                    "these are the first %s of %s; --top N lists more, and --csv all",
                    text_count((int64_t)shown).text, text_quantity(total, noun).text);
}

Value actions_cell(Table *table, const ActionLog *log, const uint32_t *actions, size_t count,
                   const char *separator)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_typing = false;
    for (size_t i = 0; i < count; i++) {
        g_string_append(text, i ? separator : "");
        size_t start = text->len;
        g_string_append(text, log->actions[actions[i]].title);
        if (g_str_equal(separator, STRIP_SEPARATOR))
            g_strdelimit(text->str + start, STRIP_SEPARATOR, ' ');
        is_typing |= action_is_typing(&log->actions[actions[i]]);
    }
    return value_secret_if(is_typing, table_printf(table, "%s", text->str));
}

void pattern_append_actions(GString *pattern, const ActionLog *log, const uint32_t *actions,
                            size_t count, const char *gap)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = pattern_quote(log->actions[actions[i]].title);
        g_string_append(g_string_append(pattern, i ? gap : ""), name);
    }
}

Value match_link(const CommandContext *context, Table *table, const char *pattern,
                 const char *options)
{
    if (invocation_wants_data(context->invocation))
        return value_null();
    const char *within = invocation_value(context->invocation, "within");
    g_autofree char *limit = text_shell_word(within ? within : "");
    g_autofree char *quoted = g_shell_quote(pattern);
    return table_printf(table, "match%s%s%s%s %s", within ? " --within " : "", within ? limit : "",
                        options, *pattern == '-' ? " --" : "", quoted);
}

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
char *pattern_of_arguments(const Invocation *invocation)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < invocation->arguments->len; i++) {
        const char *word = invocation->arguments->pdata[i];
        bool was_quoted = invocation->arguments->len > 1 && strchr(word, ' ') &&
                          !strpbrk(word, "\"&|!^$[]{}") && !strstr(word, "..");
        g_autofree char *quoted = was_quoted ? pattern_quote(word) : NULL;
        text_append_item(text, " ", quoted ? quoted : word);
    }
    return g_string_free(text, false);
}

Journeys *command_open_pattern(CommandContext *context, JourneyRequest request, GError **error)
{
    g_autofree char *text = pattern_of_arguments(context->invocation);
    request.patterns = (const char *[]){text};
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

bool wants_links(const CommandContext *context)
{
    return context->interpreter->frontend.has_screens && !context->nested;
}

char *action_step(const ActionLog *log, uint32_t action)
{
    const char *title = log->actions[action].title;
    return strlen(title) == 1 && strchr("*^$", *title) ? pattern_quote(title) : g_strdup(title);
}

Value flow_link(const CommandContext *context, Table *table, const ActionLog *log, uint32_t action)
{
    g_autofree char *step =
        action != NO_ACTION && wants_links(context) ? action_step(log, action) : NULL;
    return step ? command_link(table, step, "flow") : value_null();
}

Value funnel_link(const CommandContext *context, Table *table, const ActionLog *log,
                  const uint32_t *actions, size_t count)
{
    enum { MAX_STEPS = 12 };
    if (!wants_links(context))
        return value_null();
    g_autoptr(Invocation) funnel = invocation_new(&funnel_command);
    for (size_t i = 0; i < count && funnel->arguments->len < MAX_STEPS; i++) {
        g_autofree char *step = actions[i] == NO_ACTION ? NULL : action_step(log, actions[i]);
        if (step && !g_ptr_array_find_with_equal_func(funnel->arguments, step, g_str_equal, NULL))
            g_ptr_array_add(funnel->arguments, g_steal_pointer(&step));
    }
    g_autofree char *line = invocation_to_line(funnel);
    return table_printf(table, "%s", line);
}

char *where_option(const CommandContext *context, const GPtrArray *terms)
{
    g_autoptr(GPtrArray) all = condition_terms_new();
    condition_add(all, invocation_value(context->given, "where"));
    condition_add_all(all, terms);
    g_autofree char *condition = terms->len > 0 ? condition_text(all) : NULL;
    g_autofree char *quoted = condition ? text_shell_word(condition) : NULL;
    return g_strconcat(quoted ? " --where " : "", quoted, NULL);
}

char *in_option(const char *key, const char *value)
{
    g_autofree char *pair = value ? g_strconcat(key, "=", value, NULL) : NULL;
    g_autofree char *quoted = pair ? text_shell_word(pair) : NULL;
    return g_strconcat(quoted ? " --in " : "", quoted, NULL);
}

Value pattern_link(const CommandContext *context, Table *table, const char *command,
                   const char *pattern, const char *options)
{
    if (!wants_links(context))
        return value_null();
    const char *within = invocation_value(context->invocation, "within");
    g_autofree char *limit = text_shell_word(within ? within : "");
    g_autofree char *quoted = g_shell_quote(pattern);
    return table_printf(table, "%s%s%s%s%s %s", command, within ? " --within " : "",
                        within ? limit : "", options, *pattern == '-' ? " --" : "", quoted);
}

Value match_link(const CommandContext *context, Table *table, const char *pattern,
                 const char *options)
{
    return pattern_link(context, table, "match", pattern, options);
}

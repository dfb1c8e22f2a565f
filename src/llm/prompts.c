#include "llm/prompts.h"

#include "text/ui_labels.h"
#include "util/embedded.h"
#include "util/text.h"

enum {
    MAX_LINE_BYTES = 160, /* which also bounds its tokens */
    MAX_FIELD_WORDS = 5,  /* a longer label of a field is a hint, with examples that mislead */
};

static const char *const wording_names[] = {
    [WORDING_SHORT] = "short", [WORDING_PAPER] = "paper", [WORDING_CLEAN] = "clean"};

const char *wording_name(ActionWording wording)
{
    return wording_names[wording];
}

bool wording_from_name(const char *name, ActionWording *wording)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wording_names); i++) {
        if (g_str_equal(name, wording_names[i])) {
            *wording = (ActionWording)i;
            return true;
        }
    }
    return false;
}

static char *short_wording(const char *operation, const char *role, const char *label,
                           const char *value)
{
    bool is_common = word_in_list(operation, "click type select");
    if (!*label && !*value && (*role || is_common))
        return NULL;
    GString *line = g_string_new(is_common ? "" : operation);
    const char *words[] = {role, label, *value ? "=" : "", value};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (*words[i])
            text_append_item(line, " ", words[i]);
    return g_string_free(line, false);
}

/* Cuts the text after its first `count` words. */
static void keep_words(char *text, size_t count)
{
    for (char *at = text; *at; at++) {
        if (*at == ' ' && --count == 0) {
            *at = '\0';
            return;
        }
    }
}

/* A list without a name is labelled by its current choice, which resembles the new one. */
static bool shows_old_choice(const char *label, const char *choice)
{
    size_t first_word = strcspn(label, " ");
    return g_ascii_isdigit(*label) ||
           (label[first_word] && !strncmp(label, choice, first_word + 1));
}

/* Typed text is in quotes, since it is the surest sign of what the user wanted. */
static char *clean_wording(const char *operation, const char *role, const char *label,
                           const char *value)
{
    bool is_typed = g_str_equal(operation, "type");
    bool is_common = word_in_list(operation, "click hover type select");
    g_autofree char *name = label_as_prose(label);
    g_autofree char *entry =
        g_str_equal(operation, "select") ? label_as_prose(value) : text_without_shouting(value);
    if (*entry) {
        keep_words(name, MAX_FIELD_WORDS);
        if (g_str_equal(operation, "select") && shows_old_choice(name, entry))
            *name = '\0';
        const char *quote = is_typed ? "\"" : "";
        return g_strchug(g_strdup_printf("%s %s%s= %s%s%s", is_common ? "" : operation, name,
                                         *name ? " " : "", quote, entry, quote));
    }
    if (!*name)
        return is_common || *role ? NULL : g_strdup(operation);
    if (!is_common)
        return g_strconcat(operation, " ", name, NULL);
    if (label_opens_sorting(name) && !word_in_list(role, "option radio menuitem"))
        return g_strdup("Sort by");
    if (label_opens_calendar(name))
        return g_strdup("Date");
    return g_strconcat(word_in_list(role, "checkbox radio switch") ? "check " : "", name, NULL);
}

static const char *verb_of(const char *operation)
{
    if (g_str_equal(operation, "hover"))
        return "Hover over";
    if (g_str_equal(operation, "enter"))
        return "Press Enter on";
    return g_str_equal(operation, "type") ? "Type into" : operation;
}

static char *summact_wording(const char *operation, const char *role, const char *label,
                             const char *value)
{
    g_autofree char *showing =
        *label ? g_strdup_printf(" with text \"%s\" on it", label) : g_strdup("");
    if (*value && word_in_list(operation, "type select"))
        return g_strdup_printf(*operation == 't' ? "Type text \"%s\" into %s%s"
                                                 : "Select \"%s\" from %s%s",
                               value, *role ? role : "element", showing);
    GString *line = g_string_new(verb_of(operation));
    line->str[0] = g_ascii_toupper(line->str[0]);
    if (*role || *label)
        g_string_append_printf(line, " the %s%selement%s", role, *role ? " " : "", showing);
    if (*value)
        g_string_append_printf(line, ", with \"%s\"", value);
    return g_string_free(line, false);
}

char *action_in_words(const Event *action, ActionWording wording)
{
    g_autofree char *operation = text_on_one_line(action->name);
    g_autofree char *role = text_on_one_line(action->role);
    g_autofree char *label = text_on_one_line(action->label);
    g_autofree char *value = text_on_one_line(action->value);
    if (wording == WORDING_CLEAN)
        return clean_wording(operation, role, label, value);
    return (wording == WORDING_SHORT ? short_wording : summact_wording)(operation, role, label,
                                                                        value);
}

static void line_clear(void *line)
{
    g_free(((PromptLine *)line)->text);
}

/* Adds the text, wrapped at spaces into lines of about MAX_LINE_BYTES. `text` may be NULL. */
static void add_lines(PromptTrace *trace, size_t event, bool is_subgoal, const char *text)
{
    for (const char *end = text; text && *text; text = end + (*end == ' ')) {
        const char *space = NULL;
        for (end = text; *end && end - text < MAX_LINE_BYTES; end = g_utf8_next_char(end))
            space = *end == ' ' && end > text ? end : space;
        end = *end && space ? space : end;
        g_array_append_vals(trace->lines,
                            &(PromptLine){event, is_subgoal, g_strndup(text, (size_t)(end - text))},
                            1);
    }
}

static void add_detail(PromptTrace *trace, const char *text)
{
    g_autofree char *line = text_on_one_line(text);
    if (*line)
        text_append_item(trace->details, "\n", line);
}

/* What is typed key by key may be a password. */
static bool is_keystroke(const Event *action)
{
    return key_is_printable(action->name);
}

/* Whether the action only operates the interface: it confirms, puts the focus in the field that
 * the next one fills, or repeats what the previous one said. */
static bool is_incidental(const Timeline *timeline, size_t index)
{
    const Event *action = &timeline->events[index];
    const Event *previous = index > 0 ? action - 1 : NULL;
    const Event *next = index + 1 < timeline->count ? action + 1 : NULL;
    if (action->value || !event_has_element(action))
        return false;
    g_autofree char *label = label_without_clutter(action->label);
    return g_str_equal(action->name, "enter") || label_confirms(label) || label_navigates(label) ||
           g_str_has_prefix(label, "Done ") || accepts_suggestion(previous, action) ||
           (previous && g_strcmp0(previous->label, action->label) == 0) ||
           (next && next->value && g_strcmp0(next->label, action->label) == 0);
}

/* A trace of nothing but incidental actions still needs a prompt. */
static void add_any_action(PromptTrace *trace, const Timeline *timeline)
{
    for (size_t i = 0; i < timeline->count && trace->lines->len == 0; i++) {
        const Event *event = &timeline->events[i];
        g_autofree char *line = event->kind == EVENT_ACTION && !is_keystroke(event)
                                    ? action_in_words(event, WORDING_SHORT)
                                    : NULL;
        add_lines(trace, i, false, line);
    }
}

PromptTrace *prompt_trace_new(const char *site, const Timeline *timeline, const GArray *subgoals,
                              PromptFormat format)
{
    PromptTrace *trace = g_new(PromptTrace, 1);
    *trace = (PromptTrace){format, text_on_one_line(site),
                           g_array_new(false, false, sizeof(PromptLine)), g_string_new(NULL)};
    g_array_set_clear_func(trace->lines, line_clear);
    for (size_t i = 0, next = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (event->kind == EVENT_ACTION && !is_keystroke(event) &&
            !action_is_partial_input(timeline->events, timeline->count, i)) {
            g_autofree char *line = action_in_words(event, format.wording);
            if (format.wording != WORDING_CLEAN || !is_incidental(timeline, i))
                add_lines(trace, i, false, line);
            add_detail(trace, event->label);
            add_detail(trace, event->value);
        }
        if (format.has_subgoals && next < subgoals->len &&
            g_array_index(subgoals, Subgoal, next).first <= i) {
            g_autofree char *line = text_on_one_line(g_array_index(subgoals, Subgoal, next++).text);
            add_lines(trace, i, true, line);
        }
    }
    add_any_action(trace, timeline);
    return trace;
}

void prompt_trace_free(PromptTrace *trace)
{
    g_free(trace->site);
    g_array_unref(trace->lines);
    g_string_free(trace->details, true);
    g_free(trace);
}

char *prompt_trace_source_text(const PromptTrace *trace)
{
    return g_strconcat(trace->site, "\n", trace->details->str, NULL);
}

static void list_lines(GString *prompt, const PromptTrace *trace, LineRange part, bool of_subgoals)
{
    for (size_t i = part.first; i < part.end; i++) {
        const PromptLine *line = &g_array_index(trace->lines, PromptLine, i);
        if (line->is_subgoal == of_subgoals)
            g_string_append_printf(prompt, "%s%s\n",
                                   trace->format.wording == WORDING_PAPER ? "- " : "", line->text);
    }
}

char *intention_prompt(const PromptTrace *trace, LineRange part)
{
    bool has_instructions = trace->format.wording == WORDING_PAPER;
    GString *prompt = g_string_new(
        has_instructions ? "Below is a record of what someone did on a user interface. Say what "
                           "they wanted to achieve, in one imperative sentence that keeps the "
                           "names, numbers and dates that mattered. Write nothing else.\n\n"
                         : "");
    g_string_append_printf(prompt, "Site: %s\n%s", trace->site,
                           has_instructions ? "Actions:\n" : "");
    list_lines(prompt, trace, part, false);
    g_string_append(prompt, trace->format.has_subgoals ? "Sub-goals:\n" : "");
    list_lines(prompt, trace, part, true);
    return g_string_free(g_string_append(prompt, "What was the user's task?"), false);
}

char *subgoals_prompt(const PromptTrace *trace, LineRange part)
{
    GString *prompt = g_string_new(embedded_file("src/llm/subgoal-examples.txt")->data);
    g_string_append_printf(prompt, "\nSite: %s\nActions:\n", trace->site);
    list_lines(prompt, trace, part, false);
    return g_string_free(g_string_append(prompt, "Sub-goals:\n"), false);
}

/* Selenium IDE: a project whose tests are lists of commands. Only what a person would have done is
 * an action; assertions, waits, scripts and control flow are not. */
#include "import/formats/traces.h"

#include "import/formats/web.h"
#include "util/text.h"

static bool recognises(const Json *record)
{
    const Json *tests = json_member(record, "tests");
    return tests && (json_member(json_item(tests, 0), "commands") || json_member(record, "suites"));
}

static const char *operation_of(const char *command)
{
    static const struct {
        const char *operation, *commands;
    } operations[] = {
        {"click", "click clickAt check uncheck"},
        {"doubleclick", "doubleClick doubleClickAt"},
        {"type", "type sendKeys editContent"},
        {"select", "select addSelection"},
        {"deselect", "removeSelection"},
        {"hover", "mouseOver"},
        {"press", "mouseDown mouseDownAt"},
        {"drag", "dragAndDropToObject"},
        {"submit", "submit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (word_in_list(command, operations[i].commands))
            return operations[i].operation;
    return NULL;
}

static void act_on_element(const Json *command, const char *operation, ActionTrace *trace)
{
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_ptr_array_add(selectors, (char *)json_text(json_member(command, "target")));
    const Json *others = json_member(command, "targets");
    for (size_t i = 0; i < json_length(others); i++)
        g_ptr_array_add(selectors, (char *)json_text(json_item(json_item(others, i), 0)));
    g_auto(WebElement) element = web_element_from_selectors(selectors, trace->secret_fields);
    const char *value = word_in_list(operation, "type select deselect")
                            ? json_text(json_member(command, "value"))
                            : NULL;
    bool types = g_str_equal(operation, "type");
    if (value && !types && strchr(value, '=')) /* label=, value= or index= */
        value = strchr(value, '=') + 1;
    g_autoptr(GString) text = g_string_new(value);
    bool enters = g_string_replace(text, "${KEY_ENTER}", "", 0) > 0;
    const char *role = element.role;
    if (!role && value)
        role = types ? "textbox" : "combobox";
    if (text->len > 0 || !enters)
        trace_add_step(trace, operation, role, element.label, text->str, element.secret);
    if (enters)
        trace_add_step(trace, "enter", role, element.label, NULL, false);
}

static void open_page(const char *target, ActionTrace *trace)
{
    const char *base = json_text(json_member(trace->record, "url"));
    g_autofree char *url =
        g_uri_resolve_relative(base, target, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
    trace_add_visit(trace, url ? url : target);
}

static bool read_trace(const Json *test, ActionTrace *trace, GError **problem)
{
    const char *name = trace->labels[FIELD_TRIAL] = json_text(json_member(test, "name"));
    if (!name)
        return fail(problem, "a test has no name");
    trace->labels[FIELD_INTENTION] = g_str_equal(name, "Untitled") ? NULL : name;
    const Json *commands = json_member(test, "commands");
    for (size_t i = 0; i < json_length(commands); i++) {
        const Json *command = json_item(commands, i);
        const char *verb = json_text(json_member(command, "command"));
        const char *target = json_text(json_member(command, "target"));
        if (!verb)
            continue;
        if (operation_of(verb)) {
            act_on_element(command, operation_of(verb), trace);
        } else if (g_str_equal(verb, "open")) {
            open_page(target ? target : "/", trace);
        } else if (g_str_equal(verb, "setWindowSize") && target && strchr(target, 'x')) {
            trace->screen_width = (double)g_ascii_strtoull(target, NULL, 10);
            trace->screen_height = (double)g_ascii_strtoull(strchr(target, 'x') + 1, NULL, 10);
        } else if (word_in_list(
                       verb,
                       "acceptAlert acceptConfirmation answerPrompt webdriverAnswerOnVisiblePrompt "
                       "webdriverChooseOkOnVisibleConfirmation")) {
            trace_add_step(trace, "click", "dialog", "OK", NULL, false);
        } else if (word_in_list(verb, "dismissConfirmation dismissPrompt "
                                      "webdriverChooseCancelOnVisibleConfirmation "
                                      "webdriverChooseCancelOnVisiblePrompt")) {
            trace_add_step(trace, "click", "dialog", "Cancel", NULL, false);
        }
    }
    trace_guess_passwords(trace);
    return true;
}

const TraceFormat selenium_format = {"selenium", recognises, read_trace, "tests", false};

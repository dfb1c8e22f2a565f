/* Selenium IDE: a project whose tests are lists of commands. Only what a person would have done is
 * an action; assertions, waits, scripts and control flow are not. */
#include "import/formats/traces.h"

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

/* The DOM's name for Selenium's key: "PAGE_UP" is "PageUp", and "NUMPAD7" the character "7". */
static SmallString key_name(const char *key)
{
    static const struct {
        const char *name, *keys;
    } names[] = {
        {"Enter", "RETURN"},
        {"Backspace", "BKSP BACK_SPACE"},
        {"Delete", "DEL"},
        {"Escape", "ESC"},
        {"ArrowLeft", "LEFT"},
        {"ArrowRight", "RIGHT"},
        {"ArrowUp", "UP"},
        {"ArrowDown", "DOWN"},
        {"PageUp", "PGUP"},
        {"PageDown", "PGDN"},
        {"Control", "CTRL"},
        {"Meta", "COMMAND"},
        {" ", "SPACE"},
        {";", "SEMICOLON"},
        {"=", "EQUALS"},
        {"*", "MULTIPLY MUL"},
        {"+", "ADD NUM_PLUS"},
        {"-", "SUBTRACT NUM_MINUS"},
        {".", "DECIMAL NUM_PERIOD"},
        {"/", "DIVIDE NUM_DIVISION"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (word_in_list(key, names[i].keys))
            return small_printf("%s", names[i].name);
    if (*key == 'N' && strpbrk(key, G_CSET_DIGITS))
        return small_printf("%s", strpbrk(key, G_CSET_DIGITS));
    SmallString name = {0};
    for (size_t i = 0, length = 0; key[i] && length + 1 < sizeof name.text; i++)
        if (key[i] != '_')
            name.text[length++] =
                (char)(i == 0 || key[i - 1] == '_' ? key[i] : g_ascii_tolower(key[i]));
    return name;
}

/* Types a value in which "${KEY_TAB}" and the like are keys. */
static void type_keys(const char *value, const char *role, const WebElement *element,
                      ActionTrace *trace)
{
    size_t steps_before = trace->steps->len;
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = value; *at;) {
        const char *start = g_str_has_prefix(at, "${KEY_") ? at + strlen("${KEY_") : NULL;
        size_t length = start ? strspn(start, G_CSET_A_2_Z G_CSET_DIGITS "_") : 0;
        if (length == 0 || start[length] != '}') {
            g_string_append_c(text, *at++);
            continue;
        }
        at = start + length + 1;
        SmallString key = key_name(small_printf("%.*s", (int)length, start).text);
        if (strlen(key.text) == 1) {
            g_string_append(text, key.text);
            continue;
        }
        if (text->len > 0)
            trace_add_step(trace, "type", role, element->label, text->str, element->secret);
        g_string_truncate(text, 0);
        if (g_str_equal(key.text, "Enter"))
            trace_add_step(trace, "enter", role, element->label, NULL, false);
        else
            trace_add_step(trace, "press", "key", key.text, NULL, false);
    }
    if (text->len > 0 || trace->steps->len == steps_before)
        trace_add_step(trace, "type", role, element->label, text->str, element->secret);
}

/* An option is chosen by "label=", "value=", "id=" or "index=", or else by its bare label. */
static const char *option_of(const char *locator)
{
    size_t length = strcspn(locator, "=");
    g_autofree char *kind = g_strndup(locator, length);
    return locator[length] && word_in_list(kind, "label value id index") ? locator + length + 1
                                                                         : locator;
}

static void act_on_element(const Json *command, const char *operation, ActionTrace *trace)
{
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_ptr_array_add(selectors, (char *)json_text(json_member(command, "target")));
    const Json *others = json_member(command, "targets");
    for (size_t i = 0; i < json_length(others); i++)
        g_ptr_array_add(selectors, (char *)json_text(json_item(json_item(others, i), 0)));
    g_auto(WebElement) element = web_element_from_selectors(trace->selectors, selectors);
    const char *value = word_in_list(operation, "type select deselect")
                            ? json_text(json_member(command, "value"))
                            : NULL;
    if (!value)
        trace_add_step(trace, operation, element.role, element.label, NULL, element.secret);
    else if (g_str_equal(operation, "type"))
        type_keys(value, element.role ? element.role : "textbox", &element, trace);
    else
        trace_add_step(trace, operation, element.role ? element.role : "combobox", element.label,
                       option_of(value), element.secret);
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

const TraceFormat selenium_format = {"selenium", recognises, read_trace, "tests", false, "id name"};

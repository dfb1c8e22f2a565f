/* Chrome DevTools Recorder: an object with a title and a list of steps. */
#include "import/formats/traces.h"

#include "util/text.h"

static bool recognises(const Json *record)
{
    return json_member(record, "title") &&
           json_member(json_item(json_member(record, "steps"), 0), "type");
}

static const char *last_part(const Json *path)
{
    return json_text(json_length(path) ? json_item(path, json_length(path) - 1) : path);
}

static bool has_text_selector(const Json *selectors)
{
    for (size_t i = 0; i < json_length(selectors); i++)
        if (last_part(json_item(selectors, i)) &&
            g_str_has_prefix(last_part(json_item(selectors, i)), "text/"))
            return true;
    return false;
}

/* An element without a name, such as a button's icon, is given as ["aria/Save", "aria/[role=...]"].
 * Returns the nearest part of such a path that has a name, or NULL. */
static const char *named_ancestor(const Json *path)
{
    for (size_t i = json_length(path); i-- > 0;) {
        const char *part = json_text(json_item(path, i));
        if (!part || !g_str_has_prefix(part, "aria/"))
            return NULL;
        if (!g_str_has_prefix(part, "aria/[role="))
            return i + 1 < json_length(path) ? part : NULL;
    }
    return NULL;
}

static bool is_decoration(const char *selector)
{
    return word_in_list(
        selector,
        "aria/[role=\"generic\"] aria/[role=\"img\"] aria/[role=\"image\"] aria/[role=\"none\"]");
}

/* Each selector is a text, or a path of selectors through frames, shadow roots or ancestors. */
static void act_on_element(const Json *step, const char *operation, ActionTrace *trace)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    const Json *selectors = json_member(step, "selectors");
    bool has_text = has_text_selector(selectors);
    for (size_t i = 0; i < json_length(selectors); i++) {
        const Json *path = json_item(selectors, i);
        const char *ancestor = has_text ? NULL : named_ancestor(path);
        if (!ancestor || !is_decoration(last_part(path)))
            g_ptr_array_add(texts, (char *)last_part(path));
        g_ptr_array_add(texts, (char *)ancestor);
    }
    g_auto(WebElement) element = web_element_from_selectors(trace->selectors, texts);
    if (g_str_equal(operation, "click") && json_string_equals(step, "button", "secondary"))
        operation = "rightclick";
    bool changes = g_str_equal(operation, "change");
    if (changes && g_strcmp0(element.role, "combobox") == 0)
        operation = "select";
    const char *role = changes && !element.role ? "textbox" : element.role;
    trace_add_step(trace, operation, role, element.label, json_text(json_member(step, "value")),
                   element.secret);
}

/* Keys that write a character are left out: the next "change" step has the text, and it may be a
 * password. */
static void press_key(const char *key, ActionTrace *trace)
{
    if (key && g_str_equal(key, "Enter"))
        trace_add_step(trace, "enter", "key", NULL, NULL, false);
    else if (key && g_utf8_strlen(key, -1) > 1)
        trace_add_step(trace, "press", "key", key, NULL, false);
}

static bool read_trace(const Json *record, ActionTrace *trace, GError **problem)
{
    const char *title = json_text(json_member(record, "title"));
    trace->labels[FIELD_INTENTION] = title && !g_str_has_prefix(title, "Recording ") ? title : NULL;
    const Json *steps = json_member(record, "steps");
    for (size_t i = 0; i < json_length(steps); i++) {
        const Json *step = json_item(steps, i);
        const char *type = json_text(json_member(step, "type"));
        if (!type)
            return fail(problem, "step %zu has no type", i + 1);
        if (word_in_list(type, "click doubleClick hover change"))
            act_on_element(step, type, trace);
        else if (g_str_equal(type, "keyDown"))
            press_key(json_text(json_member(step, "key")), trace);
        else if (g_str_equal(type, "navigate") && json_text(json_member(step, "url")))
            trace_add_visit(trace, json_text(json_member(step, "url")));
        else if (word_in_list(type, "scroll close"))
            trace_add_step(trace, type, "page", NULL, NULL, false);
        if (g_str_equal(type, "setViewport") && !(trace->screen_width > 0)) {
            trace->screen_width = json_number(json_member(step, "width"));
            trace->screen_height = json_number(json_member(step, "height"));
        }
    }
    trace_guess_passwords(trace);
    return true;
}

const TraceFormat recorder_format = {"recorder", recognises, read_trace,
                                     NULL,       false,      "title timeout selectorattribute"};

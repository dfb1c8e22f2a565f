/* MoTIF (Burns et al. 2022), processed: a trace is an object of parallel lists. */
#include "import/formats/traces.h"

#include "util/text.h"

static bool recognises(const Json *record)
{
    return json_member(record, "obj_desc_str") && json_member(record, "actions");
}

static bool is_infeasible(const Json *record)
{
    const char *text = json_text(json_member(record, "feasible"));
    text = text ? text : json_text(json_member(record, "feasibility"));
    g_autofree char *folded = text ? text_fold(text) : NULL;
    return folded && word_in_list(folded, "false 0 no infeasible");
}

/* "android.widget.EditText" is an "EditText". A number is a value of the enum UIObjectType in
 * MoTIF's view_hierarchy.py, whose 0 is unknown. */
static const char *role_of(const Json *ui_type)
{
    static const char *const classes[] = {
        NULL,          "Button",    "CheckBox",    "CheckedTextView", "EditText",
        "ImageButton", "ImageView", "RadioButton", "SlidingDrawer",   "Spinner",
        "Switch",      "TabWidget", "TextView",    "ToggleButton",    "VideoView"};
    const char *type = json_text(ui_type);
    double number = json_number(ui_type);
    if (!type || !isnan(number))
        return number >= 0 && number < (int)G_N_ELEMENTS(classes) ? classes[(size_t)number] : NULL;
    return strrchr(type, '.') ? strrchr(type, '.') + 1 : type;
}

static bool read_trace(const Json *record, ActionTrace *trace, GError **problem)
{
    trace->labels[FIELD_SESSION] = json_text(json_member(record, "trace_id"));
    trace->labels[FIELD_INTERFACE] = json_text(json_member(record, "app"));
    trace->labels[FIELD_INTENTION] = json_text(json_member(record, "goal"));
    trace->screen_width = json_number(json_member(record, "screen_w"));
    trace->screen_height = json_number(json_member(record, "screen_h"));
    if (is_infeasible(record))
        trace->skip = "infeasible tasks";
    const Json *actions = json_member(record, "actions");
    const Json *labels = json_member(record, "obj_desc_str");
    const Json *values = json_member(record, "input_str");
    if (!actions || actions->type != JSON_ARRAY)
        return fail(problem, "the record has no list \"actions\"");
    size_t count = json_length(actions);
    if (json_length(labels) != count || (values && json_length(values) != count))
        return fail(problem, "\"%s\" does not have one entry for each of the %zu actions",
                    json_length(labels) != count ? "obj_desc_str" : "input_str", count);
    for (size_t i = 0; i < count; i++) {
        const char *operation = json_text(json_item(actions, i));
        if (!operation)
            return fail(problem, "action %zu has no name", i + 1);
        const char *role = role_of(json_item(json_member(record, "ui_types"), i));
        trace_add_step(trace, operation, role, json_text(json_item(labels, i)),
                       json_text(json_item(values, i)), false);
    }
    return true;
}

const TraceFormat motif_format = {"motif", recognises, read_trace,
                                  NULL,    true,       "trace_id app goal screen_w screen_h"};

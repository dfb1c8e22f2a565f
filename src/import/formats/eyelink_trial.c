#include "import/formats/eyelink_trial.h"

typedef struct {
    char *value;
    size_t first_session; /* of the trial, that has this value */
    size_t set_after;     /* how many sessions the trial had when it was set */
} Variable;

Trial trial_new(const char *id)
{
    return (Trial){.id = g_strdup(id),
                   .sessions = g_ptr_array_new(),
                   .names = string_table_new(),
                   .variables = g_array_new(false, true, sizeof(Variable))};
}

static void set_attributes(const Trial *trial, EventSink *sink, uint32_t index, size_t end)
{
    const Variable *variable = &g_array_index(trial->variables, Variable, index);
    for (size_t i = variable->first_session; i < end; i++)
        event_sink_set_attribute(sink, trial->sessions->pdata[i], trial->names->items[index],
                                 variable->value);
}

/* Within a trial a later value replaces an earlier one, unless each follows a recording of its
 * own. */
void trial_set_variable(Trial *trial, EventSink *sink, const char *name, const char *value)
{
    uint32_t index = string_table_add(trial->names, name);
    g_array_set_size(trial->variables, trial->names->count);
    Variable *variable = &g_array_index(trial->variables, Variable, index);
    if (variable->value && (trial->has_result || !trial->id))
        return;
    if (variable->set_after > 0 && variable->set_after < trial->sessions->len) {
        set_attributes(trial, sink, index, variable->set_after);
        variable->first_session = variable->set_after;
    }
    g_free(variable->value);
    variable->value = g_strdup(value);
    variable->set_after = trial->sessions->len;
}

void trial_finish(Trial *trial, EventSink *sink)
{
    for (size_t i = 0; trial->id && *trial->id && i < trial->sessions->len; i++)
        event_sink_set_attribute(sink, trial->sessions->pdata[i], "trial_id", trial->id);
    for (uint32_t i = 0; i < trial->names->count; i++) {
        set_attributes(trial, sink, i, trial->sessions->len);
        g_free(g_array_index(trial->variables, Variable, i).value);
    }
    g_free(trial->id);
    g_ptr_array_unref(trial->sessions);
    string_table_free(trial->names);
    g_array_unref(trial->variables);
}

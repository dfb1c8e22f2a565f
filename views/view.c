#include "views/view.h"

const View *const views_by_tab[TABS] = {&sessions_view, &vocabulary_view, &lengths_view,
                                        &frequent_view, &tasks_view,      &search_view,
                                        &synonyms_view, &sql_view};

static const View *const other_views[] = {
    &timeline_view, &context_view, &routes_view,   &alignment_view, &sweep_view, &prediction_view,
    &curve_view,    &tuning_view,  &measures_view, &gaze_view,      &help_view};

const View *view_for(const Invocation *invocation)
{
    if (invocation_value(invocation, "apply") || invocation_value(invocation, "forget") ||
        invocation_value(invocation, "brief") || invocation_value(invocation, "estimate"))
        return &table_view;
    for (size_t i = 0; i < TABS + G_N_ELEMENTS(other_views); i++) {
        const View *view = i < TABS ? views_by_tab[i] : other_views[i - TABS];
        if (word_in_list(invocation->command->name, view->commands))
            return view;
    }
    return &table_view;
}

char *view_failure_text(const View *view, const GError *error, bool no_workspace)
{
    if (error_is(error, ERROR_CANCELLED))
        return g_strdup("Cancelled. Press r to run it again.");
    if (no_workspace && error_is(error, ERROR_NO_DATA))
        return g_strdup(sessions_view.empty_text);
    return g_strdup_printf("%s\n\nThis screen shows the result of :%s", error->message,
                           view->tab_command ? view->tab_command : view->commands);
}

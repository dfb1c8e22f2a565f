#include "store/completed_runs.h"

#include "store/query.h"

static const struct {
    const char *name; /* in the workspace, so it never changes */
    DatasetScope scope;
} kinds[RUN_KINDS] = {
    [RUN_RECOGNITION] = {"recognition", SCOPE_LABELLED_SESSIONS},
    [RUN_ENCODING_COMPARISON] = {"encoding_comparison", SCOPE_LABELLED_SESSIONS},
    [RUN_LEARNING_CURVE] = {"learning_curve", SCOPE_LABELLED_SESSIONS},
    [RUN_GROUP_COMPARISON] = {"group_comparison", SCOPE_ALL_SESSIONS},
    [RUN_ACTIVITY_COMPARISON] = {"activity_comparison", SCOPE_ALL_SESSIONS},
    [RUN_TRAJECTORY_COMPARISON] = {"trajectory_comparison", SCOPE_ALL_SESSIONS},
    [RUN_PREDICTION] = {"prediction", SCOPE_ALL_SESSIONS},
    [RUN_SYNONYMS] = {"synonyms", SCOPE_ALL_SESSIONS},
};

static void setting_clear(void *data)
{
    RunSetting *setting = data;
    g_free(setting->name);
    g_free(setting->value);
}

CompletedRun *completed_run_new(RunKind kind)
{
    CompletedRun *run = g_new(CompletedRun, 1);
    *run = (CompletedRun){kind, g_array_new(false, false, sizeof(RunSetting)), NULL};
    g_array_set_clear_func(run->settings, setting_clear);
    return run;
}

void completed_run_free(CompletedRun *run)
{
    g_array_unref(run->settings);
    g_free(run->selection);
    g_free(run);
}

void completed_run_add_setting(CompletedRun *run, const char *name, const char *value)
{
    RunSetting setting = {g_strdup(name), g_strdup(value)};
    g_array_append_val(run->settings, setting);
}

static int compare_settings(const void *a, const void *b)
{
    return strcmp(((const RunSetting *)a)->name, ((const RunSetting *)b)->name);
}

/* SQLite writes the JSON, as it does in migration 004, so equal settings are equal text. NULL if
 * the workspace has failed. */
static char *settings_to_json(Workspace *workspace, GArray *settings)
{
    g_array_sort(settings, compare_settings); /* a stable sort */
    char *json = g_strdup("[]");
    for (size_t i = 0; i < settings->len; i++) {
        const RunSetting *setting = &g_array_index(settings, RunSetting, i);
        g_autofree char *shorter = json;
        json = query_string(
            workspace, "completed_run.append_setting",
            VALUES(value_text(shorter), value_text(setting->name), value_text(setting->value)));
    }
    return json;
}

bool completed_run_store(Workspace *workspace, const Selection *selection, CompletedRun *run,
                         GError **error)
{
    g_autofree char *settings = settings_to_json(workspace, run->settings);
    Values row = VALUES(value_text(dataset_version_digest(selection, kinds[run->kind].scope)),
                        value_text(kinds[run->kind].name), value_text(settings));
    if (query_number(workspace, "completed_run.exists", row) > 0)
        return true;
    if (!workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    query_run(workspace, "completed_run.add", row);
    return workspace_commit(workspace, error);
}

static CompletedRun *read_run(Workspace *workspace, RunKind kind, const char *settings)
{
    CompletedRun *run = completed_run_new(kind);
    g_auto(Query) query =
        query_start(workspace, "completed_run.settings", VALUES(value_text(settings)));
    while (query_next(&query))
        if (query_text(&query, 0) && query_text(&query, 1))
            completed_run_add_setting(run, query_text(&query, 0), query_text(&query, 1));
    return run;
}

/* `query` gives each run's kind, settings and selection. */
static GPtrArray *read_runs(Workspace *workspace, Query *query)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)completed_run_free);
    while (query_next(query)) {
        for (RunKind kind = 0; kind < RUN_KINDS; kind++) {
            if (g_strcmp0(query_text(query, 0), kinds[kind].name) != 0)
                continue;
            CompletedRun *run = read_run(workspace, kind, query_text(query, 1));
            run->selection = g_strdup(query_text(query, 2));
            g_ptr_array_add(runs, run);
        }
    }
    return runs;
}

GPtrArray *completed_runs_load(Workspace *workspace, const Selection *selection)
{
    g_auto(Query) query =
        query_start(workspace, "completed_runs.list",
                    VALUES(value_text(selection->digest), value_text(selection->dataset_version)));
    return read_runs(workspace, &query);
}

GPtrArray *completed_comparisons_load(Workspace *workspace)
{
    g_auto(Query) query = query_start(workspace, "completed_runs.comparisons", NO_VALUES);
    return read_runs(workspace, &query);
}

#include "analysis/measures/measures.h"

MeasureSums *measures_by_group(const Study *study, const char *const *values, StringTable *groups,
                               GError **error)
{
    const Selection *selection = study->selection;
    for (size_t i = 0; i < selection->count; i++)
        if (values[i])
            string_table_add(groups, values[i]);
    g_autofree MeasureSums *sums = g_new0(MeasureSums, groups->count + 1);
    job_begin_stage(study->job, selection->count, "measuring");
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job); i++) {
        g_autoptr(Timeline) timeline =
            values[i] ? session_timeline(study->workspace, &selection->sessions[i]) : NULL;
        if (timeline)
            measures_add(&sums[string_table_find(groups, values[i])], timeline);
        job_advance(study->job, 1);
    }
    return job_check(study->job, error) ? g_steal_pointer(&sums) : NULL;
}

#include "analysis/measures/measures.h"

#include "analysis/journeys/session_marks.h"
#include "store/action_logs.h"
#include "store/session_writer.h"
#include "text/summary.h"

/* Finds the marks that each file can show. A session without any click has no rage clicks if its
 * file records clicks, and otherwise nobody knows. */
typedef struct {
    SessionMarker *marker;
    GHashTable *by_file; /* a file's id -> its Mark bits */
} MarkCensus;

static unsigned marks_of_file(const MarkCensus *census, const Timeline *timeline)
{
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(census->by_file, GUINT_TO_POINTER(timeline->events->file)));
}

static void note_session(int64_t id G_GNUC_UNUSED, const char *participant G_GNUC_UNUSED,
                         const Timeline *timeline, void *data)
{
    MarkCensus *census = data;
    if (timeline->count == 0)
        return;
    session_marker_mark(census->marker, timeline);
    unsigned marks = marks_of_file(census, timeline) | session_marker_known(census->marker);
    g_hash_table_insert(census->by_file, GUINT_TO_POINTER(timeline->events->file),
                        GUINT_TO_POINTER(marks));
}

static void add_marks(MarkSums *sums, const uint8_t *marks, size_t count, Mark mark, unsigned known)
{
    if (!(known & mark))
        return;
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += (marks[i] & mark) != 0;
    sums->count += (double)found;
    sums->sessions++;
}

static void add_frustration(MeasureSums *sums, const MarkCensus *census, const Session *session,
                            const Timeline *timeline)
{
    const uint8_t *marks = session_marker_mark(census->marker, timeline);
    unsigned known = session_marker_known(census->marker);
    if (session->counts[CHANNEL_ACTIONS] > 0 && timeline->count > 0)
        known |= marks_of_file(census, timeline);
    if (timeline_is_story(timeline) || timeline_is_trace(timeline)) /* a command is no page */
        known |= MARK_BACK;
    add_marks(&sums->rage_clicks, marks, timeline->count, MARK_RAGE, known);
    add_marks(&sums->dead_clicks, marks, timeline->count, MARK_DEAD, known);
    add_marks(&sums->backs, marks, timeline->count, MARK_BACK, known);
}

MeasureSums *measures_by_group(const Study *study, const char *const *values, StringTable *groups,
                               GError **error)
{
    const Selection *selection = study->selection;
    for (size_t i = 0; i < selection->count; i++)
        if (values[i])
            string_table_add(groups, values[i]);
    g_autoptr(SessionMarker) marker = session_marker_new(study->workspace);
    g_autoptr(GHashTable) by_file = g_hash_table_new(NULL, NULL);
    MarkCensus census = {marker, by_file};
    if (study_first_with_channel(study, CHANNEL_ACTIONS)) {
        job_begin_stage(study->job, (uint64_t)session_last_id(study->workspace),
                        "looking for clicks");
        sessions_visit_events(study->workspace, false, note_session, &census);
    }
    g_autofree MeasureSums *sums = g_new0(MeasureSums, groups->count + 1);
    job_begin_stage(study->job, selection->count, "measuring");
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job); i++) {
        job_advance(study->job, 1);
        if (!values[i])
            continue;
        g_autoptr(Timeline) timeline = session_timeline(study->workspace, &selection->sessions[i]);
        MeasureSums *group = &sums[string_table_find(groups, values[i])];
        measures_add(group, timeline);
        add_frustration(group, &census, &selection->sessions[i], timeline);
    }
    return job_check(study->job, error) ? g_steal_pointer(&sums) : NULL;
}

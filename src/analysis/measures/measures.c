#include "analysis/measures/measures.h"

#include "analysis/journeys/session_marks.h"
#include "data/visit.h"
#include "lexicon/transcription.h"
#include "store/action_logs.h"
#include "store/session_groups.h"
#include "store/session_writer.h"
#include "text/summary.h"
#include "util/number_parser.h"

/* The usual names of the attributes of a text entry study, folded. */
#define PRESENTED_KEYS "presented presentedtext presentedphrase targettext sentence phrase"
#define TRANSCRIBED_KEYS "transcribed transcribedtext userinput typedtext typed"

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

static void add_marks(SessionTotal *sums, const uint8_t *marks, size_t count, Mark mark,
                      unsigned known)
{
    if (!(known & mark))
        return;
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += (marks[i] & mark) != 0;
    sums->total += (double)found;
    sums->sessions++;
}

static void add_frustration(MeasureSums *sums, const MarkCensus *census, const Session *session,
                            const Timeline *timeline)
{
    const uint8_t *marks = session_marker_mark(census->marker, timeline);
    unsigned known = session_marker_known(census->marker);
    if (session->counts[CHANNEL_ACTIONS] > 0 && timeline->count > 0)
        known |= marks_of_file(census, timeline);
    if (timeline_has_logged_actions(timeline) &&
        (timeline_is_story(timeline) || timeline_is_trace(timeline))) /* a command is no page */
        known |= MARK_BACK;
    add_marks(&sums->rage_clicks, marks, timeline->count, MARK_RAGE, known);
    add_marks(&sums->dead_clicks, marks, timeline->count, MARK_DEAD, known);
    add_marks(&sums->backs, marks, timeline->count, MARK_BACK, known);
}

Partition partition_by_values(const Study *study, const char *const *values, StringTable *groups)
{
    uint32_t *of = g_new0(uint32_t, study->selection->count + 1);
    for (size_t i = 0; i < study->selection->count; i++)
        of[i] = values[i] ? string_table_add(groups, values[i]) : NO_STRING;
    return (Partition){of, groups->count};
}

void partition_clear(Partition *partition)
{
    g_free(partition->of);
}

/* Each session's value of the attribute whose folded name comes first in `usual_keys`. NULL if
 * there is no such attribute, or it merely numbers the texts. The caller frees it. */
static const char **usual_texts(const Study *study, const char *usual_keys)
{
    if (!study_first_with_channel(study, CHANNEL_KEYS))
        return NULL;
    g_autoptr(GPtrArray) keys = attribute_keys(study->workspace);
    const char *best = NULL;
    int best_rank = INT_MAX;
    for (size_t i = 0; i < keys->len; i++) {
        g_autofree char *folded = text_fold(keys->pdata[i]);
        int rank = word_offset(folded, usual_keys);
        if (rank >= 0 && rank < best_rank) {
            best = keys->pdata[i];
            best_rank = rank;
        }
    }
    g_autofree const char **texts =
        best ? selection_values(study->selection, study->workspace, best) : NULL;
    bool has_text = false;
    for (size_t i = 0; texts && i < study->selection->count; i++) {
        if (texts[i] && number_is_missing(texts[i]))
            texts[i] = NULL;
        has_text |= texts[i] && !number_is_plain_decimal(texts[i], '.');
    }
    return has_text ? g_steal_pointer(&texts) : NULL;
}

/* Either text may be NULL. Without a transcribed text the keys are replayed, and letter case is
 * ignored. */
static void measure_text(MeasureInputs *inputs, const Timeline *timeline, const char *presented,
                         const char *transcribed)
{
    g_autoptr(GArray) typed =
        transcribed ? transcription_from_text(transcribed) : transcription_from_keys(timeline);
    if (!typed)
        return;
    inputs->characters = typed->len;
    if (!presented)
        return;
    g_autofree char *compared = transcribed ? g_strdup(presented) : g_utf8_strdown(presented, -1);
    g_autoptr(GArray) wanted = transcription_from_text(compared);
    inputs->error_rate = transcription_error_rate(wanted, typed);
}

/* By group, the index of its last session. The caller frees the array. */
static size_t *last_sessions(const Study *study, Partition groups)
{
    size_t *last = g_new0(size_t, groups.count + 1);
    for (size_t i = 0; i < study->selection->count; i++)
        if (groups.of[i] != NO_STRING)
            last[groups.of[i]] = i;
    return last;
}

bool measures_visit(const Study *study, Partition groups, MeasureOptions options,
                    GroupSumsVisitor *visit, void *data, GError **error)
{
    Selection *selection = study->selection;
    g_autofree const char **presented =
        options.text_key ? selection_values(selection, study->workspace, options.text_key)
                         : usual_texts(study, PRESENTED_KEYS);
    if (options.text_key && !presented)
        return fail_as(error, ERROR_USAGE, "--text: no session has a field or attribute \"%s\"",
                       options.text_key);
    g_autofree const char **transcribed = usual_texts(study, TRANSCRIBED_KEYS);
    g_autoptr(SessionMarker) marker = session_marker_new(study->workspace);
    g_autoptr(GHashTable) by_file = g_hash_table_new(NULL, NULL);
    MarkCensus census = {marker, by_file};
    if (study_first_with_channel(study, CHANNEL_ACTIONS)) {
        job_begin_stage(study->job, (uint64_t)session_last_id(study->workspace),
                        "looking for clicks");
        sessions_visit_events(study->workspace, false, note_session, &census);
    }
    g_autofree size_t *last = last_sessions(study, groups);
    g_autoptr(GPtrArray) unfinished = g_ptr_array_new_with_free_func(g_free); /* of MeasureSums */
    g_ptr_array_set_size(unfinished, (int)groups.count);
    job_begin_stage(study->job, selection->count, "measuring");
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job); i++) {
        job_advance(study->job, 1);
        uint32_t group = groups.of[i];
        if (group == NO_STRING)
            continue;
        const Session *session = &selection->sessions[i];
        g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
        MeasureInputs inputs = {options.pause_ms, NAN, NAN, session->duration_ms};
        if (session->counts[CHANNEL_KEYS] > 0)
            measure_text(&inputs, timeline, presented ? presented[i] : NULL,
                         transcribed ? transcribed[i] : NULL);
        if (!unfinished->pdata[group])
            unfinished->pdata[group] = g_new0(MeasureSums, 1);
        MeasureSums *sums = unfinished->pdata[group];
        measures_add(sums, timeline, inputs);
        add_frustration(sums, &census, session, timeline);
        if (i == last[group]) {
            visit(group, sums, data);
            g_clear_pointer(&unfinished->pdata[group], g_free);
        }
    }
    return job_check(study->job, error);
}

static void keep_sums(size_t group, const MeasureSums *sums, void *data)
{
    ((MeasureSums *)data)[group] = *sums;
}

MeasureSums *measures_by_group(const Study *study, const char *const *values, StringTable *groups,
                               GError **error)
{
    g_auto(Partition) partition = partition_by_values(study, values, groups);
    g_autofree MeasureSums *sums = g_new0(MeasureSums, groups->count + 1);
    return measures_visit(study, partition, (MeasureOptions){.pause_ms = DEFAULT_PAUSE_MS},
                          keep_sums, sums, error)
               ? g_steal_pointer(&sums)
               : NULL;
}

#include "analysis/journeys/action_logs.h"

#include "analysis/journeys/session_marks.h"
#include "journeys/log_builder.h"
#include "journeys/term_binding.h"
#include "store/action_logs.h"
#include "store/session_writer.h"

enum {
    MIN_STORED_EVENTS = 100000
}; /* a smaller log is made again in a few hundredths of a second */

typedef struct {
    Study study; /* has all sessions, if atoms are wanted */
    LogDetail detail;
    LogBuilder *builder;
    SessionMarker *marker;
} LogReading;

static AtomSequence *atoms_of(const LogReading *reading, int64_t id, const Timeline *timeline,
                              Modality modality)
{
    return atoms_from_events(
        timeline, modality,
        study_screen(&reading->study, selection_find(reading->study.selection, id)));
}

/* Each event's atom, or NULL. The names are those of `sequences`, which gains what must be freed.
 */
static const char **name_atoms(const LogReading *reading, int64_t id, const Timeline *timeline,
                               GPtrArray *sequences)
{
    static const Modality modalities[] = {MODALITY_KEYBOARD, MODALITY_MOUSE, MODALITY_ACTIONS};
    const char **atoms = g_new0(const char *, timeline->count + 1);
    for (size_t m = 0; m < G_N_ELEMENTS(modalities); m++) {
        if (!(reading->detail.channels & modality_step_channels(modalities[m])))
            continue;
        AtomSequence *sequence = atoms_of(reading, id, timeline, modalities[m]);
        g_ptr_array_add(sequences, sequence);
        for (size_t i = 0; i < sequence->count; i++)
            atoms[sequence->events[i]] = sequence->names->items[sequence->symbols[i]];
    }
    return atoms;
}

static void add_session(int64_t id, const char *participant, const Timeline *timeline, void *data)
{
    const LogReading *reading = data;
    g_autoptr(GPtrArray) sequences =
        reading->detail.channels
            ? g_ptr_array_new_with_free_func((GDestroyNotify)atom_sequence_free)
            : NULL;
    g_autofree const char **atoms = sequences ? name_atoms(reading, id, timeline, sequences) : NULL;
    g_autoptr(AtomSequence) gestures = reading->detail.channels & 1U << GESTURE_CHANNEL
                                           ? atoms_of(reading, id, timeline, MODALITY_GESTURES)
                                           : NULL;
    log_builder_add(reading->builder,
                    &(LoggedSession){(uint32_t)id, participant, timeline->events, timeline->count,
                                     session_marker_mark(reading->marker, timeline), atoms,
                                     gestures});
}

static ActionLog *build_log(const Study *study, LogDetail detail, GError **error)
{
    g_autoptr(Selection) all = detail.channels ? selection_load_all(study->workspace, error) : NULL;
    if (detail.channels && !all)
        return NULL;
    g_autoptr(SessionMarker) marker = session_marker_new(study->workspace);
    LogReading reading = {study_with_selection(study, all), detail,
                          log_builder_new(detail.has_input), marker};
    job_begin_stage(study->job, (uint64_t)session_last_id(study->workspace),
                    "reading the sessions' actions");
    sessions_visit_events(study->workspace, detail.has_input, add_session, &reading);
    g_autoptr(ActionLog) log = log_builder_finish(reading.builder);
    return workspace_check(study->workspace, error) ? g_steal_pointer(&log) : NULL;
}

static bool store_log(const Study *study, const ActionLog *log, GError **error)
{
    if (g_bytes_get_size(log->arrays[LOG_TIMES]) < MIN_STORED_EVENTS * sizeof(int64_t) ||
        !workspace_check_writable(study->workspace, NULL))
        return true;
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    for (LogArray array = 0; array < LOG_ARRAYS; array++)
        action_log_array_store(study->workspace, (int)array, log->arrays[array]);
    return workspace_commit(study->workspace, error);
}

static ActionLog *log_of_actions(const Study *study, GError **error)
{
    GBytes *arrays[LOG_ARRAYS];
    for (LogArray array = 0; array < LOG_ARRAYS; array++)
        arrays[array] = action_log_array_load(study->workspace, (int)array);
    g_autoptr(ActionLog) log = action_log_new(arrays, string_table_new());
    if (log && log->id_limit == (size_t)session_last_id(study->workspace) + 1)
        return g_steal_pointer(&log);
    g_autoptr(ActionLog) built = build_log(study, (LogDetail){0}, error);
    return built && store_log(study, built, error) ? g_steal_pointer(&built) : NULL;
}

CacheLease action_log_lease(const Study *study, LogDetail detail, GError **error)
{
    bool is_plain = !detail.has_input && !detail.channels;
    CacheLease lease = object_cache_acquire(
        study->cache, is_plain ? CACHE_ACTION_LOG : CACHE_DETAILED_LOG,
        g_strdup_printf("%" G_GINT64_FORMAT " %d %u", workspace_cache_token(study->workspace),
                        detail.has_input, detail.channels),
        (GDestroyNotify)action_log_free);
    if (!lease.value)
        lease.value = is_plain ? log_of_actions(study, error) : build_log(study, detail, error);
    return lease;
}

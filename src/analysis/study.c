#include "analysis/study.h"

#include "llm/encoder.h"
enum { EVENTS_IN_A_TRANSACTION = 2000000 };

bool fail_no_sessions(const char *condition, const GPtrArray *notes, GError **error)
{
    if (!condition)
        return fail_as(error, ERROR_NO_DATA,
                       "the workspace has no sessions\n  `import PATH` adds some");
    fail_as(error, ERROR_NO_DATA, "no session meets --where %s", condition);
    for (size_t i = 0; i < notes->len; i++)
        error_hint(error, "%s", (const char *)notes->pdata[i]);
    return false;
}

bool fail_unknown_key(const char *key, GError **error)
{
    if (word_in_list(key, "day week month"))
        return fail_as(error, ERROR_USAGE, "--by %s: the sessions have no dates", key);
    fail_as(error, ERROR_USAGE, "--by: no session has a field or attribute \"%s\"", key);
    if (strchr(key, ','))
        error_hint(error,
                   "the sessions must have each of the keys; day, week and month need dates");
    return false;
}

bool session_has_modality(const Session *session, Modality modality)
{
    for (Channel channel = 0; channel < CHANNELS; channel++)
        if (session->counts[channel] > 0 && modality_includes(modality, channel))
            return true;
    return false;
}

bool study_has_modality(const Study *study, Modality modality)
{
    if (modality == MODALITY_BOTH)
        return study_has_modality(study, MODALITY_KEYBOARD) &&
               study_has_modality(study, MODALITY_MOUSE);
    for (size_t i = 0; i < study->selection->count; i++)
        if (session_has_modality(&study->selection->sessions[i], modality))
            return true;
    return false;
}

const Session *study_first_with_channel(const Study *study, Channel channel)
{
    for (size_t i = 0; i < study->selection->count; i++)
        if (study->selection->sessions[i].counts[channel] > 0)
            return &study->selection->sessions[i];
    return NULL;
}

char *study_modalities(const Study *study)
{
    GString *names = g_string_new(NULL);
    for (Modality modality = 0; modality < MODALITIES; modality++)
        if (study_has_modality(study, modality))
            g_string_append_printf(names, "%s%s", names->len ? " " : "", modality_name(modality));
    return g_string_free(names, false);
}

bool study_choose_modality(const Study *study, const char *name, Modality *modality, GError **error)
{
    for (*modality = 0; *modality < MODALITIES; ++*modality)
        if ((!name || g_str_equal(name, modality_name(*modality))) &&
            study_has_modality(study, *modality))
            return true;
    g_autofree char *present = study_modalities(study);
    if (!*present)
        return fail_as(error, ERROR_NO_DATA,
                       "these sessions have no keys, mouse events or actions");
    return fail_as(error, ERROR_NO_DATA,
                   "these sessions have no events for --modality %s\n  they have: %s", name,
                   present);
}

/* Reading an extent goes through all the participant's sessions, so it is read only once. */
static MouseExtent cached_mouse_extent(const Study *study, const char *participant)
{
    g_auto(CacheLease) lease = object_cache_acquire(
        study->cache, CACHE_MOUSE_EXTENTS,
        g_strdup_printf("%" G_GINT64_FORMAT, workspace_cache_token(study->workspace)),
        (GDestroyNotify)g_hash_table_unref);
    if (!lease.value)
        lease.value = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const MouseExtent *known = g_hash_table_lookup(lease.value, participant);
    if (known)
        return *known;
    MouseExtent extent = participant_mouse_extent(study->workspace, participant);
    if (!job_cancelled(study->job)) /* or the query may have been interrupted */
        g_hash_table_insert(lease.value, g_strdup(participant), g_memdup2(&extent, sizeof extent));
    return extent;
}

ScreenBounds study_screen(const Study *study, const Session *session)
{
    if (!isnan(session->screen_width) || session->counts[CHANNEL_MOUSE] == 0)
        return (ScreenBounds){0, 0, session->screen_width, session->screen_height};
    MouseExtent extent = cached_mouse_extent(study, session->participant);
    return (ScreenBounds){extent.x_min, extent.y_min, extent.x_max - extent.x_min,
                          extent.y_max - extent.y_min};
}

bool study_derive(const Study *study, const GPtrArray *sessions, const char *stage,
                  void (*work)(const Study *study, const Session *session, void *data), void *data,
                  GError **error)
{
    uint64_t total = 0;
    for (size_t i = 0; i < sessions->len; i++)
        total += ((const Session *)sessions->pdata[i])->events;
    for (size_t i = 0; i < sessions->len;) {
        if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
            return false;
        if (i == 0)
            job_begin_stage(study->job, total, "%s", stage);
        for (uint64_t events = 0;
             i < sessions->len && events < EVENTS_IN_A_TRANSACTION && !job_cancelled(study->job);
             i++) {
            const Session *session = sessions->pdata[i];
            work(study, session, data);
            events += session->events;
            job_advance(study->job, session->events);
        }
        if (!workspace_commit(study->workspace, error) || !job_check(study->job, error))
            return false;
    }
    return true;
}

bool study_fail_corrupt(const Study *study, const char *what, GError **error)
{
    return fail(error, "%s: %s is damaged", workspace_path(study->workspace), what);
}

void cache_evict_encoders(ObjectCache *cache)
{
    object_cache_evict(cache, CACHE_RERANKER);
    for (EncoderPurpose purpose = 0; purpose < ENCODER_PURPOSES; purpose++)
        object_cache_evict(cache, CACHE_ENCODERS + purpose);
}

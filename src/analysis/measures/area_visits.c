/* Keeps the sessions' visits to areas of interest current. This is study_update_visits(), which
 * analysis/study.h declares. */
#include "analysis/measures/area_index.h"

#include "data/event_totals.h"
#include "data/visit.h"
#include "store/areas.h"

typedef struct {
    const Session *session;
    uint64_t key;
    double px_per_degree;
} StaleSession;

typedef struct {
    const Study *study;
    AreaIndex *index;
    GazeSettings settings;
    uint64_t *digests; /* of each area of the set */
} Update;

static uint64_t *digest_areas(const AreaSet *set)
{
    uint64_t *digests = g_new(uint64_t, set->areas->len + 1);
    for (size_t i = 0; i < set->areas->len; i++) {
        const Area *area = area_set_at(set, i);
        g_autofree char *outline = outline_text(area->outline);
        digests[i] = digest_text(
            digest_text(digest_text(set->in_fractions, set->names->items[area->name]), outline),
            small_printf("%a %a", area->start_ms, area->end_ms).text);
    }
    return digests;
}

/* An attribute that is no usable figure must not stop every command, least of all the one that
 * would mend it. `gaze` reports it. */
static double usable_px_per_degree(const Update *update, const Session *session)
{
    double px_per_degree = NAN;
    bool read = session_px_per_degree(update->study->workspace, session, update->settings.geometry,
                                      &px_per_degree, NULL);
    return read && !isnan(px_per_degree) ? px_per_degree : DEFAULT_PX_PER_DEGREE;
}

/* With a key that digests all that the session's visits depend on. */
static StaleSession describe_session(const Update *update, const Session *session)
{
    g_autoptr(GPtrArray) areas = session_areas(update->index, session);
    if (areas->len == 0)
        return (StaleSession){session, NO_VISITS_KEY, NAN};
    double px_per_degree = usable_px_per_degree(update, session);
    g_autofree char *facts =
        g_strdup_printf("%d %a %a %a %" G_GINT64_FORMAT " %" G_GUINT64_FORMAT,
                        (int)update->settings.detector, px_per_degree, session->screen_width,
                        session->screen_height, session->start_us, session->counts[CHANNEL_GAZE]);
    uint64_t key = digest_text(0, facts);
    for (size_t i = 0; i < areas->len; i++)
        key = key * 31 +
              update->digests[(const Area *)areas->pdata[i] - area_set_at(update->index->set, 0)];
    return (StaleSession){session, key | 1, px_per_degree};
}

/* The timeline's events (Event) with these visits in place of its own. Each follows the gaze sample
 * at which it starts. The caller frees the array. */
static GArray *insert_visits(const Timeline *timeline, const GArray *visits,
                             const StringTable *names)
{
    GArray *events = g_array_sized_new(false, false, sizeof(Event), (unsigned)timeline->count);
    size_t next = 0;
    for (const Event *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (!event_is_visit(event))
            g_array_append_vals(events, event, 1);
        for (; event->kind == EVENT_GAZE && visits && next < visits->len; next++) {
            AreaVisit visit = g_array_index(visits, AreaVisit, next);
            if (!(ms_between(timeline->events, event) >= visit.start_ms))
                break;
            Event action = {event->time_us,
                            NAN,
                            NAN,
                            EVENT_ACTION,

                            .name = VISIT_NAME,
                            .role = VISIT_ROLE,
                            .label = names->items[visit.name],
                            .file = event->file};
            g_array_append_val(events, action);
        }
    }
    return events;
}

static void update_session(const Update *update, StaleSession stale)
{
    Workspace *workspace = update->study->workspace;
    g_autoptr(Timeline) timeline = session_timeline_with_visits(workspace, stale.session);
    g_auto(AreaGaze) gaze = {0};
    if (stale.key != NO_VISITS_KEY) {
        g_auto(Scanpath) scanpath = scanpath_of_gaze(
            stale.session, timeline, update->settings.detector, stale.px_per_degree);
        gaze = scanpath_area_gaze(update->index, &scanpath);
    }
    g_autoptr(GArray) events = insert_visits(timeline, gaze.visits, update->index->set->names);
    session_replace_visits(workspace, stale.session->id, timeline, events, stale.key);
}

static bool update_sessions(const Update *update, const GArray *stale, GError **error)
{
    Workspace *workspace = update->study->workspace;
    Job *job = update->study->job;
    bool changes = stale->len > 0;
    if (!changes && !workspace_check_writable(workspace, NULL))
        return true;
    if (!workspace_begin(workspace, changes ? WRITE_SEEN_SESSIONS : WRITE_DERIVED, error))
        return false;
    job_begin_stage(job, stale->len, "finding visits to areas");
    for (size_t i = 0; i < stale->len && !job_cancelled(job); i++, job_advance(job, 1))
        update_session(update, g_array_index(stale, StaleSession, i));
    visits_set_checked(workspace, workspace_revision(workspace) + changes);
    if (job_check(job, error))
        return workspace_commit(workspace, error);
    workspace_rollback(workspace);
    return false;
}

bool study_update_visits(const Study *study, GError **error)
{
    Workspace *workspace = study->workspace;
    if (!visits_need_checking(workspace))
        return true;
    g_autoptr(Selection) all = selection_load_all(workspace, error);
    if (!all)
        return false;
    g_autoptr(AreaIndex) index = area_index_load(workspace);
    g_autofree uint64_t *digests = digest_areas(index->set);
    Update update = {study, index, gaze_settings_load(workspace), digests};
    g_autoptr(GArray) stale = g_array_new(false, false, sizeof(StaleSession));
    for (size_t i = 0; i < all->count; i++) {
        StaleSession session = describe_session(&update, &all->sessions[i]);
        if (!session_visits_have_key(workspace, session.session->id, session.key))
            g_array_append_val(stale, session);
    }
    return workspace_check(workspace, error) && update_sessions(&update, stale, error);
}

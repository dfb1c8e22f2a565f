#include "analysis/measures/gaze.h"

#include "signal/mouse_dwells.h"
#include "store/areas.h"

GazeSettings gaze_settings_load(Workspace *workspace)
{
    AreaSettings stored = area_settings_load(workspace);
    return (GazeSettings){gaze_detector_named(stored.detector.text),
                          {stored.px_per_degree, stored.screen_mm, stored.distance_mm}};
}

/* Import marks a session in fractions by a screen of 1 by 1, which says nothing of its pixels. */
static bool has_screen_in_pixels(const Session *session)
{
    return session->screen_width > 1 && session->screen_height > 1;
}

ScreenBounds session_screen_or_assumed(const Session *session)
{
    if (has_screen_in_pixels(session))
        return (ScreenBounds){0, 0, session->screen_width, session->screen_height};
    return (ScreenBounds){0, 0, ASSUMED_SCREEN_WIDTH, ASSUMED_SCREEN_HEIGHT};
}

/* Whether the samples are fractions of the screen: all lie within two units of its corner. */
static bool is_in_fractions(const GazeTrack *track)
{
    for (size_t i = 0; i < track->count; i++)
        if (fabs(track->points[i].x) > 2 || fabs(track->points[i].y) > 2)
            return false;
    return track->count > 1;
}

static Scanpath scanpath_of_track(const Session *session, const GazeTrack *track,
                                  GazeDetector detector)
{
    GArray *events = gaze_detect_events(track, detector);
    return (Scanpath){.session = session,
                      .events = events,
                      .looks = gaze_looks(track, events),
                      .finds_pursuit = detector == DETECTOR_PEAKS,
                      .in_fractions = is_in_fractions(track)};
}

/* Detects in pixels, and gives the positions in the unit of the session's screen. */
static Scanpath scanpath_of_fractions(const Session *session, GazeTrack *track,
                                      GazeDetector detector)
{
    double width = session_screen_or_assumed(session).width;
    double height = session_screen_or_assumed(session).height;
    for (size_t i = 0; i < track->count; i++) {
        track->points[i].x *= width;
        track->points[i].y *= height;
    }
    Scanpath scanpath = scanpath_of_track(session, track, detector);
    if (has_screen_in_pixels(session))
        return scanpath;
    for (size_t i = 0; i < scanpath.events->len; i++) {
        g_array_index(scanpath.events, GazeEvent, i).metrics.x /= width;
        g_array_index(scanpath.events, GazeEvent, i).metrics.y /= height;
    }
    for (size_t i = 0; i < scanpath.looks->len; i++) {
        g_array_index(scanpath.looks, Look, i).x /= width;
        g_array_index(scanpath.looks, Look, i).y /= height;
    }
    scanpath.in_fractions = scanpath.assumed_screen = true;
    return scanpath;
}

Scanpath scanpath_of_gaze(const Session *session, const Timeline *timeline, GazeDetector detector,
                          double px_per_degree)
{
    ScreenBounds screen = {0, 0, session->screen_width, session->screen_height};
    g_auto(GazeTrack) track =
        gaze_track_read(timeline->events, timeline->count, screen, px_per_degree);
    /* A `px_per_degree` of 1 or less is itself in fractions of the screen, and needs no scaling. */
    if (px_per_degree > 1 && is_in_fractions(&track))
        return scanpath_of_fractions(session, &track, detector);
    return scanpath_of_track(session, &track, detector);
}

static Scanpath scanpath_of_mouse(const Session *session, const Timeline *timeline)
{
    GArray *events = mouse_dwells(timeline);
    return (Scanpath){
        .session = session, .events = events, .looks = gaze_looks(NULL, events), .of_mouse = true};
}

void note_assumed_screen(Result *notes, const Scanpath *scanpath)
{
    if (!scanpath->assumed_screen)
        return;
    g_autofree char *note =
        g_strdup_printf("assumed %d by %d pixels for gaze in fractions of the screen; `label --set "
                        "screen=WxH` gives the true size",
                        ASSUMED_SCREEN_WIDTH, ASSUMED_SCREEN_HEIGHT);
    if (!g_ptr_array_find_with_equal_func(notes->notes, note, g_str_equal, NULL))
        result_note(notes, "%s", note);
}

void scanpath_clear(Scanpath *scanpath)
{
    g_clear_pointer(&scanpath->events, g_array_unref);
    g_clear_pointer(&scanpath->looks, g_array_unref);
}

GArray *study_scanpaths(const Study *study, Channel channel, GazeSettings settings, Result *notes,
                        GError **error)
{
    const Selection *selection = study->selection;
    g_autofree double *px_per_degree = g_new0(double, selection->count + 1);
    if (channel == CHANNEL_GAZE &&
        !study_px_per_degree(study, settings.geometry, px_per_degree, notes, error))
        return NULL;
    g_autoptr(GArray) scanpaths = g_array_new(false, false, sizeof(Scanpath));
    g_array_set_clear_func(scanpaths, (GDestroyNotify)scanpath_clear);
    job_begin_stage(study->job, selection->count, "finding %s",
                    channel == CHANNEL_GAZE ? "fixations" : "dwells");
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job); i++) {
        const Session *session = &selection->sessions[i];
        job_advance(study->job, 1);
        if (session->counts[channel] == 0)
            continue;
        g_autoptr(Timeline) timeline = session_timeline_with_visits(study->workspace, session);
        Scanpath scanpath =
            channel == CHANNEL_GAZE
                ? scanpath_of_gaze(session, timeline, settings.detector, px_per_degree[i])
                : scanpath_of_mouse(session, timeline);
        note_assumed_screen(notes, &scanpath);
        if (scanpath.events->len > 0)
            g_array_append_val(scanpaths, scanpath);
        else
            scanpath_clear(&scanpath);
    }
    if (!job_check(study->job, error) || !workspace_check(study->workspace, error))
        return NULL;
    return g_steal_pointer(&scanpaths);
}

void gaze_totals_add(GazeTotals *totals, const Scanpath *scanpath)
{
    totals->sessions++;
    for (size_t i = 0; i < scanpath->events->len; i++) {
        const GazeEvent *event = &g_array_index(scanpath->events, GazeEvent, i);
        totals->counts[event->kind]++;
        if (event->kind == GAZE_FIXATION)
            totals->fixation_ms += event->metrics.duration_ms;
        if (event->kind == GAZE_PURSUIT)
            totals->pursuit_ms += event->metrics.duration_ms;
        if (event->kind == GAZE_SACCADE)
            totals->saccade_amplitude += event->metrics.amplitude;
    }
    if (!scanpath->finds_pursuit)
        totals->counts[GAZE_PURSUIT] = totals->pursuit_ms = NAN;
}

GArray *scanpath_totals(const GArray *scanpaths)
{
    g_autoptr(StringTable) people = string_table_new();
    GArray *all = g_array_new(false, false, sizeof(GazeTotals));
    for (size_t s = 0; s < scanpaths->len; s++) {
        const Scanpath *scanpath = &g_array_index(scanpaths, Scanpath, s);
        const char *participant = scanpath->session->participant;
        uint32_t person = string_table_add(people, participant);
        if (person == all->len)
            g_array_append_vals(all, &(GazeTotals){.participant = participant}, 1);
        gaze_totals_add(&g_array_index(all, GazeTotals, person), scanpath);
    }
    return all;
}

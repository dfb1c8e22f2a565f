#include "analysis/measures/gaze_measures.h"

#include "analysis/measures/area_index.h"

enum { MAX_USUAL_AREAS = 12 };

typedef struct {
    const char *key, *heading, *noun, *unit;
    ColumnFormat format;
} Wording;

static const Wording session_wordings[] = {
    {"fixations", "fixations", "the number of fixations", "per session", FORMAT_RATE},
    {"fixation_ms", "fixation ms", "fixation duration", "ms", FORMAT_RATE},
    {"saccades", "saccades", "the number of saccades", "per session", FORMAT_RATE},
    {"saccade_deg", "saccade deg", "saccade amplitude", "degrees", FORMAT_RATE},
    {"pursuits", "pursuits", "the number of smooth pursuits", "per session", FORMAT_RATE},
    {"pursuit_share", "pursuit", "the share of smooth pursuit", NULL, FORMAT_PERCENT},
    {"blinks", "blinks", "the number of blinks", "per session", FORMAT_RATE}};

enum { SESSION_MEASURES = G_N_ELEMENTS(session_wordings) };

/* The area's name follows the key, the heading and the noun. */
static const Wording area_wordings[AREA_MEASURES] = {
    [AREA_DWELL_MS] = {"dwell_ms:", "ms on ", "dwell time on ", "ms", FORMAT_RATE},
    [AREA_DWELL_SHARE] = {"dwell_share:", "share on ", "the share of dwell time on ", NULL,
                          FORMAT_PERCENT},
    [AREA_FIXATIONS] = {"fixations:", "fixations on ", "the number of fixations on ", "per session",
                        FORMAT_RATE},
    [AREA_VISITS] = {"visits:", "visits to ", "the number of visits to ", "per session",
                     FORMAT_RATE},
    [AREA_FIRST_FIXATION_MS] = {"first_fixation_ms:", "ms to ", "time to first fixation on ", "ms",
                                FORMAT_RATE},
    [AREA_FIRST_FIXATION_DURATION_MS] = {"first_fixation_duration_ms:", "first ms on ",
                                         "first fixation duration on ", "ms", FORMAT_RATE}};

static void gaze_measure_clear(void *data)
{
    GazeMeasure *measure = data;
    g_free(measure->key);
    g_free(measure->heading);
    g_free(measure->noun);
    g_free(measure->values);
}

/* The measures that are wanted, while they are being listed. */
typedef struct {
    const char *const *names;
    size_t sessions;
    GArray *measures;
} Choice;

/* Adds the measure if it is wanted, and returns its values; otherwise NULL. */
static double *offer(const Choice *choice, Wording wording, const char *area, bool is_usual)
{
    g_autofree char *key = g_strdelimit(g_strconcat(wording.key, area, NULL), ",", ';');
    const char *const *asked = choice->names;
    while (asked && *asked && g_ascii_strcasecmp(*asked, key) != 0)
        asked++;
    if (asked ? !*asked : !is_usual)
        return NULL;
    GazeMeasure measure = {g_steal_pointer(&key),
                           g_strconcat(wording.heading, area, NULL),
                           g_strconcat(wording.noun, area, NULL),
                           wording.unit,
                           wording.format,
                           g_new(double, choice->sessions)};
    for (size_t i = 0; i < choice->sessions; i++)
        measure.values[i] = NAN;
    g_array_append_val(choice->measures, measure);
    return measure.values;
}

/* A column is NULL where its measure is not wanted. */
static void put_values(double *const *columns, size_t session, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (columns[i])
            columns[i][session] = values[i];
}

/* `columns` has the session's own measures, and then AREA_MEASURES for each area's name. */
static void measure_session(double *const *columns, size_t session, const AreaIndex *index,
                            const Scanpath *scanpath)
{
    GazeTotals totals = {0};
    gaze_totals_add(&totals, scanpath);
    const double *counts = totals.counts;
    const double own[SESSION_MEASURES] = {
        counts[GAZE_FIXATION], totals.fixation_ms / counts[GAZE_FIXATION],
        counts[GAZE_SACCADE],  totals.saccade_amplitude / counts[GAZE_SACCADE],
        counts[GAZE_PURSUIT],  gaze_pursuit_share(&totals),
        counts[GAZE_BLINK]};
    put_values(columns, session, own, SESSION_MEASURES);
    g_auto(AreaGaze) gaze = scanpath_area_gaze(index, scanpath);
    for (size_t i = 0; i < gaze.measures->len; i++) {
        const AreaMeasures *area = &g_array_index(gaze.measures, AreaMeasures, i);
        put_values(columns + SESSION_MEASURES + (size_t)area->name * AREA_MEASURES, session,
                   area->values, AREA_MEASURES);
    }
}

GArray *gaze_measures(const Study *study, GazeSettings settings, const char *const *names,
                      Result *notes, GError **error)
{
    g_autoptr(GArray) measures = g_array_new(false, false, sizeof(GazeMeasure));
    g_array_set_clear_func(measures, gaze_measure_clear);
    if (!study_first_with_channel(study, CHANNEL_GAZE))
        return g_steal_pointer(&measures);
    g_autoptr(AreaIndex) index = area_index_load(study->workspace);
    const StringTable *areas = index->set->names;
    Choice choice = {names, study->selection->count, measures};
    g_autofree double **columns =
        g_new0(double *, SESSION_MEASURES + (size_t)areas->count * AREA_MEASURES);
    double **column = columns;
    for (size_t i = 0; i < SESSION_MEASURES; i++)
        *column++ = offer(&choice, session_wordings[i], "", true);
    for (size_t area = 0; area < areas->count; area++)
        for (AreaMeasure measure = 0; measure < AREA_MEASURES; measure++)
            *column++ = offer(&choice, area_wordings[measure], areas->items[area],
                              measure == AREA_DWELL_MS && areas->count <= MAX_USUAL_AREAS);
    if (measures->len == 0)
        return g_steal_pointer(&measures);
    g_autoptr(GArray) scanpaths = study_scanpaths(study, CHANNEL_GAZE, settings, notes, error);
    for (size_t i = 0; scanpaths && i < scanpaths->len; i++) {
        const Scanpath *scanpath = &g_array_index(scanpaths, Scanpath, i);
        measure_session(columns, (size_t)(scanpath->session - study->selection->sessions), index,
                        scanpath);
    }
    return scanpaths ? g_steal_pointer(&measures) : NULL;
}

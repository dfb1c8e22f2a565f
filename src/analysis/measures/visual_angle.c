#include "analysis/measures/visual_angle.h"

#include "signal/gaze_track.h"

typedef enum { PX_PER_DEGREE, SCREEN_MM, DISTANCE_MM, QUANTITIES } Quantity;

static const struct {
    double min, max;
} limits[QUANTITIES] = {{PX_PER_DEGREE_LIMITS}, {MILLIMETRE_LIMITS}, {MILLIMETRE_LIMITS}};

/* The attributes that give each quantity, spelt as text_fold() leaves them, with the factor that
 * converts their unit. */
static const struct {
    Quantity quantity;
    double scale;
    const char *keys;
} attributes[] = {
    {PX_PER_DEGREE, 1, "pxperdegree pixelsperdegree pxperdeg ppd"},
    {SCREEN_MM, 1, "screenmm screenwidthmm displaywidthmm"},
    {SCREEN_MM, 10, "screencm screenwidthcm displaywidthcm"},
    {DISTANCE_MM, 1, "distancemm viewingdistancemm screendistancemm"},
    {DISTANCE_MM, 10, "distancecm viewingdistancecm screendistancecm"},
};

/* Sets those of the quantities that are NaN and that the session has an attribute for. */
static bool read_attributes(Workspace *workspace, const Session *session, double known[QUANTITIES],
                            GError **error)
{
    g_autoptr(GPtrArray) pairs = session_attributes(workspace, session->id);
    for (size_t pair = 0; pair < pairs->len; pair += 2) {
        const char *name = pairs->pdata[pair];
        const char *value = pairs->pdata[pair + 1];
        g_autofree char *key = text_fold(name);
        for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
            Quantity quantity = attributes[i].quantity;
            if (!isnan(known[quantity]) || !word_in_list(key, attributes[i].keys) ||
                !strpbrk(value, "0123456789")) /* a missing value, such as NA */
                continue;
            g_autofree char *text = g_strdelimit(g_strdup(value), ",", '.');
            char *end = NULL;
            known[quantity] = g_ascii_strtod(text, &end) * attributes[i].scale;
            if (*end || !(known[quantity] >= limits[quantity].min &&
                          known[quantity] <= limits[quantity].max))
                return fail(error,
                            "%s: its %s, \"%s\", is not a number from %g to %g\n  `label --set` "
                            "changes it, and --px-per-degree overrides it",
                            session->reference, name, text_excerpt(value).text,
                            limits[quantity].min / attributes[i].scale,
                            limits[quantity].max / attributes[i].scale);
        }
    }
    return true;
}

bool session_px_per_degree(Workspace *workspace, const Session *session, ViewingGeometry given,
                           double *px_per_degree, GError **error)
{
    double known[QUANTITIES] = {given.px_per_degree, given.screen_mm, given.distance_mm};
    *px_per_degree = known[PX_PER_DEGREE];
    if (!isnan(*px_per_degree) || session->counts[CHANNEL_GAZE] == 0)
        return true;
    bool measured = !isnan(known[SCREEN_MM]) || !isnan(known[DISTANCE_MM]);
    if (!read_attributes(workspace, session, known, error))
        return false;
    /* The angle that the screen's width subtends, which gives the mean pixels per degree. */
    double degrees = 2 * atan(known[SCREEN_MM] / 2 / known[DISTANCE_MM]) * 180 / G_PI;
    *px_per_degree = measured || isnan(known[PX_PER_DEGREE]) ? session->screen_width / degrees
                                                             : known[PX_PER_DEGREE];
    if (!measured || !isnan(*px_per_degree))
        return true;
    if (isnan(degrees))
        return fail_as(error, ERROR_USAGE, "--screen-mm and --distance-mm need each other");
    return fail(
        error,
        "%s: the screen's size in pixels is unknown\n  `label --set screen=WxH` sets it; or "
        "give --px-per-degree",
        session->reference);
}

bool study_px_per_degree(const Study *study, ViewingGeometry given, double *px_per_degree,
                         Result *notes, GError **error)
{
    const Selection *selection = study->selection;
    size_t assumed = 0;
    for (size_t i = 0; i < selection->count; i++) {
        const Session *session = &selection->sessions[i];
        if (!session_px_per_degree(study->workspace, session, given, &px_per_degree[i], error))
            return false;
        if (isnan(px_per_degree[i])) {
            px_per_degree[i] = DEFAULT_PX_PER_DEGREE;
            assumed += session->counts[CHANNEL_GAZE] > 0;
        }
    }
    if (assumed > 0)
        result_note(notes,
                    "assumed %d px a degree for %s; --px-per-degree or an attribute px_per_degree "
                    "gives the true figure",
                    DEFAULT_PX_PER_DEGREE, text_quantity(assumed, "session").text);
    return true;
}

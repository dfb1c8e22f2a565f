#include "analysis/measures/gaze_maps.h"

#include <gsl/gsl_statistics_double.h>

enum { BINS = 128, POINTS_PER_OUTLIER = 500 }; /* the heat map has BINS by BINS */
enum { PURSUIT_STEP_MS = 200 };                /* between the points of a pursuit's path */

static bool screens_are_known(const Scanpath *scanpaths, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(scanpaths[i].session->screen_width > 0 && scanpaths[i].session->screen_height > 0))
            return false;
    return true;
}

/* A range in round numbers, with a margin, that holds all the values but a few outliers.
 * Reorders the values. */
static void find_range(GArray *values, double *start, double *size)
{
    double *all = &g_array_index(values, double, 0);
    size_t outliers = values->len / POINTS_PER_OUTLIER;
    double min = gsl_stats_select(all, 1, values->len, outliers);
    double max = gsl_stats_select(all, 1, values->len, values->len - 1 - outliers);
    double step = max > min ? pow(10, floor(log10(max - min)) - 1) : 10;
    *start = (floor(min / step) - 1) * step;
    *size = (ceil(max / step) + 1) * step - *start;
}

/* Adds the points of the pursuit whose first look is `first`. Returns the index after its last. */
static size_t add_pursuit(GArray *path, const GArray *looks, size_t first, size_t event)
{
    double next_ms = -INFINITY;
    size_t end = first;
    for (bool is_last = false; !is_last;) {
        const Look *look = &g_array_index(looks, Look, end++);
        is_last = end == looks->len || !look[1].continues;
        if (is_last || look->start_ms >= next_ms) {
            g_array_append_vals(path, &(DwellPoint){look->x, look->y, 0, event}, 1);
            next_ms = look->start_ms + PURSUIT_STEP_MS;
        }
    }
    return end;
}

/* The points of gaze_map_path(). The caller frees the array. */
static GArray *path_of(const Scanpath *scanpath)
{
    GArray *path = g_array_new(false, false, sizeof(DwellPoint));
    for (size_t i = 0, look = 0; i < scanpath->events->len; i++) {
        const GazeEvent *event = &g_array_index(scanpath->events, GazeEvent, i);
        if (event->kind == GAZE_PURSUIT) {
            look = add_pursuit(path, scanpath->looks, look, i);
            continue;
        }
        GazeMetrics metrics = event->metrics;
        bool dwells = event->kind == GAZE_FIXATION;
        bool starts = scanpath->of_mouse && !dwells && i == 0;
        bool ends = scanpath->of_mouse && !dwells && i + 1 == scanpath->events->len;
        look += dwells;
        if (starts)
            g_array_append_vals(
                path, &(DwellPoint){metrics.x - metrics.dx, metrics.y - metrics.dy, 0, i}, 1);
        if (ends)
            g_array_append_vals(path, &(DwellPoint){metrics.x, metrics.y, 0, i}, 1);
        if (!starts && !ends)
            g_array_append_vals(
                path, &(DwellPoint){metrics.x, metrics.y, dwells ? metrics.duration_ms : NAN, i},
                1);
    }
    return path;
}

/* The `screen` of a GazeMap; of width 0 if no point is drawn. */
static ScreenBounds bounds_of(const Scanpath *scanpaths, size_t count)
{
    g_autoptr(GArray) xs = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) ys = g_array_new(false, false, sizeof(double));
    for (const Scanpath *scanpath = scanpaths; scanpath < scanpaths + count; scanpath++) {
        g_autoptr(GArray) path = path_of(scanpath);
        for (size_t i = 0; i < path->len; i++) {
            DwellPoint point = g_array_index(path, DwellPoint, i);
            if (!isnan(point.dwell_ms)) {
                g_array_append_val(xs, point.x);
                g_array_append_val(ys, point.y);
            }
        }
    }
    ScreenBounds bounds = {0};
    if (xs->len == 0)
        return bounds;
    if (screens_are_known(scanpaths, count))
        return (ScreenBounds){0, 0, scanpaths->session->screen_width,
                              scanpaths->session->screen_height};
    find_range(xs, &bounds.left, &bounds.width);
    find_range(ys, &bounds.top, &bounds.height);
    return bounds;
}

GazeMap gaze_map_path(const Scanpath *scanpath)
{
    GazeMap map = {bounds_of(scanpath, 1), path_of(scanpath)};
    if (!(map.screen.width > 0))
        g_array_set_size(map.points, 0);
    return map;
}

/* Sums over the looks in one bin. Positions are weighted by duration, to give their
 * centroid. */
typedef struct {
    double ms, x, y;
} Bin;

static void fill_bins(Bin *bins, const Scanpath *scanpath, ScreenBounds screen)
{
    for (size_t i = 0; i < scanpath->looks->len; i++) {
        const Look *look = &g_array_index(scanpath->looks, Look, i);
        double x = screen_normalise_x(screen, look->x);
        double y = screen_normalise_y(screen, look->y);
        if (!(x >= 0 && x < 1 && y >= 0 && y < 1))
            continue;
        Bin *bin = &bins[(int)(y * BINS) * BINS + (int)(x * BINS)];
        bin->ms += look->duration_ms;
        bin->x += x * look->duration_ms;
        bin->y += y * look->duration_ms;
    }
}

GazeMap gaze_map_heat(const GArray *all)
{
    const Scanpath *scanpaths = &g_array_index(all, Scanpath, 0);
    size_t count = all->len;
    ScreenBounds bounds = bounds_of(scanpaths, count);
    bool scaled = screens_are_known(scanpaths, count);
    g_autofree Bin *bins = g_new0(Bin, (size_t)BINS * BINS);
    for (size_t i = 0; i < count; i++) {
        const Session *session = scanpaths[i].session;
        fill_bins(bins, &scanpaths[i],
                  scaled ? (ScreenBounds){0, 0, session->screen_width, session->screen_height}
                         : bounds);
    }
    GArray *points = g_array_new(false, false, sizeof(DwellPoint));
    for (const Bin *bin = bins; bin < bins + (size_t)BINS * BINS; bin++) {
        if (!(bin->ms > 0))
            continue;
        DwellPoint centroid = {bounds.left + bounds.width * bin->x / bin->ms,
                               bounds.top + bounds.height * bin->y / bin->ms, .dwell_ms = bin->ms};
        g_array_append_val(points, centroid);
    }
    return (GazeMap){bounds, points};
}

void gaze_map_clear(GazeMap *map)
{
    g_array_unref(map->points);
}

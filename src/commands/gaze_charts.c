#include "commands/gaze_charts.h"

#include <gsl/gsl_statistics_double.h>

enum { BINS = 128, STOPS_FOR_A_STRAY = 500 };

static bool screens_are_known(const Scan *scans, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(scans[i].session->screen_width > 0 && scans[i].session->screen_height > 0))
            return false;
    return true;
}

/* From the least to the greatest but for a few strays, with a margin, in round numbers. Shuffles
 * the values. */
static void find_range(GArray *values, double *start, double *size)
{
    double *all = &g_array_index(values, double, 0);
    size_t strays = values->len / STOPS_FOR_A_STRAY;
    double least = gsl_stats_select(all, 1, values->len, strays);
    double most = gsl_stats_select(all, 1, values->len, values->len - 1 - strays);
    double step = most > least ? pow(10, floor(log10(most - least)) - 1) : 10;
    *start = (floor(least / step) - 1) * step;
    *size = (ceil(most / step) + 1) * step - *start;
}

/* A place on a path. It is drawn unless `stay_ms` is NaN. */
typedef struct {
    double x, y, stay_ms;
} Place;

/* An array of Place, one for each event, that the caller frees. Fixations are drawn, and so are the
 * two ends of a mouse's path where it was moving: with one move alone, those take two places. */
static GArray *path_of(const Scan *scan)
{
    GArray *path = g_array_new(false, false, sizeof(Place));
    for (size_t i = 0; i < scan->events->len; i++) {
        const GazeEvent *event = &g_array_index(scan->events, GazeEvent, i);
        GazeMetrics shape = event->shape;
        bool rests = event->kind == GAZE_FIXATION;
        bool starts = scan->of_mouse && !rests && i == 0;
        bool ends = scan->of_mouse && !rests && i + 1 == scan->events->len;
        if (starts)
            g_array_append_vals(path, &(Place){shape.x - shape.dx, shape.y - shape.dy, 0}, 1);
        if (ends)
            g_array_append_vals(path, &(Place){shape.x, shape.y, 0}, 1);
        if (!starts && !ends)
            g_array_append_vals(path, &(Place){shape.x, shape.y, rests ? shape.duration_ms : NAN},
                                1);
    }
    return path;
}

/* The first screen or, unless all are known, the extent of the places that are drawn. Of no width
 * if there is no such place. */
static ScreenBounds frame_of(const Scan *scans, size_t count)
{
    g_autoptr(GArray) xs = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) ys = g_array_new(false, false, sizeof(double));
    for (const Scan *scan = scans; scan < scans + count; scan++) {
        g_autoptr(GArray) path = path_of(scan);
        for (size_t i = 0; i < path->len; i++) {
            Place place = g_array_index(path, Place, i);
            if (!isnan(place.stay_ms)) {
                g_array_append_val(xs, place.x);
                g_array_append_val(ys, place.y);
            }
        }
    }
    ScreenBounds frame = {0};
    if (xs->len == 0)
        return frame;
    if (screens_are_known(scans, count))
        return (ScreenBounds){0, 0, scans->session->screen_width, scans->session->screen_height};
    find_range(xs, &frame.left, &frame.width);
    find_range(ys, &frame.top, &frame.height);
    return frame;
}

static Table *add_places(Result *result, const char *title, ChartKind kind, ScreenBounds frame)
{
    Table *table = result_add_table(result, title,
                                    COLUMNS(COLUMN("x", FORMAT_RATE), COLUMN("y", FORMAT_RATE),
                                            COLUMN("stay_ms", FORMAT_DURATION, .heading = "stay")));
    table->chart =
        (Chart){.kind = kind, .label = "x", .value = "y", .weight = "stay_ms", .screen = frame};
    return table;
}

void add_scan_path(Result *result, const char *title, const Scan *scan)
{
    ScreenBounds frame = frame_of(scan, 1);
    Table *table = add_places(result, title, CHART_PATH, frame);
    g_autoptr(GArray) path = path_of(scan);
    for (size_t i = 0; frame.width > 0 && i < path->len; i++) {
        Place place = g_array_index(path, Place, i);
        table_add(table,
                  VALUES(value_real(place.x), value_real(place.y), value_real(place.stay_ms)));
    }
}

/* Fixations, summed by their durations so that a bin lies where they did. */
typedef struct {
    double ms, across, down;
} Bin;

static void fill_bins(Bin *bins, const Scan *scan, ScreenBounds screen)
{
    for (size_t i = 0; i < scan->events->len; i++) {
        const GazeEvent *event = &g_array_index(scan->events, GazeEvent, i);
        double across = screen_normalise_x(screen, event->shape.x);
        double down = screen_normalise_y(screen, event->shape.y);
        if (event->kind != GAZE_FIXATION || !(across >= 0 && across < 1 && down >= 0 && down < 1))
            continue;
        Bin *bin = &bins[(int)(down * BINS) * BINS + (int)(across * BINS)];
        bin->ms += event->shape.duration_ms;
        bin->across += across * event->shape.duration_ms;
        bin->down += down * event->shape.duration_ms;
    }
}

void add_heat_map(Result *result, const char *title, const Scan *scans, size_t count)
{
    ScreenBounds frame = frame_of(scans, count);
    bool scaled = screens_are_known(scans, count);
    g_autofree Bin *bins = g_new0(Bin, (size_t)BINS * BINS);
    for (size_t i = 0; i < count; i++) {
        const Session *session = scans[i].session;
        fill_bins(bins, &scans[i],
                  scaled ? (ScreenBounds){0, 0, session->screen_width, session->screen_height}
                         : frame);
    }
    Table *table = add_places(result, title, CHART_HEAT, frame);
    for (const Bin *bin = bins; bin < bins + (size_t)BINS * BINS; bin++)
        if (bin->ms > 0)
            table_add(table, VALUES(value_real(frame.left + frame.width * bin->across / bin->ms),
                                    value_real(frame.top + frame.height * bin->down / bin->ms),
                                    value_real(bin->ms)));
}

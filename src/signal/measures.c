#include "signal/measures.h"

#include "data/visit.h"
#include "signal/trajectory.h"
#include "signal/typing.h"

enum {
    MAX_MOVEMENT_MS = 5000,
    MIN_MOVEMENTS = 3,
    WORD_LENGTH = 5,
    MAX_TRIAL_PRESSES = 2, /* one to start, and the response */
    MAX_TRIAL_MS = 60000,
};

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* Adds one session's figure to a mean over sessions, unless it is NaN. */
static void add_to_mean(MeasureSums *sums, Measure measure, double value)
{
    if (isnan(value))
        return;
    sums->means[measure - FIRST_AVERAGED_MEASURE].total += value;
    sums->means[measure - FIRST_AVERAGED_MEASURE].sessions++;
}

static void add_keys(MeasureSums *sums, const Timeline *timeline, MeasureInputs inputs)
{
    TypingCounts typing = typing_count(timeline, inputs.pause_ms);
    if (typing.presses == 0)
        return;
    sums->keys += typing.presses;
    sums->key_sessions++;
    sums->holds += typing.holds;
    sums->held_ms += typing.held_ms;
    add_to_mean(sums, MEASURE_ROLLOVER, typing.holds > 0 ? typing.rollovers / typing.presses : NAN);
    add_to_mean(sums, MEASURE_CORRECTIONS, typing.corrections / typing.presses);
    add_to_mean(sums, MEASURE_KSPC, ratio(typing.presses, inputs.characters));
    add_to_mean(sums, MEASURE_ERROR_RATE, inputs.error_rate);
    if (!(typing.span_ms > 0))
        return;
    sums->timed_keys += typing.presses;
    sums->typing_ms += typing.span_ms;
    if (inputs.characters > 0)
        add_to_mean(sums, MEASURE_WPM,
                    60000 * ratio(inputs.characters / WORD_LENGTH, typing.pressing_ms));
    add_to_mean(sums, MEASURE_IKI_MS, ratio(typing.intervals_ms, typing.intervals));
    add_to_mean(sums, MEASURE_BURSTS, typing.bursts);
    add_to_mean(sums, MEASURE_BURST_KEYS, typing.presses / typing.bursts);
    add_to_mean(sums, MEASURE_BURST_MS, typing.bursts_ms / typing.bursts);
}

static void add_pauses(MeasureSums *sums, const Timeline *timeline, double pause_ms)
{
    const Event *previous = NULL;
    for (const Event *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event->kind == EVENT_GAZE || event_is_visit(event))
            continue;
        double gap = previous ? ms_between(previous, event) : 0;
        sums->active_ms += gap > 0 ? gap : 0;
        sums->pauses += gap >= pause_ms;
        sums->paused_ms += gap >= pause_ms ? gap : 0;
        previous = event;
    }
}

/* Adds the movement from one press to the next, if the second's target has a size. */
static void add_fitts_movement(MeasureSums *sums, const Event *from, const Event *to)
{
    double ms = ms_between(from, to);
    if (!(to->target.size > 0 && ms > 0 && ms <= MAX_MOVEMENT_MS))
        return;
    bool centred = !isnan(to->target.x + to->target.y);
    double difficulty = log2(2 *
                             hypot((centred ? to->target.x : to->x) - from->x,
                                   (centred ? to->target.y : to->y) - from->y) /
                             to->target.size);
    if (!(difficulty > 0)) /* the movement began on the target */
        return;
    sums->movements++;
    sums->x += difficulty;
    sums->y += ms;
    sums->xx += difficulty * difficulty;
    sums->xy += difficulty * ms;
    sums->yy += ms * ms;
}

static void add_pointing(MeasureSums *sums, const Timeline *timeline)
{
    EventKind press = EVENT_CLICK;
    for (size_t i = 0; i < timeline->count; i++)
        press = timeline->events[i].kind == EVENT_MOUSE_DOWN ? EVENT_MOUSE_DOWN : press;
    size_t positions = 0;
    size_t clicks = 0;
    const Event *last_position = NULL;
    Event pressed = {.time_us = NO_TIME};
    for (const Event *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event_channel(event->kind) != CHANNEL_MOUSE)
            continue;
        if (!isnan(event->x + event->y)) {
            sums->path_px +=
                last_position ? hypot(event->x - last_position->x, event->y - last_position->y) : 0;
            positions++;
            last_position = event;
        }
        clicks += event->kind == press;
        if (event->kind != press || !last_position)
            continue;
        Event here = *event;
        here.x = last_position->x;
        here.y = last_position->y;
        /* A browser reports the target only in the click or release that follows. */
        for (const Event *later = event + 1;
             !(here.target.size > 0) && later < timeline->events + timeline->count &&
             later->kind != press;
             later++)
            here.target = later->kind == EVENT_CLICK || later->kind == EVENT_MOUSE_UP
                              ? later->target
                              : here.target;
        add_fitts_movement(sums, &pressed, &here);
        pressed = here;
    }
    sums->clicks += (double)clicks;
    sums->mouse_sessions += positions + clicks > 0;
    sums->path_sessions += positions > 1;
}

static void add_trajectory(MeasureSums *sums, const Timeline *timeline)
{
    TrajectoryMeasures trajectory = trajectory_measure(timeline);
    add_to_mean(sums, MEASURE_MAD_PX, trajectory.mad_px);
    add_to_mean(sums, MEASURE_AUC, trajectory.auc);
    add_to_mean(sums, MEASURE_X_FLIPS, trajectory.x_flips);
    add_to_mean(sums, MEASURE_INITIATION_MS, trajectory.initiation_ms);
    add_to_mean(sums, MEASURE_IDLE_MS, trajectory.idle_ms);
    add_to_mean(sums, MEASURE_PEAK_PX_PER_S, trajectory.peak_px_per_s);
}

void measures_add(MeasureSums *sums, const Timeline *timeline, MeasureInputs inputs)
{
    MeasureSums before = *sums;
    sums->sessions++;
    add_keys(sums, timeline, inputs);
    add_pauses(sums, timeline, inputs.pause_ms);
    add_pointing(sums, timeline);
    add_to_mean(sums, MEASURE_DURATION_MS, inputs.duration_ms);
    if (sums->path_sessions == before.path_sessions)
        return;
    add_trajectory(sums, timeline);
    sums->trial_sessions += sums->clicks - before.clicks <= MAX_TRIAL_PRESSES &&
                            sums->keys - before.keys <= MAX_TRIAL_PRESSES &&
                            !(inputs.duration_ms > MAX_TRIAL_MS);
}

static double mark_total(SessionTotal sums)
{
    return sums.sessions > 0 ? sums.total : NAN;
}

double measure_value(const MeasureSums *sums, Measure measure)
{
    if (measure >= FIRST_AVERAGED_MEASURE) {
        SessionTotal mean = sums->means[measure - FIRST_AVERAGED_MEASURE];
        return ratio(mean.total, mean.sessions);
    }
    double n = sums->movements;
    double spread = n * sums->xx - sums->x * sums->x;
    double shared = n * sums->xy - sums->x * sums->y;
    double slope = n >= MIN_MOVEMENTS && spread > 1e-6 * n * n ? shared / spread : NAN;
    const double values[FIRST_AVERAGED_MEASURE] = {
        [MEASURE_KEYS] = sums->keys > 0 ? sums->keys : NAN,
        [MEASURE_HOLD_MS] = ratio(sums->held_ms, sums->holds),
        [MEASURE_KEYS_PER_MINUTE] = 60000 * ratio(sums->timed_keys, sums->typing_ms),
        [MEASURE_PAUSES_PER_MINUTE] = 60000 * ratio(sums->pauses, sums->active_ms),
        [MEASURE_PAUSED_SHARE] = ratio(sums->paused_ms, sums->active_ms),
        [MEASURE_CLICKS] = sums->mouse_sessions > 0 ? sums->clicks : NAN,
        [MEASURE_PATH_PX] = sums->path_sessions > 0 ? sums->path_px : NAN,
        [MEASURE_FITTS_A_MS] = ratio(sums->y - slope * sums->x, n),
        [MEASURE_FITTS_B_MS] = slope,
        [MEASURE_FITTS_R2] = ratio(slope * shared, n * sums->yy - sums->y * sums->y),
        [MEASURE_RAGE_CLICKS] = mark_total(sums->rage_clicks),
        [MEASURE_DEAD_CLICKS] = mark_total(sums->dead_clicks),
        [MEASURE_BACKS] = mark_total(sums->backs),
        [MEASURE_KEYS_PER_SESSION] = ratio(sums->keys, sums->key_sessions),
        [MEASURE_CLICKS_PER_SESSION] = ratio(sums->clicks, sums->mouse_sessions),
        [MEASURE_PATH_PX_PER_SESSION] = ratio(sums->path_px, sums->path_sessions),
        [MEASURE_RAGE_CLICKS_PER_SESSION] =
            ratio(sums->rage_clicks.total, sums->rage_clicks.sessions),
        [MEASURE_DEAD_CLICKS_PER_SESSION] =
            ratio(sums->dead_clicks.total, sums->dead_clicks.sessions),
        [MEASURE_BACKS_PER_SESSION] = ratio(sums->backs.total, sums->backs.sessions),
    };
    return values[measure];
}

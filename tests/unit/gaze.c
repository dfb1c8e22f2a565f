/* Detectors and features, on made-up gaze whose events are known. */
#include "tests/support/test.h"

#include "signal/gaze_events.h"
#include "signal/gaze_features.h"
#include "signal/gaze_looks.h"
#include "util/random.h"
#include "util/string_table.h"

/* A second at 50 px a degree: rests at 200,300 and 700,300, and from 500 ms a saccade of 40 ms. */
static GArray *jump(double hz, double noise_px)
{
    GArray *events = g_array_new(false, false, sizeof(Event));
    Random random = {7};
    for (int i = 0; i < hz; i++) {
        double ms = 1000 * i / hz;
        double done = fmin(fmax((ms - 500) / 40, 0), 1);
        Event event = {.time_us = llround(1000 * ms), .kind = EVENT_GAZE};
        event.x = 450 - 250 * cos(G_PI * done) + noise_px * (random_unit(&random) - 0.5);
        event.y = 300 + noise_px * (random_unit(&random) - 0.5);
        g_array_append_val(events, event);
    }
    return events;
}

static Event *at(const GArray *events, size_t index)
{
    return &g_array_index(events, Event, index);
}

static GArray *detect(const GArray *events, GazeDetector detector)
{
    g_auto(GazeTrack) track = gaze_track_read(at(events, 0), events->len, (ScreenBounds){0}, 50);
    return gaze_detect_events(&track, detector);
}

static const char *kinds(const GArray *events, GazeDetector detector)
{
    g_autoptr(GArray) found = detect(events, detector);
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < found->len; i++)
        text_append_item(names, " ", gaze_kind_name(g_array_index(found, GazeEvent, i).kind));
    return kept(g_string_free(names, false));
}

static double feature(const GArray *events, const char *name)
{
    float features[GAZE_FEATURES];
    gaze_features(at(events, 0), events->len, 50, features);
    for (size_t i = 0; i < GAZE_FEATURES; i++)
        if (g_str_equal(gaze_feature_name(i).text, name))
            return features[i];
    return NAN;
}

TEST(every_detector_finds_a_saccade_at_every_rate)
{
    static const double rates[] = {30, 60, 120, 300, 500, 1000};
    for (size_t r = 0; r < G_N_ELEMENTS(rates); r++) {
        g_autoptr(GArray) events = jump(rates[r], 0.5);
        for (GazeDetector detector = DETECTOR_PEAKS; detector <= DETECTOR_IVT; detector++)
            assert_is(kinds(events, detector), "fixation saccade fixation");
        g_autoptr(GArray) found = detect(events, DETECTOR_PEAKS);
        GazeEvent saccade = g_array_index(found, GazeEvent, 1);
        g_assert_cmpfloat_with_epsilon(saccade.start_ms, 500, 4 + 1000 / rates[r]);
        g_assert_cmpfloat_with_epsilon(saccade.end_ms, 540, 4 + 1000 / rates[r]);
        g_assert_cmpfloat_with_epsilon(saccade.metrics.amplitude, 10, 0.1);
    }
}

TEST(the_default_s_thresholds_rise_with_the_noise)
{
    g_autoptr(GArray) events = jump(500, 30);
    assert_is(kinds(events, DETECTOR_PEAKS), "fixation saccade fixation");
}

TEST(the_post_saccadic_oscillation_is_separated)
{
    g_autoptr(GArray) events = jump(500, 0.5);
    for (size_t i = 0; i < 12; i++)
        at(events, 270 + i)->x -= 25 * sin(G_PI * (double)i / 12);
    assert_is(kinds(events, DETECTOR_PEAKS), "fixation saccade wobble fixation");
}

/* jump(), in which the gaze goes on downwards after the saccade. */
static GArray *jump_and_follow(double hz, double degrees_per_s)
{
    GArray *events = jump(hz, 2);
    for (size_t i = 0; i < events->len; i++)
        at(events, i)->y += 50 * degrees_per_s * fmax((double)i / hz - 0.54, 0);
    return events;
}

TEST(pursuit_is_told_from_drift_at_every_rate)
{
    static const double rates[] = {30, 60, 120, 250, 500, 1000};
    for (size_t r = 0; r < G_N_ELEMENTS(rates); r++) {
        g_autoptr(GArray) following = jump_and_follow(rates[r], 9);
        g_autoptr(GArray) drifting = jump_and_follow(rates[r], 1);
        assert_is(kinds(following, DETECTOR_PEAKS), "fixation saccade pursuit");
        assert_is(kinds(drifting, DETECTOR_PEAKS), "fixation saccade fixation");
    }
}

TEST(a_pursuit_s_looks_lie_along_it_and_add_up_to_its_duration)
{
    g_autoptr(GArray) samples = jump_and_follow(250, 9);
    g_auto(GazeTrack) track = gaze_track_read(at(samples, 0), samples->len, (ScreenBounds){0}, 50);
    g_autoptr(GArray) events = gaze_detect_events(&track, DETECTOR_PEAKS);
    g_autoptr(GArray) looks = gaze_looks(&track, events);
    double total_ms = 0;
    for (size_t i = 1; i < looks->len; i++) {
        Look look = g_array_index(looks, Look, i);
        g_assert_cmpint(look.continues, ==, i > 1);
        g_assert_cmpfloat_with_epsilon(look.y,
                                       300 + 0.45 * ((look.start_ms + look.end_ms) / 2 - 540), 2);
        total_ms += look.duration_ms;
    }
    g_assert_cmpfloat_with_epsilon(total_ms,
                                   g_array_index(events, GazeEvent, 2).metrics.duration_ms, 1e-6);
}

TEST(lost_samples_are_never_fixations)
{
    static const double marks[] = {0, -1, NAN, INFINITY, -32768, 1e8, 9999};
    for (size_t m = 0; m <= G_N_ELEMENTS(marks); m++) {
        g_autoptr(GArray) events = jump(500, 0.5);
        if (m == G_N_ELEMENTS(marks))
            g_array_remove_range(events, 75, 75);
        for (size_t i = 75; m < G_N_ELEMENTS(marks) && i < 150; i++)
            at(events, i)->x = at(events, i)->y = marks[m];
        for (GazeDetector detector = DETECTOR_PEAKS; detector <= DETECTOR_IVT; detector++) {
            assert_is(kinds(events, detector), "fixation blink fixation saccade fixation");
            g_autoptr(GArray) found = detect(events, detector);
            g_assert_cmpfloat(g_array_index(found, GazeEvent, 1).start_ms, ==, 150);
            g_assert_cmpfloat(g_array_index(found, GazeEvent, 1).end_ms, ==, 298);
        }
        g_assert_cmpfloat_with_epsilon(feature(events, "lost_share"), 0.15, 1e-6);
        g_assert_cmpfloat_with_epsilon(feature(events, "sample_y_min"), 300, 0.5);
    }
}

TEST(the_eyelid_s_sweep_is_part_of_the_blink)
{
    g_autoptr(GArray) events = jump(500, 0.5);
    for (size_t i = 0; i < 15; i++) {
        at(events, 85 + i)->y += 20 * (double)i;
        at(events, 164 - i)->y += 20 * (double)i;
    }
    g_array_remove_range(events, 100, 50);
    assert_is(kinds(events, DETECTOR_PEAKS), "fixation blink fixation saccade fixation");
}

TEST(repeated_and_uneven_timestamps_change_no_event)
{
    g_autoptr(GArray) twice = jump(2000, 0.5);
    g_autoptr(GArray) uneven = jump(250, 0.5);
    for (size_t i = 0; i < twice->len; i++)
        at(twice, i)->time_us -= at(twice, i)->time_us % 1000;
    for (size_t i = 1; i < uneven->len; i += 5)
        at(uneven, i)->time_us -= 3990;
    for (GazeDetector detector = DETECTOR_PEAKS; detector <= DETECTOR_IVT; detector++) {
        assert_is(kinds(twice, detector), "fixation saccade fixation");
        assert_is(kinds(uneven, detector), "fixation saccade fixation");
    }
}

TEST(the_median_takes_out_a_spike)
{
    g_autoptr(GArray) events = jump(300, 0);
    at(events, 50)->y = at(events, 51)->y = at(events, 52)->y = 900;
    g_assert_cmpfloat(feature(events, "sample_y_max"), ==, 300);
    at(events, 53)->y = 900;
    g_assert_cmpfloat(feature(events, "sample_y_max"), ==, 900);
}

TEST(features_have_the_values_that_their_names_promise)
{
    static const struct {
        const char *name;
        double value, within;
    } expected[] = {
        {"sample_x_last", 700, 1e-3},   {"sample_x_median", 200, 1e-3},
        {"trail_x_300", 700, 1e-3},     {"trail_x_500", 200, 1e-3},
        {"trail_y_50", 300, 1e-3},      {"shift_x", 10, 1e-3},
        {"straightness", 1, 1e-3},      {"fixation_x_last", 700, 5},
        {"longest_fixation_x", 200, 5}, {"fixation_rate", 2, 1e-3},
        {"fixation_age", 0, 1e-3},      {"saccade_rate", 1, 1e-3},
        {"saccade_dx_last", 10, 1e-3},  {"saccade_duration_mean", 40, 4},
        {"saccade_age", 455, 4},        {"saccade_peak_speed_max", 393, 8},
        {"landing_x", 700, 1e-3},       {"correlation", 0, 1e-3},
    };
    g_autoptr(GArray) events = jump(300, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        g_assert_cmpfloat_with_epsilon(feature(events, expected[i].name), expected[i].value,
                                       expected[i].within);
    g_autoptr(StringTable) names = string_table_new();
    for (size_t i = 0; i < GAZE_FEATURES; i++)
        g_assert_cmpuint(string_table_add(names, gaze_feature_name(i).text), ==, i);
}

TEST(features_ignore_the_clock_and_other_events_and_the_basic_ones_the_position)
{
    g_autoptr(GArray) events = jump(60, 8);
    float before[GAZE_FEATURES];
    float after[GAZE_FEATURES];
    gaze_features(at(events, 0), events->len, 50, before);
    for (size_t i = 0; i < events->len; i++)
        at(events, i)->time_us += 1700000000123456;
    g_array_insert_vals(
        events, 20, &(Event){.time_us = at(events, 20)->time_us, .x = 5, .kind = EVENT_CLICK}, 1);
    g_array_prepend_vals(events, &(Event){.time_us = 3, .kind = EVENT_ACTION}, 1);
    gaze_features(at(events, 0), events->len, 50, after);
    assert_same_bytes((void *)before, (void *)after, sizeof before);
    basic_gaze_features(at(events, 0), events->len, 50, before);
    for (size_t i = 0; i < events->len; i++)
        at(events, i)->x += 256;
    basic_gaze_features(at(events, 0), events->len, 50, after);
    g_assert_cmpfloat(before[0], >, 400);
    for (size_t i = 0; i < BASIC_GAZE_FEATURES; i++)
        g_assert_cmpfloat_with_epsilon(before[i], after[i], 1e-3);
}

static GArray *scrambled(Random *random, size_t count)
{
    GArray *events = g_array_sized_new(false, false, sizeof(Event), 1);
    Event event = {.x = 500, .y = 500, .kind = EVENT_GAZE};
    uint32_t step_us = 1U << random_below(random, 19);
    for (size_t i = 0; i < count; i++) {
        event.time_us += (int64_t)random_below(random, 4) * step_us;
        event.x += random_below(random, 8) ? random_unit(random) : 300 * random_unit(random) - 150;
        event.y = random_below(random, 25) ? 500 : NAN;
        g_array_append_val(events, event);
    }
    return events;
}

TEST(any_input_gives_finite_features_and_events_that_lie_apart)
{
    Random random = {11};
    for (size_t round = 0; round < 1500; round++) {
        g_autoptr(GArray) events = scrambled(&random, round % 150);
        float features[GAZE_FEATURES];
        gaze_features(at(events, 0), events->len, 50, features);
        for (size_t i = 0; i < GAZE_FEATURES; i++)
            g_assert_true(isfinite(features[i]));
        g_autoptr(GArray) found = detect(events, (GazeDetector)(round / 150 % 3));
        g_auto(GazeTrack) track =
            gaze_track_read(at(events, 0), events->len, (ScreenBounds){0}, 50);
        g_autoptr(GArray) looks = gaze_looks(&track, found);
        for (size_t i = 0; i < looks->len; i++)
            g_assert_cmpfloat(g_array_index(looks, Look, i).duration_ms, >, 0);
        double end_ms = -1;
        for (size_t i = 0; i < found->len; i++) {
            GazeEvent event = g_array_index(found, GazeEvent, i);
            g_assert_cmpfloat(event.start_ms, >, end_ms);
            g_assert_cmpfloat(event.end_ms, >=, event.start_ms);
            g_assert_cmpuint(event.first, <=, event.last);
            g_assert_cmpuint(event.last, <, events->len);
            end_ms = event.end_ms;
        }
    }
}

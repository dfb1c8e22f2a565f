#include "tests/support/test.h"

#include "lexicon/atoms.h"
#include "lexicon/gesture_atoms.h"

#define MOVE(ms, x, y)                                                                             \
    {                                                                                              \
        (int64_t)(ms) * 1000, x, y, EVENT_MOUSE_MOVE, .name = NULL                                 \
    }
#define NAMED(kind, ms, x, y, text)                                                                \
    {                                                                                              \
        (int64_t)(ms) * 1000, x, y, kind, .name = (text)                                           \
    }
#define SPELL(...) spell((Event[]){__VA_ARGS__}, G_N_ELEMENTS(((Event[]){__VA_ARGS__})))

/* The screen's diagonal is 1,000 pixels. */
static const char *spell(Event *events, size_t count)
{
    g_autoptr(AtomSequence) atoms =
        atoms_from_events(&(Timeline){.events = events, .count = count}, MODALITY_GESTURES,
                          (ScreenBounds){0, 0, 800, 600});
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < atoms->count; i++) {
        const char *name = atoms->names->items[atoms->symbols[i]];
        g_assert_true(gesture_atom_parse(name, &(GestureAtom){0}));
        g_assert_cmpuint(atoms->events[i], <=, atom_last_event(atoms, i));
        text_append_item(text, " ", name);
    }
    return kept(g_string_free(text, false));
}

TEST(a_stroke_ends_at_a_turn_or_a_rest)
{
    assert_is(SPELL(MOVE(0, 0, 300), MOVE(10, 150, 310), MOVE(20, 300, 300), MOVE(30, 300, 200),
                    MOVE(2500, 290, 210)),
              "Stroke_Right_Long Stroke_Up_Medium Rest_Long Stroke_DownLeft_Short");
}

TEST(jitter_is_a_rest)
{
    assert_is(SPELL(MOVE(0, 9, 9), MOVE(200, 11, 9), MOVE(400, 9, 10)), "Rest_Short");
}

TEST(a_press_is_a_click_unless_it_travels)
{
    assert_is(SPELL(NAMED(EVENT_MOUSE_DOWN, 0, 9, 9, "left"),
                    NAMED(EVENT_MOUSE_UP, 50, 10, 9, "left"), NAMED(EVENT_CLICK, 50, 10, 9, "left"),
                    NAMED(EVENT_MOUSE_DOWN, 90, 10, 9, "left"), MOVE(99, 10, 99),
                    NAMED(EVENT_MOUSE_UP, 150, 10, 99, "left")),
              "Click_Left Drag_Down_Medium");
}

TEST(a_lost_release_makes_no_drag)
{
    assert_is(SPELL(NAMED(EVENT_MOUSE_DOWN, 0, 9, 9, "right"), MOVE(99, 99, 9)),
              "Click_Right Stroke_Right_Medium");
}

TEST(steps_of_the_wheel_join)
{
    assert_is(
        SPELL(NAMED(EVENT_SCROLL, 0, NAN, NAN, "down"), NAMED(EVENT_SCROLL, 9, NAN, NAN, "down"),
              NAMED(EVENT_SCROLL, 20, NAN, NAN, "up"), NAMED(EVENT_SCROLL, 30, NAN, NAN, NULL)),
        "Scroll_Down Scroll_Up Scroll_Any");
}

TEST(the_sampling_rate_changes_nothing)
{
    for (int step_ms = 2; step_ms <= 50; step_ms *= 5) {
        g_autoptr(GArray) events = g_array_new(false, false, sizeof(Event));
        for (int ms = 0; ms <= 1500; ms += step_ms)
            g_array_append_vals(events, &(Event)MOVE(ms, MIN(ms, 500), MAX(ms - 1000, 0) / 5.0), 1);
        assert_is(spell(&g_array_index(events, Event, 0), events->len),
                  "Stroke_Right_Long Rest_Short Stroke_Down_Medium");
    }
}

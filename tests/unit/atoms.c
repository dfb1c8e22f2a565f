#include "lexicon/describe.h"
#include "signal/idt.h"
#include "tests/support/test.h"
#include "util/random.h"

#include <math.h>

static double dispersion(const PositionSample *samples, size_t first, size_t last)
{
    double low[2] = {INFINITY, INFINITY};
    double high[2] = {-INFINITY, -INFINITY};
    for (size_t i = first; i <= last; i++) {
        low[0] = fmin(low[0], samples[i].x);
        high[0] = fmax(high[0], samples[i].x);
        low[1] = fmin(low[1], samples[i].y);
        high[1] = fmax(high[1], samples[i].y);
    }
    return (high[0] - low[0]) + (high[1] - low[1]);
}

/* As Salvucci and Goldberg state it. */
static void naive_idt(const PositionSample *samples, size_t count, bool *resting)
{
    memset(resting, 0, count);
    for (size_t first = 0; first < count; first++) {
        size_t last = first;
        while (last < count && samples[last].time_us - samples[first].time_us < 100)
            last++;
        if (last == count || dispersion(samples, first, last) > 10)
            continue;
        while (last + 1 < count && dispersion(samples, first, last + 1) <= 10)
            last++;
        memset(resting + first, true, last - first + 1);
        first = last;
    }
}

TEST(idt_agrees_with_a_naive_one)
{
    enum { COUNT = 200 };
    size_t resting = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        Random random = {seed};
        PositionSample samples[COUNT] = {{0}};
        for (size_t i = 1; i < COUNT; i++) {
            uint32_t reach = random_below(&random, 10) ? 1 : 12;
            samples[i] = samples[i - 1];
            samples[i].time_us += (int64_t)random_below(&random, 4) * 15;
            samples[i].x += (double)random_below(&random, 2 * reach + 1) - reach;
            samples[i].y += (double)random_below(&random, 2 * reach + 1) - reach;
        }
        bool fast[COUNT];
        bool slow[COUNT];
        idt_mark(samples, COUNT, 100, 10, fast);
        naive_idt(samples, COUNT, slow);
        assert_same_bytes(fast, slow, COUNT);
        for (size_t i = 0; i < COUNT; i++)
            resting += slow[i];
    }
    g_assert_true(resting > 10000 && resting < 59000);
}

static const char *spell(Event *events, size_t count, Modality modality)
{
    g_autoptr(AtomSequence) spelling = atoms_from_events(&(Timeline){events, count, NULL}, modality,
                                                         (ScreenBounds){0, 0, 1000, 1000});
    const char *text = "";
    for (size_t i = 0; i < spelling->count; i++)
        text = format("%s%s%s", text, i ? " " : "", spelling->names->items[spelling->symbols[i]]);
    return text;
}

TEST(mouse_atoms_have_kind_pace_and_area)
{
    Event events[] = {
        {0, 900, 100, .kind = EVENT_MOUSE_MOVE},
        {10000, 100, 900, .kind = EVENT_MOUSE_MOVE},
        {20000, 110, 905, .kind = EVENT_SCROLL},
        {90000, NAN, NAN, .kind = EVENT_MOUSE_DOWN},
        {100000, NAN, NAN, .kind = EVENT_KEY_DOWN, "a"},
        {150000, 120, 910, .kind = EVENT_MOUSE_UP},
        {150000, 120, 910, .kind = EVENT_CLICK},
        {160000, 2000, 2000, .kind = EVENT_MOUSE_MOVE},
    };
    assert_is(spell(events, 8, MODALITY_MOUSE),
              "Move_Redirection_Area1 Move_Pinpoint_Area2 Down_Pinpoint_Area2 Up_Pinpoint_Area2 "
              "Move_Redirection_Area3");
    assert_is(spell(events, 8, MODALITY_KEYBOARD), "KeyDown_a");
    assert_has(spell(events, 8, MODALITY_BOTH), "Down_Pinpoint_Area2 KeyDown_a Up_Pinpoint_Area2");
    assert_is(spell(events + 6, 1, MODALITY_MOUSE), "Click_Redirection_Area2");
}

TEST(action_atoms_name_the_element_and_not_the_value)
{
    Event events[] = {
        {NO_TIME, NAN, NAN, EVENT_ACTION, .name = "ls"},
        {NO_TIME, NAN, NAN, EVENT_ACTION, "type", "textbox", "First name", .value = "Ann"},
        {NO_TIME, NAN, NAN, EVENT_ACTION, .name = "click", "svg"},
        {NO_TIME, NAN, NAN, EVENT_ACTION, .name = "End"},
    };
    assert_is(spell(events, 4, MODALITY_ACTIONS), "ls Type:First_name Click:<svg> Action_End");
}

/* "+a" is the key a going down and "-a" its coming up; other words are atoms as they are. */
static const char *described(const char *short_form)
{
    g_auto(GStrv) words = g_strsplit(short_form, " ", -1);
    Atom atoms[32];
    size_t count = 0;
    for (char **word = words; *word; word++)
        atoms[count++] = atom_parse(
            strchr("+-", **word) ? format("Key%s_%s", **word == '+' ? "Down" : "Up", *word + 1)
                                 : *word,
            MODALITY_BOTH);
    return kept(describe_atoms(atoms, count, NULL));
}

TEST(activities_are_described_in_plain_words)
{
    assert_is(described("+t -t +h -h +e -e +Space -Space"), "type \"the \"");
    assert_is(described("+t -t +h +e -h -e"), "type \"the\" with rollover");
    assert_is(described("+Space -e -Space"), "space with rollover from \"e\"");
    assert_is(described("-e +Space -Space"), "release \"e\", then space");
    assert_is(described("+Shift +i -i -Shift +t -t"), "type \"It\"");
    assert_is(described("+Control +Control +s -s -Control"), "shortcut Ctrl+S");
    assert_is(described("+s -s -Control"), "shortcut Ctrl+S");
    assert_is(described("+Backspace -Backspace +Backspace +Backspace -Backspace"),
              "delete 3 with auto-repeat");
    assert_is(described("+ArrowLeft -ArrowLeft +ArrowLeft -ArrowLeft End"),
              "press Left twice, then stop");
    assert_is(described("-a -b"), "release \"a\" and \"b\"");
    assert_is(described("Move_Pinpoint_Area2 Down_Pinpoint_Area2 Up_Pinpoint_Area2"),
              "aim and click, bottom left");
    assert_is(described("Down_Pinpoint_Area0 Move_Redirection_Area1 Up_Redirection_Area1"),
              "drag from top left to top right");
}

TEST(actions_become_sentences)
{
    assert_is(
        kept(describe_action(&(Event){.kind = EVENT_ACTION, "click", "button", "Add to Cart"})),
        "Click the button element with text \"Add to Cart\" on it");
    assert_is(kept(describe_action(
                  &(Event){.kind = EVENT_ACTION, "type", "searchbox", "Search", "Oslo"})),
              "Type text \"Oslo\" into searchbox with text \"Search\" on it");
    assert_is(kept(describe_action(
                  &(Event){.kind = EVENT_ACTION, "select", "combobox", "Sort", "Price"})),
              "Select \"Price\" from combobox with text \"Sort\" on it");
    assert_is(kept(describe_action(&(Event){.kind = EVENT_ACTION, "hover", "svg"})),
              "Hover over the svg element with no text on it");
}

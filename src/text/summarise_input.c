/* Rules for raw mouse and key logs. They count gestures and never quote them: even a shortcut is
 * named only if it is a well-known one, since a lost key release makes typing look like shortcuts.
 */
#include "text/summary.h"

#include "lexicon/gestures.h"
#include "util/text.h"

enum {
    PAUSE_US = 2000000,      /* ends a sub-goal that has MIN_EVENTS */
    BRIEF_PAUSE_US = 500000, /* ends a sub-goal that has MANY_EVENTS */
    MIN_EVENTS = 40,
    MANY_EVENTS = 600,
};

static const struct {
    const char *keys, *meaning;
} shortcuts[] = {
    {"Ctrl+C Meta+C", "copy"},
    {"Ctrl+X Meta+X", "cut"},
    {"Ctrl+V Meta+V", "paste"},
    {"Ctrl+Z Meta+Z", "undo"},
    {"Ctrl+Y Ctrl+Shift+Z Meta+Shift+Z", "redo"},
    {"Ctrl+A Meta+A", "select all"},
    {"Ctrl+S Meta+S", "save"},
    {"Ctrl+F Meta+F", "find"},
    {"Ctrl+B Meta+B Ctrl+I Meta+I Ctrl+U Meta+U", "format text"},
    {"Alt+Tab Meta+Tab Ctrl+Tab", "switch windows"},
};

enum { OTHER_SHORTCUT = G_N_ELEMENTS(shortcuts) };

typedef struct {
    size_t typed, digits, deleted, caret, selecting, enters, tabs, other_keys;
    size_t shortcuts[OTHER_SHORTCUT + 1];
    size_t clicks[4], moves[4]; /* by area of the screen */
    size_t drags, scrolls_up, scrolls;
    uint8_t drag_from, drag_to; /* of the last drag */
} Tally;

static void tally_press(Tally *tally, const Gesture *gesture)
{
    const char *key = gesture->text->str;
    bool shifted = strstr(key, "Shift+") != NULL;
    const char *bare = strrchr(key, '+') ? strrchr(key, '+') + 1 : key;
    size_t known = 0;
    while (known < OTHER_SHORTCUT && !word_in_list(key, shortcuts[known].keys))
        known++;
    if (word_in_list(bare, "Left Right Up Down Home End PageUp PageDown"))
        *(shifted ? &tally->selecting : &tally->caret) += gesture->count;
    else if (gesture->kind == GESTURE_SHORTCUT)
        tally->shortcuts[known] += gesture->count;
    else if (g_str_equal(bare, "Hidden"))
        tally->typed += gesture->count;
    else if (g_str_equal(bare, "Enter"))
        tally->enters += gesture->count;
    else if (g_str_equal(bare, "Tab"))
        tally->tabs += gesture->count;
    else
        tally->other_keys += gesture->count;
}

static void tally_gesture(Tally *tally, const Gesture *gesture)
{
    switch (gesture->kind) {
    case GESTURE_TYPE:
        tally->typed += gesture->count;
        for (const char *character = gesture->text->str; *character; character++)
            tally->digits += g_ascii_isdigit(*character);
        break;
    case GESTURE_DELETE:
        tally->deleted += gesture->count;
        break;
    case GESTURE_SHORTCUT:
    case GESTURE_PRESS:
        tally_press(tally, gesture);
        break;
    case GESTURE_AIM:
    case GESTURE_MOVE:
        tally->moves[gesture->to] += gesture->count;
        break;
    case GESTURE_CLICK:
    case GESTURE_BUTTON_DOWN:
        tally->clicks[gesture->to] += gesture->count;
        break;
    case GESTURE_DRAG:
        tally->drags++;
        tally->drag_from = gesture->from;
        tally->drag_to = gesture->to;
        break;
    case GESTURE_BUTTON_UP:
        break;
    default:
        tally->other_keys++;
    }
}

static SmallString times(size_t count)
{
    if (count == 1)
        return small_printf("once");
    return count == 2 ? small_printf("twice") : text_quantity(count, "time");
}

static size_t total_of(const size_t by_area[4])
{
    return by_area[0] + by_area[1] + by_area[2] + by_area[3];
}

static SmallString main_area(const size_t by_area[4])
{
    size_t total = total_of(by_area);
    for (uint8_t area = 0; area < 4; area++)
        if (2 * by_area[area] > total)
            return small_printf(" (%s%s)", by_area[area] == total ? "" : "mostly ",
                                area_name(area));
    return (SmallString){""};
}

static void add_phrase(GPtrArray *phrases, SmallString phrase)
{
    g_ptr_array_add(phrases, g_strdup(phrase.text));
}

static void describe_keys(const Tally *tally, GPtrArray *phrases)
{
    if (tally->typed > 0)
        add_phrase(phrases, small_printf("type %s%s", text_quantity(tally->typed, "character").text,
                                         tally->typed >= 4 && 2 * tally->digits > tally->typed
                                             ? " (mostly digits)"
                                             : ""));
    if (tally->deleted >= 8 && 5 * tally->deleted >= tally->typed)
        add_phrase(phrases,
                   small_printf("delete a lot (%s)", text_count((int64_t)tally->deleted).text));
    else if (tally->deleted > 0)
        add_phrase(phrases, small_printf("delete %s", text_count((int64_t)tally->deleted).text));
    /* Keys that are rare beside the typing are not mentioned. */
    size_t notable = 1 + tally->typed / 25;
    if (tally->caret >= notable)
        add_phrase(phrases, small_printf("move the caret with the arrow keys"));
    if (tally->selecting >= notable)
        add_phrase(phrases, small_printf("select text"));
    for (size_t i = 0; i < OTHER_SHORTCUT; i++)
        if (tally->shortcuts[i] > 0)
            add_phrase(phrases,
                       small_printf("%s (%.*s)", shortcuts[i].meaning,
                                    (int)strcspn(shortcuts[i].keys, " "), shortcuts[i].keys));
    if (tally->shortcuts[OTHER_SHORTCUT] >= notable)
        add_phrase(phrases, small_printf("use shortcuts"));
    if (tally->tabs >= notable)
        add_phrase(phrases, small_printf("press Tab %s", times(tally->tabs).text));
    if (tally->enters >= notable)
        add_phrase(phrases, small_printf("press Enter %s", times(tally->enters).text));
}

static char *describe_tally(const Tally *tally)
{
    g_autoptr(GPtrArray) phrases = g_ptr_array_new_with_free_func(g_free);
    describe_keys(tally, phrases);
    if (total_of(tally->clicks) > 0)
        add_phrase(phrases, small_printf("click %s%s", times(total_of(tally->clicks)).text,
                                         main_area(tally->clicks).text));
    if (tally->drags == 1 && tally->drag_from != tally->drag_to)
        add_phrase(phrases, small_printf("drag from %s to %s", area_name(tally->drag_from),
                                         area_name(tally->drag_to)));
    else if (tally->drags > 0)
        add_phrase(phrases, small_printf("drag %s", times(tally->drags).text));
    if (tally->scrolls > 0)
        add_phrase(phrases,
                   small_printf("scroll%s%s", tally->scrolls_up == tally->scrolls ? " up" : "",
                                tally->scrolls >= 100 ? " a lot" : ""));
    if (phrases->len == 0 && total_of(tally->moves) > 0)
        add_phrase(phrases, small_printf("move the mouse%s", main_area(tally->moves).text));
    if (phrases->len == 0)
        add_phrase(phrases, small_printf(tally->other_keys > 0 ? "press other keys"
                                                               : "let go of the mouse button"));
    return text_list(phrases, " and ");
}

static bool is_input(const Event *event)
{
    return event_channel(event->kind) <= CHANNEL_SCROLL;
}

/* The index of the last event of the sub-goal that starts at `first`. */
static size_t stretch_end(const Timeline *timeline, size_t first)
{
    size_t last = first;
    size_t count = 1;
    bool dragging = false;
    for (size_t i = first + 1; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (!is_input(event))
            continue;
        const Event *previous = &timeline->events[last];
        dragging =
            previous->kind == EVENT_MOUSE_DOWN || (dragging && previous->kind == EVENT_MOUSE_MOVE);
        int64_t gap =
            event->time_us == NO_TIME ? BRIEF_PAUSE_US : event->time_us - previous->time_us;
        bool may_end = !dragging && event->kind != EVENT_KEY_UP && event->kind != EVENT_MOUSE_UP;
        if (may_end &&
            ((count >= MIN_EVENTS && gap >= PAUSE_US) ||
             (count >= MANY_EVENTS && gap >= BRIEF_PAUSE_US) || count >= (size_t)3 * MANY_EVENTS))
            break;
        last = i;
        count++;
    }
    return last;
}

char *summarise_input(const Timeline *timeline, ScreenBounds screen, GArray *subgoals)
{
    g_autoptr(AtomSequence) sequence = atoms_from_events(timeline, MODALITY_BOTH, screen);
    g_autofree Atom *alphabet = g_new(Atom, sequence->names->count + 1);
    for (size_t i = 0; i < sequence->names->count; i++)
        alphabet[i] = atom_parse(sequence->names->items[i], MODALITY_BOTH);
    g_autofree Atom *atoms = g_new(Atom, sequence->count + 1);
    Tally whole = {0};
    for (size_t first = 0, next_atom = 0; first < timeline->count; first++) {
        if (!is_input(&timeline->events[first]))
            continue;
        size_t last = stretch_end(timeline, first);
        size_t count = 0;
        for (; next_atom < sequence->count && sequence->events[next_atom] <= last; next_atom++)
            atoms[count++] = alphabet[sequence->symbols[next_atom]];
        g_autoptr(GArray) gestures = gestures_read(atoms, count);
        Tally part = {0};
        for (size_t i = 0; i < gestures->len; i++) {
            tally_gesture(&part, &g_array_index(gestures, Gesture, i));
            tally_gesture(&whole, &g_array_index(gestures, Gesture, i));
        }
        for (size_t i = first; i <= last; i++) {
            part.scrolls += timeline->events[i].kind == EVENT_SCROLL;
            part.scrolls_up += timeline->events[i].kind == EVENT_SCROLL &&
                               g_strcmp0(timeline->events[i].name, "up") == 0;
        }
        whole.scrolls += part.scrolls;
        whole.scrolls_up += part.scrolls_up;
        if (subgoals)
            subgoals_add(subgoals, first, last, describe_tally(&part));
        first = last;
    }
    return describe_tally(&whole);
}

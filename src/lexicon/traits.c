#include "lexicon/traits.h"

#include "base/packing.h"
#include "base/text.h"

#include <math.h>

enum {
    FAMILY_SHIFT = 60,
    STROKE_BITS = 20,
    LONGEST_RUN = 3,
    STRIPS = 8,
    GLANCE_US = 100000,
    MOST_LEVELS = 24
};

/* The traits of events. Each has a level: a strip, a direction, or a size on a scale that doubles.
 */
typedef enum {
    PAUSE,
    DURATION,
    NO_BUTTON,
    SCROLL,
    PRESS,
    HOLD,
    DRAG,
    STEP,
    HEADING,
    WIDTH,
    HEIGHT,
    LEFT_STRIP,
    TOP_STRIP
} Sign;

static const struct {
    Family family;
    double unit; /* of a size: milliseconds, or a share of the screen */
    const char *words;
    const char *name; /* in saved models, so it never changes */
} signs[] = {
    [PAUSE] = {FAMILY_PAUSES, 100, "a pause of", "pause"},
    [DURATION] = {FAMILY_PAUSES, 50, "the window takes", "duration"},
    [NO_BUTTON] = {FAMILY_BUTTONS, 0, "no click or scroll", "no_button"},
    [SCROLL] = {FAMILY_BUTTONS, 0, "scroll", "scroll"},
    [PRESS] = {FAMILY_BUTTONS, 0, "button", "press"},
    [HOLD] = {FAMILY_BUTTONS, 100, "a button held for", "hold"},
    [DRAG] = {FAMILY_BUTTONS, 0.01, "a press that travels", "drag"},
    [STEP] = {FAMILY_MOTION, 0.002, "in 100 ms the mouse covers", "step"},
    [HEADING] = {FAMILY_MOTION, 0, "the mouse heads", "heading"},
    [WIDTH] = {FAMILY_MOTION, 0.02, "across, the mouse spans", "width"},
    [HEIGHT] = {FAMILY_MOTION, 0.02, "up and down, the mouse spans", "height"},
    [LEFT_STRIP] = {FAMILY_PLACES, 0, "from the left", "left_strip"},
    [TOP_STRIP] = {FAMILY_PLACES, 0, "from the top", "top_strip"},
};

const char *family_name(Family family)
{
    static const char *const names[FAMILIES] = {"activities", "parts",  "strokes", "pauses",
                                                "buttons",    "motion", "places"};
    return names[family];
}

Family family_named(const char *name)
{
    Family family = 0;
    while (family < FAMILIES && !g_str_equal(name, family_name(family)))
        family++;
    return family;
}

Family trait_family(Trait trait)
{
    return (Family)(trait >> FAMILY_SHIFT);
}

void traits_of_strokes(const Symbol *atoms, size_t count, const EventKind *kinds, GArray *traits)
{
    uint64_t run = 0; /* the latest strokes, each plus one, the newest lowest */
    for (size_t i = 0, length = 0; i < count; i++) {
        EventKind kind = kinds[atoms[i]];
        if (kind == EVENT_KEY_UP ||
            (kind == EVENT_MOUSE_MOVE && i > 0 && atoms[i] == atoms[i - 1]) ||
            atoms[i] + 1 >= 1U << STROKE_BITS)
            continue;
        run = run << STROKE_BITS | (atoms[i] + 1);
        length = MIN(length + 1, LONGEST_RUN);
        for (size_t n = 1; n <= length; n++)
            g_array_append_vals(traits,
                                &(Trait){(Trait)FAMILY_STROKES << FAMILY_SHIFT |
                                         (run & (((Trait)1 << (n * STROKE_BITS)) - 1))},
                                1);
    }
}

size_t trait_strokes(Trait trait, Symbol symbols[3])
{
    size_t count = 0;
    for (size_t n = LONGEST_RUN; n-- > 0;) {
        Symbol stroke = (trait >> (n * STROKE_BITS)) & ((1U << STROKE_BITS) - 1);
        if (stroke > 0)
            symbols[count++] = stroke - 1;
    }
    return count;
}

typedef struct {
    GArray *traits;
    Families families;
    Frame screen;
} Notes;

static Trait trait_of_sign(Sign sign, unsigned level)
{
    return (Trait)signs[sign].family << FAMILY_SHIFT | sign << 8 | level;
}

static Sign sign_of(Trait trait)
{
    return MIN((trait >> 8) & 0xff, TOP_STRIP);
}

static void note(const Notes *notes, Sign sign, unsigned level)
{
    if (notes->families & FAMILY(signs[sign].family))
        g_array_append_vals(notes->traits, &(Trait){trait_of_sign(sign, level)}, 1);
}

/* The window's duration has two levels to each doubling. */
static double levels_in_a_doubling(Sign sign)
{
    return sign == DURATION ? 2 : 1;
}

static void note_size(const Notes *notes, Sign sign, double size)
{
    if (size >= 0)
        note(notes, sign,
             (unsigned)fmin(levels_in_a_doubling(sign) * log2(1 + size / signs[sign].unit),
                            sign == DRAG ? 3 : MOST_LEVELS));
}

static double across(const Notes *notes, const Event *from, const Event *to)
{
    return frame_across(notes->screen, to->x) - frame_across(notes->screen, from->x);
}

static double down(const Notes *notes, const Event *from, const Event *to)
{
    return frame_down(notes->screen, to->y) - frame_down(notes->screen, from->y);
}

static double distance(const Notes *notes, const Event *from, const Event *to)
{
    return hypot(across(notes, from, to), down(notes, from, to));
}

/* 0 and STRIPS + 1 are off the screen. */
static unsigned strip(double share)
{
    return share < 0 ? 0 : share > 1 ? STRIPS + 1 : 1 + (unsigned)fmin(share * STRIPS, STRIPS - 1);
}

/* Motion is read at most ten times a second, since devices differ in how often they report it. */
static void note_movement(const Notes *notes, const Event *first, const Event *last)
{
    Frame screen = notes->screen;
    double low[2] = {INFINITY, INFINITY};
    double high[2] = {-INFINITY, -INFINITY};
    const Event *glanced = NULL;
    for (const Event *event = first; event <= last; event++) {
        if (event_channel(event->kind) != CHANNEL_MOUSE || isnan(event->x + event->y))
            continue;
        double place[2] = {frame_across(screen, event->x), frame_down(screen, event->y)};
        for (size_t axis = 0; axis < 2; axis++) {
            note(notes, axis ? TOP_STRIP : LEFT_STRIP, strip(place[axis]));
            low[axis] = fmin(low[axis], place[axis]);
            high[axis] = fmax(high[axis], place[axis]);
        }
        if (glanced && ms_between(glanced, event) * 1000 < GLANCE_US)
            continue;
        if (glanced)
            note_size(notes, STEP, distance(notes, glanced, event));
        if (glanced && distance(notes, glanced, event) > 0)
            note(notes, HEADING,
                 (unsigned)lround(
                     8 +
                     4 / G_PI * atan2(down(notes, glanced, event), across(notes, glanced, event))) %
                     8);
        glanced = event;
    }
    note_size(notes, WIDTH, high[0] - low[0]);
    note_size(notes, HEIGHT, high[1] - low[1]);
}

static void note_buttons(const Notes *notes, const Event *first, const Event *last)
{
    size_t before = notes->traits->len;
    const Event *pressed = NULL;
    bool presses = false;
    for (const Event *event = first; event <= last; event++) {
        presses |= event->kind == EVENT_MOUSE_DOWN;
        if (event->kind == EVENT_SCROLL) {
            note(notes, SCROLL, 0);
        } else if (event->kind == EVENT_MOUSE_DOWN || (event->kind == EVENT_CLICK && !presses)) {
            note(notes, PRESS,
                 !event->name || text_among(event->name, "left 0") ? 0
                 : text_among(event->name, "right 2")              ? 1
                                                                   : 2);
            pressed = event;
        } else if (event->kind == EVENT_MOUSE_UP && pressed) {
            note_size(notes, HOLD, ms_between(pressed, event));
            note_size(notes, DRAG, distance(notes, pressed, event));
            pressed = NULL;
        }
    }
    if (notes->traits->len == before)
        note(notes, NO_BUTTON, 0);
}

void traits_of_events(const Timeline *timeline, const Spelling *spelling, size_t first,
                      size_t count, Frame screen, Families families, GArray *traits)
{
    Notes notes = {traits, families, screen};
    const size_t *indices = spelling->events + first;
    const Event *events = timeline->events;
    for (size_t i = 1; i < count; i++) {
        double gap = ms_between(&events[indices[i - 1]], &events[indices[i]]);
        if (gap >= signs[PAUSE].unit)
            note_size(&notes, PAUSE, gap);
    }
    note_size(&notes, DURATION, ms_between(&events[indices[0]], &events[indices[count - 1]]));
    if (families & FAMILIES_OF_THE_MOUSE) {
        note_movement(&notes, &events[indices[0]], &events[indices[count - 1]]);
        note_buttons(&notes, &events[indices[0]], &events[indices[count - 1]]);
    }
}

/* The least size that has this level. */
static Short size_at(Sign sign, unsigned level)
{
    double size = signs[sign].unit * (exp2(level / levels_in_a_doubling(sign)) - 1);
    return signs[sign].unit > 1 ? text_duration(size) : text_short("%.3g%%", 100 * size);
}

char *trait_describe(Trait trait)
{
    static const char *const buttons[] = {"left", "right", "another"};
    static const char *const headings[] = {"right", "down and right", "down", "down and left",
                                           "left",  "up and left",    "up",   "up and right"};
    Sign sign = sign_of(trait);
    unsigned level = trait & 0xff;
    const char *words = signs[sign].words;
    if (sign == PRESS)
        return g_strdup_printf("%s %s", buttons[MIN(level, 2)], words);
    if (sign == HEADING)
        return g_strdup_printf("%s %s", words, headings[level % 8]);
    if (sign >= LEFT_STRIP)
        return level == 0 || level > STRIPS
                   ? g_strdup("the mouse is off the screen")
                   : g_strdup_printf("the mouse is in strip %u of %d %s", level, STRIPS, words);
    if (signs[sign].unit == 0)
        return g_strdup(words);
    const char *of = signs[sign].unit > 1 ? "" : " of the screen";
    if (level == (sign == DRAG ? 3 : MOST_LEVELS))
        return g_strdup_printf("%s over %s%s", words, size_at(sign, level).text, of);
    return g_strdup_printf("%s %s to %s%s", words, size_at(sign, level).text,
                           size_at(sign, level + 1).text, of);
}

GVariant *trait_pack(Trait trait)
{
    if (trait_family(trait) != FAMILY_STROKES)
        return g_variant_new("(s@au)", signs[sign_of(trait)].name,
                             pack_32_bit(&(uint32_t){trait & 0xff}, 1));
    Symbol atoms[LONGEST_RUN];
    size_t count = trait_strokes(trait, atoms);
    return g_variant_new("(s@au)", family_name(FAMILY_STROKES), pack_32_bit(atoms, count));
}

bool trait_unpack(GVariant *packed, size_t atom_count, Trait *trait)
{
    const char *name = NULL;
    g_autoptr(GVariant) array = NULL;
    g_variant_get(packed, "(&s@au)", &name, &array);
    size_t count = 0;
    const uint32_t *numbers = g_variant_get_fixed_array(array, &count, sizeof(uint32_t));
    for (Sign sign = 0; count == 1 && sign < G_N_ELEMENTS(signs); sign++) {
        if (g_str_equal(name, signs[sign].name)) {
            *trait = trait_of_sign(sign, numbers[0]);
            return numbers[0] <= MOST_LEVELS;
        }
    }
    uint64_t run = 0;
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] >= MIN(atom_count, (1U << STROKE_BITS) - 1))
            return false;
        run = run << STROKE_BITS | (numbers[i] + 1);
    }
    *trait = (Trait)FAMILY_STROKES << FAMILY_SHIFT | run;
    return family_named(name) == FAMILY_STROKES && count > 0 && count <= LONGEST_RUN;
}

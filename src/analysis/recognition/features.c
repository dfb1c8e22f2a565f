#include "analysis/recognition/features.h"

#include "lexicon/gesture_atoms.h"
#include "util/serialize.h"
#include "util/text.h"

#include <math.h>

enum {
    GROUP_SHIFT = 60,
    STROKE_BITS = 20,
    STRIPS = 8, /* into which each axis of the screen is divided */
    MOTION_INTERVAL_US = 100000,
    MAX_LEVELS = 24,
    MAX_DRAG_LEVEL = 3,
};

/* The kinds of feature that come from events. Each has a level: a strip of the screen, a direction,
 * a button, a GestureSize, or a size on a logarithmic scale. */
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
    STROKE_SIZE,
    DRAG_SIZE,
    REST_SIZE,
    CLICK,
    SCROLL_RUN,
    LEFT_STRIP,
    TOP_STRIP
} FeatureKind;

static const struct {
    FeatureGroup group;
    double unit; /* of a size: milliseconds, or a share of the screen */
    const char *words;
    const char *name; /* in saved models, so it never changes */
} feature_kinds[] = {
    [PAUSE] = {FEATURES_PAUSES, 100, "a pause of", "pause"},
    [DURATION] = {FEATURES_PAUSES, 50, "the window takes", "duration"},
    [NO_BUTTON] = {FEATURES_BUTTONS, 0, "no click or scroll", "no_button"},
    [SCROLL] = {FEATURES_BUTTONS, 0, "scroll", "scroll"},
    [PRESS] = {FEATURES_BUTTONS, 0, "button", "press"},
    [HOLD] = {FEATURES_BUTTONS, 100, "a button held for", "hold"},
    [DRAG] = {FEATURES_BUTTONS, 0.01, "a press that travels", "drag"},
    [STEP] = {FEATURES_MOTION, 0.002, "in 100 ms the mouse covers", "step"},
    [HEADING] = {FEATURES_MOTION, 0, "the mouse heads", "heading"},
    [WIDTH] = {FEATURES_MOTION, 0.02, "across, the mouse spans", "width"},
    [HEIGHT] = {FEATURES_MOTION, 0.02, "up and down, the mouse spans", "height"},
    [STROKE_SIZE] = {FEATURES_GESTURES, 0, "stroke", "stroke_size"},
    [DRAG_SIZE] = {FEATURES_GESTURES, 0, "drag", "drag_size"},
    [REST_SIZE] = {FEATURES_GESTURES, 0, "rest", "rest_size"},
    [CLICK] = {FEATURES_GESTURES, 0, "click", "click"},
    [SCROLL_RUN] = {FEATURES_GESTURES, 0, "a run of scrolling", "scroll_run"},
    [LEFT_STRIP] = {FEATURES_PLACES, 0, "from the left", "left_strip"},
    [TOP_STRIP] = {FEATURES_PLACES, 0, "from the top", "top_strip"},
};

const char *feature_group_name(FeatureGroup group)
{
    static const char *const names[FEATURE_GROUP_COUNT] = {
        "activities", "parts", "strokes", "pauses", "buttons", "motion", "places", "gestures"};
    return names[group];
}

FeatureGroup feature_group_named(const char *name)
{
    FeatureGroup group = 0;
    while (group < FEATURE_GROUP_COUNT && !g_str_equal(name, feature_group_name(group)))
        group++;
    return group;
}

FeatureGroup feature_group(WindowFeature feature)
{
    return (FeatureGroup)(feature >> GROUP_SHIFT);
}

bool starts_stroke(const Symbol *atoms, size_t index, const EventKind *kinds)
{
    EventKind kind = kinds[atoms[index]];
    return kind != EVENT_KEY_UP &&
           !(kind == EVENT_MOUSE_MOVE && index > 0 && atoms[index] == atoms[index - 1]);
}

void extract_stroke_features(const Symbol *atoms, size_t count, const EventKind *kinds,
                             GArray *features)
{
    uint64_t ngram = 0; /* the latest strokes, each plus one, the newest lowest */
    for (size_t i = 0, length = 0; i < count; i++) {
        if (!starts_stroke(atoms, i, kinds) || atoms[i] + 1 >= 1U << STROKE_BITS)
            continue;
        ngram = ngram << STROKE_BITS | (atoms[i] + 1);
        length = MIN(length + 1, MAX_NGRAM);
        for (size_t n = 1; n <= length; n++)
            g_array_append_vals(
                features,
                &(WindowFeature){(WindowFeature)FEATURES_STROKES << GROUP_SHIFT |
                                 (ngram & (((WindowFeature)1 << (n * STROKE_BITS)) - 1))},
                1);
    }
}

size_t feature_strokes(WindowFeature feature, Symbol symbols[MAX_NGRAM])
{
    size_t count = 0;
    for (size_t n = MAX_NGRAM; n-- > 0;) {
        Symbol stroke = (feature >> (n * STROKE_BITS)) & ((1U << STROKE_BITS) - 1);
        if (stroke > 0)
            symbols[count++] = stroke - 1;
    }
    return count;
}

typedef struct {
    GArray *features;
    FeatureGroups groups;
    ScreenBounds screen;
} Extractor;

static WindowFeature make_feature(FeatureKind kind, unsigned level)
{
    return (WindowFeature)feature_kinds[kind].group << GROUP_SHIFT | kind << 8 | level;
}

static FeatureKind feature_kind(WindowFeature feature)
{
    return MIN((feature >> 8) & 0xff, TOP_STRIP);
}

static void emit(const Extractor *extractor, FeatureKind kind, unsigned level)
{
    if (extractor->groups & FEATURE_BIT(feature_kinds[kind].group))
        g_array_append_vals(extractor->features, &(WindowFeature){make_feature(kind, level)}, 1);
}

/* The window's duration has two levels to each doubling. */
static double levels_per_doubling(FeatureKind kind)
{
    return kind == DURATION ? 2 : 1;
}

static unsigned max_level(FeatureKind kind)
{
    return kind == DRAG ? MAX_DRAG_LEVEL : MAX_LEVELS;
}

/* Does nothing for NaN. */
static void emit_size(const Extractor *extractor, FeatureKind kind, double size)
{
    if (size >= 0)
        emit(extractor, kind,
             (unsigned)fmin(levels_per_doubling(kind) * log2(1 + size / feature_kinds[kind].unit),
                            max_level(kind)));
}

static double delta_x(const Extractor *extractor, const Event *from, const Event *to)
{
    return screen_normalise_x(extractor->screen, to->x) -
           screen_normalise_x(extractor->screen, from->x);
}

static double delta_y(const Extractor *extractor, const Event *from, const Event *to)
{
    return screen_normalise_y(extractor->screen, to->y) -
           screen_normalise_y(extractor->screen, from->y);
}

static double distance(const Extractor *extractor, const Event *from, const Event *to)
{
    return hypot(delta_x(extractor, from, to), delta_y(extractor, from, to));
}

/* The strip of a position from 0 to 1. Strips 0 and STRIPS + 1 are off the screen. */
static unsigned strip(double position)
{
    if (position < 0)
        return 0;
    if (position > 1)
        return STRIPS + 1;
    return 1 + (unsigned)fmin(position * STRIPS, STRIPS - 1);
}

static unsigned heading(const Extractor *extractor, const Event *from, const Event *to)
{
    return direction_of(delta_x(extractor, from, to), delta_y(extractor, from, to));
}

/* Motion is read at most ten times a second, since devices differ in how often they report it. */
static void emit_movement(const Extractor *extractor, const Event *first, const Event *last)
{
    ScreenBounds screen = extractor->screen;
    double low[2] = {INFINITY, INFINITY};
    double high[2] = {-INFINITY, -INFINITY};
    const Event *sampled = NULL;
    for (const Event *event = first; event <= last; event++) {
        if (event_channel(event->kind) != CHANNEL_MOUSE || isnan(event->x + event->y))
            continue;
        double position[2] = {screen_normalise_x(screen, event->x),
                              screen_normalise_y(screen, event->y)};
        for (size_t axis = 0; axis < 2; axis++) {
            emit(extractor, axis ? TOP_STRIP : LEFT_STRIP, strip(position[axis]));
            low[axis] = fmin(low[axis], position[axis]);
            high[axis] = fmax(high[axis], position[axis]);
        }
        if (sampled && ms_between(sampled, event) * 1000 < MOTION_INTERVAL_US)
            continue;
        if (sampled)
            emit_size(extractor, STEP, distance(extractor, sampled, event));
        if (sampled && distance(extractor, sampled, event) > 0)
            emit(extractor, HEADING, heading(extractor, sampled, event));
        sampled = event;
    }
    emit_size(extractor, WIDTH, high[0] - low[0]);
    emit_size(extractor, HEIGHT, high[1] - low[1]);
}

static void emit_buttons(const Extractor *extractor, const Event *first, const Event *last)
{
    size_t before = extractor->features->len;
    const Event *pressed = NULL;
    bool has_mouse_down = false;
    for (const Event *event = first; event <= last; event++) {
        has_mouse_down |= event->kind == EVENT_MOUSE_DOWN;
        if (event->kind == EVENT_SCROLL) {
            emit(extractor, SCROLL, 0);
        } else if (event->kind == EVENT_MOUSE_DOWN ||
                   (event->kind == EVENT_CLICK && !has_mouse_down)) {
            emit(extractor, PRESS, mouse_button_named(event->name));
            pressed = event;
        } else if (event->kind == EVENT_MOUSE_UP && pressed) {
            emit_size(extractor, HOLD, ms_between(pressed, event));
            emit_size(extractor, DRAG, distance(extractor, pressed, event));
            pressed = NULL;
        }
    }
    if (extractor->features->len == before)
        emit(extractor, NO_BUTTON, 0);
}

/* A stroke's direction is left out, since it made recognition no better. */
static void emit_gestures(const Extractor *extractor, const Event *first, const Event *last)
{
    static const FeatureKind kinds[MOUSE_GESTURE_KINDS] = {[MOUSE_STROKE] = STROKE_SIZE,
                                                           [MOUSE_DRAG] = DRAG_SIZE,
                                                           [MOUSE_REST] = REST_SIZE,
                                                           [MOUSE_CLICK] = CLICK,
                                                           [MOUSE_SCROLL] = SCROLL_RUN};
    g_autoptr(GArray) gestures =
        mouse_gestures(first, (size_t)(last - first) + 1, extractor->screen);
    for (size_t i = 0; i < gestures->len; i++) {
        GestureAtom atom = gesture_atom_of(&g_array_index(gestures, MouseGesture, i));
        emit(extractor, kinds[atom.kind], atom.kind <= MOUSE_REST ? atom.size : atom.variant);
    }
}

void extract_event_features(const Timeline *timeline, const AtomSequence *atoms, size_t first,
                            size_t count, ScreenBounds screen, FeatureGroups groups,
                            GArray *features)
{
    Extractor extractor = {features, groups, screen};
    const Event *events = timeline->events;
    for (size_t i = first + 1; i < first + count; i++) {
        double gap = ms_between(&events[atom_last_event(atoms, i - 1)], &events[atoms->events[i]]);
        if (gap >= feature_kinds[PAUSE].unit)
            emit_size(&extractor, PAUSE, gap);
    }
    const Event *start = &events[atoms->events[first]];
    const Event *end = &events[atom_last_event(atoms, first + count - 1)];
    emit_size(&extractor, DURATION, ms_between(start, end));
    if (groups & MOUSE_FEATURE_GROUPS) {
        emit_movement(&extractor, start, end);
        emit_buttons(&extractor, start, end);
    }
    if (groups & FEATURE_BIT(FEATURES_GESTURES))
        emit_gestures(&extractor, start, end);
}

/* The smallest size that has this level, in words. */
static SmallString size_at(FeatureKind kind, unsigned level)
{
    double size = feature_kinds[kind].unit * (exp2(level / levels_per_doubling(kind)) - 1);
    return feature_kinds[kind].unit > 1 ? text_duration(size) : small_printf("%.3g%%", 100 * size);
}

char *feature_describe(WindowFeature feature)
{
    static const char *const buttons[] = {"left", "right", "another"};
    FeatureKind kind = feature_kind(feature);
    unsigned level = feature & 0xff;
    const char *words = feature_kinds[kind].words;
    if (kind == PRESS)
        return g_strdup_printf("%s %s", buttons[MIN(level, 2)], words);
    if (kind >= STROKE_SIZE && kind <= REST_SIZE)
        return g_strdup_printf("a %s %s", gesture_size_name(MIN(level, SIZE_LONG)), words);
    if (kind == CLICK)
        return g_strdup_printf("a %s with %s%s button", words, level < BUTTON_OTHER ? "the " : "",
                               buttons[MIN(level, BUTTON_OTHER)]);
    if (kind == SCROLL_RUN && level < DIRECTIONS)
        return g_strdup_printf("%s %s", words, direction_name(level));
    if (kind == HEADING)
        return g_strdup_printf("%s %s", words, direction_name(level));
    if (kind >= LEFT_STRIP)
        return level == 0 || level > STRIPS
                   ? g_strdup("the mouse is off the screen")
                   : g_strdup_printf("the mouse is in strip %u of %d %s", level, STRIPS, words);
    if (feature_kinds[kind].unit == 0)
        return g_strdup(words);
    const char *of = feature_kinds[kind].unit > 1 ? "" : " of the screen";
    if (level == (max_level(kind)))
        return g_strdup_printf("%s over %s%s", words, size_at(kind, level).text, of);
    return g_strdup_printf("%s %s to %s%s", words, size_at(kind, level).text,
                           size_at(kind, level + 1).text, of);
}

GVariant *feature_pack(WindowFeature feature)
{
    if (feature_group(feature) != FEATURES_STROKES)
        return g_variant_new("(s@au)", feature_kinds[feature_kind(feature)].name,
                             pack_32_bit(&(uint32_t){feature & 0xff}, 1));
    Symbol atoms[MAX_NGRAM];
    size_t count = feature_strokes(feature, atoms);
    return g_variant_new("(s@au)", feature_group_name(FEATURES_STROKES), pack_32_bit(atoms, count));
}

bool feature_unpack(GVariant *packed, size_t atom_count, WindowFeature *feature)
{
    const char *name = NULL;
    g_autoptr(GVariant) array = NULL;
    g_variant_get(packed, "(&s@au)", &name, &array);
    size_t count = 0;
    const uint32_t *numbers = g_variant_get_fixed_array(array, &count, sizeof(uint32_t));
    for (FeatureKind kind = 0; count == 1 && kind < G_N_ELEMENTS(feature_kinds); kind++) {
        if (g_str_equal(name, feature_kinds[kind].name)) {
            *feature = make_feature(kind, numbers[0]);
            return numbers[0] <= MAX_LEVELS;
        }
    }
    uint64_t ngram = 0;
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] >= MIN(atom_count, (1U << STROKE_BITS) - 1))
            return false;
        ngram = ngram << STROKE_BITS | (numbers[i] + 1);
    }
    *feature = (WindowFeature)FEATURES_STROKES << GROUP_SHIFT | ngram;
    return feature_group_named(name) == FEATURES_STROKES && count > 0 && count <= MAX_NGRAM;
}

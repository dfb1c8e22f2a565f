#include "lexicon/gestures.h"

#include "lexicon/chords.h"

enum {
    MOVES_WITHIN_A_CLICK = 4, /* more between press and release make a drag */
    CHORD_ATOMS = 6,          /* a modifier released this soon was held from the start */
};

typedef struct {
    const Atom *atoms;
    size_t count, at;
    unsigned held; /* a mask of MODIFIER_ bits */
    GArray *gestures;
} GestureParser;

static unsigned modifier_of(const Atom *atom)
{
    return atom->kind <= EVENT_KEY_UP ? modifier_named(atom->name) : 0;
}

static Gesture *last_gesture(const GestureParser *parser)
{
    return parser->gestures->len
               ? &g_array_index(parser->gestures, Gesture, parser->gestures->len - 1)
               : NULL;
}

static Gesture *add(GestureParser *parser, GestureKind kind, const char *text)
{
    Gesture gesture = {.kind = kind, .count = 1, .text = g_string_new(text)};
    g_array_append_val(parser->gestures, gesture);
    return last_gesture(parser);
}

/* Counts one more of the last gesture if it is the same, and otherwise adds a gesture. */
static void repeat(GestureParser *parser, GestureKind kind, const char *text)
{
    Gesture *last = last_gesture(parser);
    if (last && last->kind == kind && g_str_equal(last->text->str, text))
        last->count++;
    else
        add(parser, kind, text);
}

static void drop_last_if(GestureParser *parser, GestureKind kind)
{
    if (last_gesture(parser) && last_gesture(parser)->kind == kind)
        g_array_set_size(parser->gestures, parser->gestures->len - 1);
}

static void type_character(GestureParser *parser, const char *key)
{
    Gesture *last = last_gesture(parser);
    if (last && last->kind == GESTURE_TYPE)
        last->count++;
    else
        last = add(parser, GESTURE_TYPE, NULL);
    gunichar character = g_str_equal(key, "Space") ? ' ' : g_utf8_get_char(key);
    g_string_append_unichar(last->text, parser->held & MODIFIER_SHIFT ? g_unichar_toupper(character)
                                                                      : character);
}

static void press_key(GestureParser *parser, const char *key)
{
    while (last_gesture(parser) && last_gesture(parser)->kind == GESTURE_HOLD)
        drop_last_if(parser, GESTURE_HOLD);
    unsigned held = parser->held;
    bool printable = key_is_printable(key);
    bool chord = chord_is_shortcut(held, key);
    if (!chord && printable) {
        type_character(parser, key);
    } else if (!chord && (g_str_equal(key, "Backspace") || g_str_equal(key, "Delete"))) {
        repeat(parser, GESTURE_DELETE, "");
    } else {
        g_autofree char *text = chord_name(held, key);
        repeat(parser, chord ? GESTURE_SHORTCUT : GESTURE_PRESS, text);
    }
}

static void read_key(GestureParser *parser)
{
    const Atom *atom = &parser->atoms[parser->at++];
    unsigned modifier = modifier_of(atom);
    if (atom->kind == EVENT_KEY_UP) {
        parser->held &= ~modifier;
        Gesture *last = last_gesture(parser);
        if (modifier && last && last->kind == GESTURE_HOLD && last->count == 1)
            last->kind = GESTURE_PRESS;
    } else if (modifier) {
        parser->held |= modifier;
        repeat(parser, GESTURE_HOLD, modifier == MODIFIER_CONTROL ? "Ctrl" : atom->name);
    } else {
        press_key(parser, atom->name);
    }
}

/* Skips a run of moves. Returns whether any is a Redirection or leaves the quadrant `from`. */
static bool pass_moves(GestureParser *parser, uint8_t from)
{
    bool travels = false;
    for (; parser->at < parser->count && parser->atoms[parser->at].kind == EVENT_MOUSE_MOVE;
         parser->at++)
        travels |= !parser->atoms[parser->at].pinpoint || parser->atoms[parser->at].area != from;
    return travels;
}

static void add_pointing(GestureParser *parser, GestureKind kind, size_t first)
{
    Gesture *last = last_gesture(parser);
    uint8_t from = parser->atoms[first].area;
    uint8_t to = parser->atoms[parser->at - 1].area;
    bool moves = kind == GESTURE_AIM || kind == GESTURE_MOVE;
    if (kind == GESTURE_CLICK && last && last->kind == GESTURE_CLICK && last->to == to) {
        last->count++;
        return;
    }
    bool aimed = (kind == GESTURE_CLICK || kind == GESTURE_DRAG || kind == GESTURE_BUTTON_DOWN) &&
                 last && last->kind == GESTURE_AIM && last->to == from;
    if (aimed)
        drop_last_if(parser, GESTURE_AIM);
    Gesture *gesture = add(parser, kind, NULL);
    *gesture = (Gesture){kind, moves ? parser->at - first : 1, gesture->text, from, to, aimed};
}

static void read_mouse(GestureParser *parser)
{
    size_t first = parser->at;
    const Atom *atom = &parser->atoms[first];
    if (atom->kind == EVENT_MOUSE_MOVE) {
        add_pointing(parser, pass_moves(parser, atom->area) ? GESTURE_MOVE : GESTURE_AIM, first);
        return;
    }
    parser->at++;
    if (atom->kind != EVENT_MOUSE_DOWN) {
        add_pointing(parser, atom->kind == EVENT_CLICK ? GESTURE_CLICK : GESTURE_BUTTON_UP, first);
        return;
    }
    pass_moves(parser, atom->area);
    bool dragged = parser->at - first - 1 > MOVES_WITHIN_A_CLICK;
    bool released = parser->at < parser->count && parser->atoms[parser->at].kind == EVENT_MOUSE_UP;
    parser->at += released;
    const Atom *end = &parser->atoms[parser->at - 1];
    dragged |= end->area != atom->area && !end->pinpoint;
    GestureKind kind = released ? GESTURE_CLICK : GESTURE_BUTTON_DOWN;
    add_pointing(parser, dragged ? GESTURE_DRAG : kind, first);
}

/* The modifiers that come up near the start of the run without having gone down in it. */
static unsigned held_at_start(const Atom *atoms, size_t count)
{
    unsigned pressed = 0;
    unsigned held = 0;
    for (size_t i = 0; i < MIN(count, CHORD_ATOMS); i++) {
        if (atoms[i].kind == EVENT_KEY_DOWN)
            pressed |= modifier_of(&atoms[i]);
        else
            held |= modifier_of(&atoms[i]) & ~pressed;
    }
    return held;
}

static void gesture_clear(void *data)
{
    g_string_free(((Gesture *)data)->text, true);
}

GArray *gestures_read(const Atom *atoms, size_t count)
{
    GestureParser parser = {atoms, count, 0, held_at_start(atoms, count),
                            g_array_new(false, false, sizeof(Gesture))};
    g_array_set_clear_func(parser.gestures, gesture_clear);
    while (parser.at < count) {
        EventKind kind = atoms[parser.at].kind;
        if (kind == EVENT_KINDS || kind == EVENT_ACTION)
            repeat(&parser, kind == EVENT_ACTION ? GESTURE_ACTION : GESTURE_END,
                   atoms[parser.at++].name);
        else if (event_channel(kind) == CHANNEL_KEYS)
            read_key(&parser);
        else
            read_mouse(&parser);
    }
    if (count > 0 && parser.gestures->len == 0) { /* keys only came up */
        GString *keys = add(&parser, GESTURE_RELEASE, atoms[0].name)->text;
        for (size_t i = 1; i < count; i++)
            g_string_append_printf(keys, " and %s", atoms[i].name);
    }
    return parser.gestures;
}

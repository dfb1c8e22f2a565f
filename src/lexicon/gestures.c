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
    const char *key_down; /* the last key but a modifier to go down, until it comes up */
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

static void type_character(GestureParser *parser, const char *key, unsigned held)
{
    gunichar character = g_str_equal(key, "Space") ? ' ' : g_utf8_get_char(key);
    /* Some loggers name the key and others the character, and keyboards differ. */
    bool shifted = held & MODIFIER_SHIFT && character < 128 &&
                   strchr("`1234567890-=[]\\;',./", (int)character);
    Gesture *last = last_gesture(parser);
    if (last && last->kind == GESTURE_TYPE && last->shifted == shifted)
        last->count++;
    else
        last = add(parser, GESTURE_TYPE, NULL);
    last->shifted = shifted;
    g_string_append_unichar(last->text,
                            held & MODIFIER_SHIFT ? g_unichar_toupper(character) : character);
}

static void press_key(GestureParser *parser, const Atom *atom)
{
    while (last_gesture(parser) && last_gesture(parser)->kind == GESTURE_HOLD)
        drop_last_if(parser, GESTURE_HOLD);
    const char *key = atom->name;
    unsigned held = parser->held | (atom->state & STATE_MODIFIERS);
    bool chord = chord_is_shortcut(held, key);
    if (!chord && key_is_printable(key)) {
        type_character(parser, key, held);
    } else if (!chord && (g_str_equal(key, "Backspace") || g_str_equal(key, "Delete"))) {
        repeat(parser, GESTURE_DELETE, "");
    } else {
        g_autofree char *text = chord_name(held, key);
        repeat(parser, chord ? GESTURE_SHORTCUT : GESTURE_PRESS, text);
    }
    if (atom->state & STATE_NO_RELEASES) {
        parser->held = 0;
        return;
    }
    if (parser->key_down && g_str_equal(parser->key_down, key))
        last_gesture(parser)->auto_repeat = true;
    else if (parser->key_down)
        last_gesture(parser)->rollover = true;
    parser->key_down = key;
}

static void release_key(GestureParser *parser, size_t index)
{
    const Atom *atom = &parser->atoms[index];
    unsigned modifier = modifier_of(atom);
    parser->held &= ~modifier;
    if (g_strcmp0(parser->key_down, atom->name) == 0)
        parser->key_down = NULL;
    Gesture *last = last_gesture(parser);
    if (!last || last->kind == GESTURE_RELEASE)
        add(parser, GESTURE_RELEASE, atom->name);
    else if (modifier && last->kind == GESTURE_HOLD && last->count == 1)
        last->kind = GESTURE_PRESS;
    else if (!modifier && last->kind <= GESTURE_HOLD && !key_went_down(parser->atoms, index))
        last->rolled_from = atom->name;
}

static void read_key(GestureParser *parser)
{
    const Atom *atom = &parser->atoms[parser->at++];
    unsigned modifier = modifier_of(atom);
    if (atom->kind == EVENT_KEY_UP) {
        release_key(parser, parser->at - 1);
    } else if (modifier) {
        parser->held |= modifier;
        repeat(parser, GESTURE_HOLD, modifier == MODIFIER_CONTROL ? "Ctrl" : atom->name);
    } else {
        press_key(parser, atom);
    }
}

static const Atom *next_move(const GestureParser *parser)
{
    const Atom *atom = &parser->atoms[parser->at];
    return parser->at < parser->count && atom->kind == EVENT_MOUSE_MOVE ? atom : NULL;
}

/* Adds the gesture of the atoms from `first` to the parser's place. */
static void add_pointing(GestureParser *parser, GestureKind kind, size_t first)
{
    Gesture *last = last_gesture(parser);
    uint8_t from = parser->atoms[first].area;
    uint8_t to = parser->atoms[parser->at - 1].area;
    bool moves = parser->atoms[first].kind == EVENT_MOUSE_MOVE;
    if (kind == GESTURE_CLICK && last && last->kind == GESTURE_CLICK && last->to == to) {
        last->count++;
        return;
    }
    bool aimed = (kind == GESTURE_CLICK || kind == GESTURE_DRAG || kind == GESTURE_BUTTON_DOWN) &&
                 last && last->kind == GESTURE_AIM && last->to == from;
    if (aimed)
        drop_last_if(parser, GESTURE_AIM);
    Gesture *gesture = add(parser, kind, NULL);
    gesture->count = moves ? parser->at - first : 1;
    gesture->from = from;
    gesture->to = to;
    gesture->aimed = aimed;
}

/* Reads a run of moves that are equally still. */
static void read_moves(GestureParser *parser)
{
    size_t first = parser->at;
    const Atom *start = &parser->atoms[first];
    bool slow = true;
    bool leaves_area = false;
    for (const Atom *move = start; move && move->stillness == start->stillness;
         parser->at++, move = next_move(parser)) {
        slow &= move->pinpoint;
        leaves_area |= move->area != start->area;
    }
    GestureKind kind = slow && !leaves_area ? GESTURE_AIM : GESTURE_MOVE;
    if (start->stillness != MOVING)
        kind = GESTURE_REST;
    else if (start->state & STATE_BUTTON_DOWN)
        kind = GESTURE_DRAG;
    add_pointing(parser, kind, first);
    last_gesture(parser)->slow = slow;
    last_gesture(parser)->stillness = start->stillness;
}

static void read_button(GestureParser *parser)
{
    size_t first = parser->at;
    const Atom *atom = &parser->atoms[first];
    parser->at++;
    if (atom->kind != EVENT_MOUSE_DOWN) {
        add_pointing(parser, atom->kind == EVENT_CLICK ? GESTURE_CLICK : GESTURE_BUTTON_UP, first);
        return;
    }
    size_t moves = 0;
    for (; next_move(parser); parser->at++)
        moves += next_move(parser)->stillness != STILL;
    bool dragged = moves > MOVES_WITHIN_A_CLICK;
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
    GestureParser parser = {
        atoms, count, 0, held_at_start(atoms, count), g_array_new(false, false, sizeof(Gesture)),
        NULL};
    g_array_set_clear_func(parser.gestures, gesture_clear);
    while (parser.at < count) {
        const Atom *atom = &atoms[parser.at];
        if (atom->kind == EVENT_KINDS)
            repeat(&parser, GESTURE_END, atoms[parser.at++].name);
        else if (atom->kind == EVENT_ACTION)
            repeat(&parser, atom->is_gesture ? GESTURE_MOUSE_ATOM : GESTURE_ACTION,
                   atoms[parser.at++].name);
        else if (event_channel(atom->kind) == CHANNEL_KEYS)
            read_key(&parser);
        else if (atom->kind == EVENT_MOUSE_MOVE)
            read_moves(&parser);
        else
            read_button(&parser);
    }
    return parser.gestures;
}

#include "lexicon/gestures.h"

#include "lexicon/chords.h"

enum {
    MOVES_WITHIN_A_CLICK = 4, /* more between press and release make a drag */
    CHORD_ATOMS = 6,          /* a modifier released this soon was held from the start */
};

typedef struct {
    const Atom *atoms;
    size_t count, at;
    unsigned held; /* modifiers */
    GArray *gestures;
} Reader;

static unsigned modifier_of(const Atom *atom)
{
    return atom->kind <= EVENT_KEY_UP ? modifier_named(atom->name) : 0;
}

static Gesture *last_gesture(const Reader *reader)
{
    return reader->gestures->len
               ? &g_array_index(reader->gestures, Gesture, reader->gestures->len - 1)
               : NULL;
}

static Gesture *add(Reader *reader, GestureKind kind, const char *text)
{
    Gesture gesture = {.kind = kind, .count = 1, .text = g_string_new(text)};
    g_array_append_val(reader->gestures, gesture);
    return last_gesture(reader);
}

/* Counts one more of the last gesture, if that is the same. */
static void repeat(Reader *reader, GestureKind kind, const char *text)
{
    Gesture *last = last_gesture(reader);
    if (last && last->kind == kind && g_str_equal(last->text->str, text))
        last->count++;
    else
        add(reader, kind, text);
}

static void drop_last_if(Reader *reader, GestureKind kind)
{
    if (last_gesture(reader) && last_gesture(reader)->kind == kind)
        g_array_set_size(reader->gestures, reader->gestures->len - 1);
}

static void type_character(Reader *reader, const char *key)
{
    Gesture *last = last_gesture(reader);
    if (last && last->kind == GESTURE_TYPE)
        last->count++;
    else
        last = add(reader, GESTURE_TYPE, NULL);
    gunichar character = g_str_equal(key, "Space") ? ' ' : g_utf8_get_char(key);
    g_string_append_unichar(last->text,
                            reader->held & SHIFT ? g_unichar_toupper(character) : character);
}

static void press_key(Reader *reader, const char *key)
{
    while (last_gesture(reader) && last_gesture(reader)->kind == GESTURE_HOLD)
        drop_last_if(reader, GESTURE_HOLD);
    unsigned held = reader->held;
    bool printable = key_is_printable(key);
    bool chord = chord_is_shortcut(held, key);
    if (!chord && printable) {
        type_character(reader, key);
    } else if (!chord && (g_str_equal(key, "Backspace") || g_str_equal(key, "Delete"))) {
        repeat(reader, GESTURE_DELETE, "");
    } else {
        g_autofree char *text = chord_name(held, key);
        repeat(reader, chord ? GESTURE_SHORTCUT : GESTURE_PRESS, text);
    }
}

static void read_key(Reader *reader)
{
    const Atom *atom = &reader->atoms[reader->at++];
    unsigned modifier = modifier_of(atom);
    if (atom->kind == EVENT_KEY_UP) {
        reader->held &= ~modifier;
        Gesture *last = last_gesture(reader);
        if (modifier && last && last->kind == GESTURE_HOLD && last->count == 1)
            last->kind = GESTURE_PRESS;
    } else if (modifier) {
        reader->held |= modifier;
        repeat(reader, GESTURE_HOLD, modifier == CONTROL ? "Ctrl" : atom->name);
    } else {
        press_key(reader, atom->name);
    }
}

/* Passes over a run of moves. Returns whether they go anywhere. */
static bool pass_moves(Reader *reader, uint8_t from)
{
    bool travels = false;
    for (; reader->at < reader->count && reader->atoms[reader->at].kind == EVENT_MOUSE_MOVE;
         reader->at++)
        travels |= !reader->atoms[reader->at].pinpoint || reader->atoms[reader->at].area != from;
    return travels;
}

static void add_pointing(Reader *reader, GestureKind kind, size_t first)
{
    Gesture *last = last_gesture(reader);
    uint8_t from = reader->atoms[first].area;
    uint8_t to = reader->atoms[reader->at - 1].area;
    bool moves = kind == GESTURE_AIM || kind == GESTURE_MOVE;
    if (kind == GESTURE_CLICK && last && last->kind == GESTURE_CLICK && last->to == to) {
        last->count++;
        return;
    }
    bool aimed = (kind == GESTURE_CLICK || kind == GESTURE_DRAG || kind == GESTURE_BUTTON_DOWN) &&
                 last && last->kind == GESTURE_AIM && last->to == from;
    if (aimed)
        drop_last_if(reader, GESTURE_AIM);
    Gesture *gesture = add(reader, kind, NULL);
    *gesture = (Gesture){kind, moves ? reader->at - first : 1, gesture->text, from, to, aimed};
}

static void read_mouse(Reader *reader)
{
    size_t first = reader->at;
    const Atom *atom = &reader->atoms[first];
    if (atom->kind == EVENT_MOUSE_MOVE) {
        add_pointing(reader, pass_moves(reader, atom->area) ? GESTURE_MOVE : GESTURE_AIM, first);
        return;
    }
    reader->at++;
    if (atom->kind != EVENT_MOUSE_DOWN) {
        add_pointing(reader, atom->kind == EVENT_CLICK ? GESTURE_CLICK : GESTURE_BUTTON_UP, first);
        return;
    }
    pass_moves(reader, atom->area);
    bool dragged = reader->at - first - 1 > MOVES_WITHIN_A_CLICK;
    bool released = reader->at < reader->count && reader->atoms[reader->at].kind == EVENT_MOUSE_UP;
    reader->at += released;
    const Atom *end = &reader->atoms[reader->at - 1];
    dragged |= end->area != atom->area && !end->pinpoint;
    add_pointing(reader,
                 dragged    ? GESTURE_DRAG
                 : released ? GESTURE_CLICK
                            : GESTURE_BUTTON_DOWN,
                 first);
}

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
    Reader reader = {atoms, count, 0, held_at_start(atoms, count),
                     g_array_new(false, false, sizeof(Gesture))};
    g_array_set_clear_func(reader.gestures, gesture_clear);
    while (reader.at < count) {
        EventKind kind = atoms[reader.at].kind;
        if (kind == EVENT_KINDS || kind == EVENT_ACTION)
            repeat(&reader, kind == EVENT_ACTION ? GESTURE_ACTION : GESTURE_END,
                   atoms[reader.at++].name);
        else if (event_channel(kind) == CHANNEL_KEYS)
            read_key(&reader);
        else
            read_mouse(&reader);
    }
    if (count > 0 && reader.gestures->len == 0) { /* keys only came up */
        GString *keys = add(&reader, GESTURE_RELEASE, atoms[0].name)->text;
        for (size_t i = 1; i < count; i++)
            g_string_append_printf(keys, " and %s", atoms[i].name);
    }
    return reader.gestures;
}

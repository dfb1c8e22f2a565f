#include "lexicon/describe.h"

#include "data/visit.h"
#include "lexicon/chords.h"
#include "lexicon/gesture_atoms.h"
#include "lexicon/gestures.h"
#include "util/text.h"

enum { MAX_GESTURES = 12, STATE_BITS = 8 };

#define NOTABLE_SHARE 0.1 /* of the occurrences, for a state that is not the usual one */
#define STILL_SHARE 0.8   /* of a run's samples */
#define PARTLY_STILL_SHARE 0.25

static void append_times(GString *words, size_t count)
{
    if (count > 1)
        g_string_append(words, count == 2 ? " twice" : small_printf(" %zu times", count).text);
}

/* "Click:Add_to_cart" reads "click Add to cart". */
static void append_action(GString *words, const char *atom)
{
    size_t start = words->len;
    g_string_append(words, atom);
    char *colon = strchr(words->str + start, ':');
    if (!colon || !g_ascii_isupper(*atom))
        return;
    g_strdelimit(words->str + start, "_", ' ');
    words->str[start] = g_ascii_tolower(*atom);
    *colon = ' ';
    if (g_str_has_prefix(atom, "Type:") || g_str_has_prefix(atom, "Select:"))
        g_string_insert(words, colon - words->str, *atom == 'T' ? " into" : " from");
}

static void append_pointing(GString *words, const Gesture *gesture)
{
    const char *from = area_name(gesture->from);
    const char *to = area_name(gesture->to);
    const char *move = gesture->slow ? "move slowly" : "move";
    const char *verb = gesture->kind == GESTURE_DRAG ? "drag" : move;
    g_string_append(words, gesture->aimed ? "aim and " : "");
    switch (gesture->kind) {
    case GESTURE_REST:
        g_string_append_printf(words, "%s, %s",
                               gesture->stillness == STILL ? "rest" : "rest or move slowly", from);
        if (gesture->from != gesture->to)
            g_string_append_printf(words, " and %s", to);
        if (gesture->count > 1)
            g_string_append_printf(words, " (%zu samples)", gesture->count);
        return;
    case GESTURE_CLICK:
        g_string_append(words, "click");
        append_times(words, gesture->count);
        g_string_append_printf(words, ", %s", to);
        return;
    case GESTURE_BUTTON_DOWN:
    case GESTURE_BUTTON_UP:
        g_string_append_printf(words, "%s the button, %s",
                               gesture->kind == GESTURE_BUTTON_UP ? "release" : "press", to);
        return;
    default:
        if (gesture->from == gesture->to)
            g_string_append_printf(words, "%s within %s", verb, to);
        else
            g_string_append_printf(words, "%s from %s to %s", verb, from, to);
    }
    if (gesture->count > 1)
        g_string_append_printf(words, " (%zu moves)", gesture->count);
}

/* A key that types is quoted, which is what makes an export of SQL mask the description. */
static void append_key(GString *words, const char *key)
{
    bool quoted = key_is_printable(key) && !g_str_equal(key, "Space");
    g_string_append_printf(words, quoted ? "\"%s\"" : "%s",
                           modifier_named(key) == MODIFIER_CONTROL ? "Ctrl" : key);
}

/* How the keys of a gesture were pressed. */
static void append_manner(GString *words, const Gesture *gesture)
{
    g_autoptr(GString) manner = g_string_new(gesture->shifted ? "Shift" : "");
    if (gesture->auto_repeat)
        text_append_item(manner, " and ", "auto-repeat");
    if (gesture->rollover || gesture->rolled_from)
        text_append_item(manner, " and ", "rollover");
    if (gesture->rolled_from)
        append_key(g_string_append(manner, " from "), gesture->rolled_from);
    if (manner->len > 0)
        g_string_append_printf(words, " with %s", manner->str);
}

static void append_gesture(GString *words, const Gesture *gesture)
{
    const char *text = gesture->text->str;
    GestureAtom atom;
    switch (gesture->kind) {
    case GESTURE_TYPE:
        if (text[strspn(text, " ")] == '\0')
            g_string_append(
                words, gesture->count == 1 ? "space" : text_quantity(gesture->count, "space").text);
        else
            g_string_append_printf(words, "type \"%s\"", text);
        break;
    case GESTURE_DELETE:
        g_string_append_printf(words, "delete %zu", gesture->count);
        break;
    case GESTURE_SHORTCUT:
    case GESTURE_PRESS:
        g_string_append_printf(words, "%s %s",
                               gesture->kind == GESTURE_PRESS ? "press" : "shortcut", text);
        append_times(words, gesture->count);
        break;
    case GESTURE_HOLD:
        g_string_append_printf(words, gesture->count > 1 ? "hold %s (%zu repeats)" : "hold %s",
                               text, gesture->count);
        break;
    case GESTURE_RELEASE:
        append_key(words, text);
        break;
    case GESTURE_MOUSE_ATOM:
        g_string_append(words,
                        gesture_atom_parse(text, &atom) ? gesture_atom_describe(atom).text : text);
        append_times(words, gesture->count);
        break;
    case GESTURE_ACTION:
        append_action(words, text);
        append_times(words, gesture->count);
        break;
    case GESTURE_END:
        g_string_append(words, "stop");
        break;
    default:
        append_pointing(words, gesture);
    }
    append_manner(words, gesture);
}

static void append_gestures(GString *words, const GArray *gestures)
{
    for (size_t i = 0; i < MIN(gestures->len, MAX_GESTURES); i++) {
        const Gesture *gesture = &g_array_index(gestures, Gesture, i);
        if (gesture->kind == GESTURE_RELEASE) /* releases come first */
            g_string_append(words, i > 0 ? " and " : "release ");
        else if (i > 0)
            g_string_append(words, gesture->kind == GESTURE_MOUSE_ATOM ? ", " : ", then ");
        append_gesture(words, gesture);
    }
    if (gestures->len > MAX_GESTURES)
        g_string_append_printf(words, ", and %u more", gestures->len - MAX_GESTURES);
}

static bool same_atom(const Atom *a, const Atom *b)
{
    return a->kind == b->kind && g_str_equal(a->name, b->name);
}

/* The length of the run of equal atoms that starts at `first`. */
static size_t run_length(const Atom *atoms, size_t count, size_t first)
{
    size_t run = 1;
    while (first + run < count && same_atom(&atoms[first], &atoms[first + run]))
        run++;
    return run;
}

/* The share of the states of `run` atoms from `first` on that have each bit. */
static void share_of_bits(const GPtrArray *occurrences, size_t first, size_t run,
                          double shares[STATE_BITS])
{
    size_t counts[STATE_BITS] = {0};
    for (size_t i = 0; i < occurrences->len; i++) {
        const AtomState *states = (const AtomState *)occurrences->pdata[i] + first;
        for (size_t k = 0; k < run; k++)
            for (unsigned bits = states[k]; bits; bits &= bits - 1)
                counts[__builtin_ctz(bits)]++;
    }
    for (size_t bit = 0; bit < STATE_BITS; bit++)
        shares[bit] = (double)counts[bit] / (double)(occurrences->len * run);
}

/* The states that some occurrences have against the usual, and those that some lack. */
typedef struct {
    AtomState with, without;
} Exceptions;

/* Gives each atom the state that is usual in its run of equal atoms. */
static Exceptions set_usual_states(Atom *atoms, size_t count, const GPtrArray *occurrences)
{
    Exceptions exceptions = {0};
    for (size_t first = 0, run = 0; first < count; first += run) {
        run = run_length(atoms, count, first);
        double shares[STATE_BITS];
        share_of_bits(occurrences, first, run, shares);
        AtomState usual = 0;
        AtomState varying = 0;
        for (unsigned bit = 0; bit < STATE_BITS; bit++) {
            usual |= (AtomState)((shares[bit] > 0.5) << bit);
            varying |= (AtomState)((fmin(shares[bit], 1 - shares[bit]) >= NOTABLE_SHARE) << bit);
        }
        exceptions.without |= varying & usual;
        /* That a letter is sometimes a capital goes without saying. */
        bool is_character =
            atoms[first].kind == EVENT_KEY_DOWN && key_is_printable(atoms[first].name);
        exceptions.with |= varying & ~usual & ~(is_character ? MODIFIER_SHIFT : 0);
        double still = shares[__builtin_ctz(STATE_STILL)];
        for (size_t i = first; i < first + run; i++) {
            atoms[i].state = usual;
            atoms[i].stillness =
                (Stillness)((still >= PARTLY_STILL_SHARE) + (still >= STILL_SHARE));
        }
    }
    return exceptions;
}

static void append_exceptions(GString *words, Exceptions exceptions)
{
    static const struct {
        AtomState bit;
        const char *name;
    } states[] = {{MODIFIER_CONTROL, "Ctrl"},
                  {MODIFIER_ALT, "Alt"},
                  {MODIFIER_META, "Meta"},
                  {MODIFIER_SHIFT, "Shift"},
                  {STATE_BUTTON_DOWN, "the button down"}};
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        if ((exceptions.with | exceptions.without) & states[i].bit)
            text_append_item(list, ", or ",
                             small_printf("%s %s",
                                          exceptions.without & states[i].bit ? "without" : "with",
                                          states[i].name)
                                 .text);
    if (list->len > 0)
        g_string_append_printf(words, "; sometimes %s", list->str);
}

char *describe_atoms(const Atom *atoms, size_t count, const GPtrArray *occurrences)
{
    g_autofree Atom *usual = g_memdup2(atoms, count * sizeof *atoms);
    Exceptions exceptions = {0};
    if (occurrences && occurrences->len > 0)
        exceptions = set_usual_states(usual, count, occurrences);
    g_autoptr(GArray) gestures = gestures_read(usual, count);
    GString *words = g_string_new(NULL);
    append_gestures(words, gestures);
    append_exceptions(words, exceptions);
    return g_string_free(words, false);
}

static const char *short_key(const char *key)
{
    static const char *const shorter[][2] = {
        {"Space", "␣"},    {"Backspace", "⌫"},   {"Control", "Ctrl"},    {"Delete", "Del"},
        {"Escape", "Esc"}, {"CapsLock", "Caps"}, {"Unidentified", "(?)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(shorter); i++)
        if (g_str_equal(key, shorter[i][0]))
            return shorter[i][1];
    return g_str_has_prefix(key, "Arrow") ? key + strlen("Arrow") : key;
}

char *abbreviate_atoms(const Atom *atoms, size_t count)
{
    static const char *const arrows[] = {"↖", "↗", "↙", "↘"};
    static const char *const verbs[EVENT_KINDS] = {[EVENT_MOUSE_MOVE] = "fast",
                                                   [EVENT_MOUSE_DOWN] = "press",
                                                   [EVENT_MOUSE_UP] = "lift",
                                                   [EVENT_CLICK] = "click"};
    GString *text = g_string_new(NULL);
    for (size_t i = 0, run = 0; i < count; i += run) {
        const Atom *atom = &atoms[i];
        run = run_length(atoms, count, i);
        GestureAtom gesture;
        g_string_append(text, i > 0 ? " " : "");
        if (atom->is_gesture && gesture_atom_parse(atom->name, &gesture))
            g_string_append(text, gesture_atom_abbreviate(gesture).text);
        else if (atom->kind == EVENT_KINDS || atom->kind == EVENT_ACTION)
            g_string_append(text, atom->name);
        else if (event_channel(atom->kind) == CHANNEL_KEYS)
            g_string_append_printf(text, "%s%s", short_key(atom->name),
                                   atom->kind == EVENT_KEY_DOWN ? "↓" : "↑");
        else
            g_string_append_printf(
                text, "%s%s",
                atom->kind == EVENT_MOUSE_MOVE && atom->pinpoint ? "slow" : verbs[atom->kind],
                arrows[atom->area]);
        if (run > 1)
            g_string_append_printf(text, "×%zu", run);
    }
    return g_string_free(text, false);
}

char *printable_keys(const Atom *atoms, size_t count)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        bool may_be_key = atoms[i].kind <= EVENT_KEY_UP || atoms[i].kind == EVENT_ACTION;
        if (may_be_key && key_is_printable(atoms[i].name) &&
            !(atoms[i].kind == EVENT_KEY_UP && key_went_down(atoms, i)))
            g_string_append(text, g_str_equal(atoms[i].name, "Space") ? " " : atoms[i].name);
    }
    return g_string_free(text, false);
}

char *describe_action(const Event *action)
{
    if (!event_has_element(action))
        return abbreviate_action(action);
    if (event_is_visit(action) && action->label)
        return g_strdup_printf("Look at %s", action->label);
    const char *role = action->role ? action->role : "element";
    const char *noun = action->role && !g_str_equal(role, "element") ? " element" : "";
    g_autofree char *text = action->label
                                ? g_strdup_printf(" with text \"%s\" on it", action->label)
                                : g_strdup(" with no text on it");
    if (g_str_equal(action->name, "type"))
        return action->value
                   ? g_strdup_printf("Type text \"%s\" into %s%s", action->value, role, text)
                   : g_strdup_printf("Type into %s%s", role, text);
    if (g_str_equal(action->name, "select") && action->value)
        return g_strdup_printf("Select \"%s\" from %s%s", action->value, role, text);
    const char *verb = action->name;
    if (g_str_equal(action->name, "hover"))
        verb = "hover over";
    else if (g_str_equal(action->name, "enter"))
        verb = "press Enter in";
    GString *sentence = g_string_new(NULL);
    g_string_printf(sentence, "%s the %s%s%s", verb, role, noun, text);
    if (action->value)
        g_string_append_printf(sentence, " (\"%s\")", action->value);
    sentence->str[0] = g_ascii_toupper(sentence->str[0]);
    return g_string_free(sentence, false);
}

char *abbreviate_action(const Event *action)
{
    GString *words = g_string_new(action->name);
    if (action->value)
        g_string_append_printf(words, " \"%s\"", action->value);
    if (!event_has_element(action))
        return g_string_free(words, false);
    if (g_str_equal(action->name, "type"))
        g_string_append(words, " into");
    else if (g_str_equal(action->name, "select") && action->value)
        g_string_append(words, " from");
    else if (event_is_visit(action))
        g_string_append(words, " at");
    if (action->label)
        g_string_append_printf(words, " %s", action->label);
    else
        g_string_append_printf(words, " (%s)", action->role);
    return g_string_free(words, false);
}

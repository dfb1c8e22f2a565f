#include "lexicon/describe.h"

#include "lexicon/gestures.h"
#include "util/text.h"

enum { MAX_GESTURES = 12 };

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
    const char *verb = gesture->kind == GESTURE_DRAG ? "drag" : "move";
    g_string_append(words, gesture->aimed ? "aim and " : "");
    switch (gesture->kind) {
    case GESTURE_AIM:
        g_string_append_printf(words, "aim, %s", to);
        break;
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

static void append_gesture(GString *words, const Gesture *gesture)
{
    const char *text = gesture->text->str;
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
        g_string_append_printf(words, "release %s", text);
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
}

char *describe_atoms(const Atom *atoms, size_t count)
{
    g_autoptr(GArray) gestures = gestures_read(atoms, count);
    GString *words = g_string_new(NULL);
    for (size_t i = 0; i < MIN(gestures->len, MAX_GESTURES); i++) {
        g_string_append(words, i > 0 ? ", then " : "");
        append_gesture(words, &g_array_index(gestures, Gesture, i));
    }
    if (gestures->len > MAX_GESTURES)
        g_string_append_printf(words, ", and %u more", gestures->len - MAX_GESTURES);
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

static bool same_atom(const Atom *a, const Atom *b)
{
    return a->kind == b->kind && g_str_equal(a->name, b->name);
}

char *abbreviate_atoms(const Atom *atoms, size_t count)
{
    static const char *const arrows[] = {"↖", "↗", "↙", "↘"};
    static const char *const verbs[EVENT_KINDS] = {[EVENT_MOUSE_MOVE] = "go",
                                                   [EVENT_MOUSE_DOWN] = "press",
                                                   [EVENT_MOUSE_UP] = "lift",
                                                   [EVENT_CLICK] = "click"};
    GString *text = g_string_new(NULL);
    for (size_t i = 0, run = 0; i < count; i += run) {
        const Atom *atom = &atoms[i];
        for (run = 1; i + run < count && same_atom(atom, atom + run);)
            run++;
        g_string_append(text, i > 0 ? " " : "");
        if (atom->kind == EVENT_KINDS || atom->kind == EVENT_ACTION)
            g_string_append(text, atom->name);
        else if (event_channel(atom->kind) == CHANNEL_KEYS)
            g_string_append_printf(text, "%s%s", short_key(atom->name),
                                   atom->kind == EVENT_KEY_DOWN ? "↓" : "↑");
        else
            g_string_append_printf(
                text, "%s%s",
                atom->kind == EVENT_MOUSE_MOVE && atom->pinpoint ? "aim" : verbs[atom->kind],
                arrows[atom->area]);
        if (run > 1)
            g_string_append_printf(text, "×%zu", run);
    }
    return g_string_free(text, false);
}

/* Whether the key that comes up at `up` went down within these atoms. */
static bool went_down(const Atom *atoms, size_t up)
{
    for (size_t i = up; i-- > 0;)
        if (atoms[i].kind <= EVENT_KEY_UP && g_str_equal(atoms[i].name, atoms[up].name))
            return atoms[i].kind == EVENT_KEY_DOWN;
    return false;
}

char *printable_keys(const Atom *atoms, size_t count)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        bool may_be_key = atoms[i].kind <= EVENT_KEY_UP || atoms[i].kind == EVENT_ACTION;
        if (may_be_key && key_is_printable(atoms[i].name) &&
            !(atoms[i].kind == EVENT_KEY_UP && went_down(atoms, i)))
            g_string_append(text, g_str_equal(atoms[i].name, "Space") ? " " : atoms[i].name);
    }
    return g_string_free(text, false);
}

char *describe_action(const Event *action)
{
    if (!event_has_element(action))
        return abbreviate_action(action);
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
    if (action->label)
        g_string_append_printf(words, " %s", action->label);
    else
        g_string_append_printf(words, " (%s)", action->role);
    return g_string_free(words, false);
}

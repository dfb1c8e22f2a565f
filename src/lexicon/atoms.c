#include "lexicon/atoms.h"

#include "lexicon/gesture_atoms.h"
#include "signal/idt.h"
#include "util/text.h"

#include <math.h>

#define PINPOINT_US 100000
#define PINPOINT_DISPERSION 0.1

static const char *const modality_names[MODALITIES] = {"keyboard", "mouse", "both", "actions",
                                                       "gestures"};

static const char *const prefixes[EVENT_KINDS] = {
    [EVENT_KEY_DOWN] = "KeyDown_", [EVENT_KEY_UP] = "KeyUp_", [EVENT_MOUSE_MOVE] = "Move_",
    [EVENT_MOUSE_DOWN] = "Down_",  [EVENT_MOUSE_UP] = "Up_",  [EVENT_CLICK] = "Click_",
};

const char *modality_name(Modality modality)
{
    return modality_names[modality];
}

Modality modality_named(const char *name)
{
    Modality modality = 0;
    while (modality < MODALITIES && !g_str_equal(name, modality_names[modality]))
        modality++;
    return modality;
}

bool modality_includes(Modality modality, Channel channel)
{
    if (modality == MODALITY_GESTURES)
        return channel == CHANNEL_MOUSE || channel == CHANNEL_SCROLL;
    if (channel == CHANNEL_KEYS)
        return modality == MODALITY_KEYBOARD || modality == MODALITY_BOTH;
    if (channel == CHANNEL_MOUSE)
        return modality == MODALITY_MOUSE || modality == MODALITY_BOTH;
    return channel == CHANNEL_ACTIONS && modality == MODALITY_ACTIONS;
}

const char *area_name(uint8_t area)
{
    static const char *const names[] = {"top left", "top right", "bottom left", "bottom right"};
    return names[area];
}

/* A click is left out if the log has button presses too, as it would repeat them. */
static void choose_events(AtomSequence *sequence, const Timeline *timeline, Modality modality)
{
    bool has_presses = events_have_kind(timeline->events, timeline->count, EVENT_MOUSE_DOWN);
    for (size_t i = 0; i < timeline->count; i++) {
        EventKind kind = timeline->events[i].kind;
        if (modality_includes(modality, event_channel(kind)) &&
            !(kind == EVENT_CLICK && has_presses))
            sequence->events[sequence->count++] = i;
    }
}

/* Fills `samples` with the positions of the mouse's events, as fractions of the screen, and
 * returns their number. An event without a position is where the mouse last was. */
static size_t mouse_samples(const AtomSequence *sequence, const Timeline *timeline,
                            ScreenBounds screen, PositionSample *samples)
{
    size_t count = 0;
    size_t unlocated = 0; /* leading events without a position, which get the first one */
    for (size_t i = 0; i < sequence->count; i++) {
        const Event *event = &timeline->events[sequence->events[i]];
        if (event_channel(event->kind) != CHANNEL_MOUSE)
            continue;
        PositionSample sample = {event->time_us, screen_normalise_x(screen, event->x),
                                 screen_normalise_y(screen, event->y)};
        if (isnan(event->x) || isnan(event->y)) {
            sample = count > 0 ? (PositionSample){event->time_us, samples[count - 1].x,
                                                  samples[count - 1].y}
                               : (PositionSample){event->time_us, 0, 0};
            unlocated += unlocated == count;
        } else if (unlocated == count) {
            for (size_t k = 0; k < count; k++)
                samples[k] = (PositionSample){samples[k].time_us, sample.x, sample.y};
        }
        samples[count++] = sample;
    }
    return count;
}

/* Appends text with an underscore for each run of spaces. */
static void append_word(GString *name, const char *text)
{
    size_t start = name->len;
    for (bool gap = false; *text;) {
        gunichar character = text_next_char(&text);
        /* The private-use characters of an icon font mean nothing outside their page. */
        bool blank =
            g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_PRIVATE_USE;
        if (!blank && gap && name->len > start)
            g_string_append_c(name, '_');
        if (!blank)
            g_string_append_unichar(name, character);
        gap = blank;
    }
}

static void name_action(GString *name, const Event *event)
{
    if (g_str_equal(event->name, END_ATOM))
        g_string_append(name, "Action_");
    append_word(name, event->name);
    if (!event_has_element(event))
        return;
    name->str[0] = g_ascii_toupper(name->str[0]);
    size_t bare = g_string_append_c(name, ':')->len;
    append_word(name, event->label ? event->label : "");
    if (name->len > bare)
        return;
    append_word(g_string_append_c(name, '<'), event->role ? event->role : "element");
    g_string_append_c(name, '>');
}

static AtomSequence *gesture_atoms(const Timeline *timeline, ScreenBounds screen)
{
    g_autoptr(GArray) gestures = mouse_gestures(timeline->events, timeline->count, screen);
    size_t count = gestures->len;
    AtomSequence *sequence = g_new(AtomSequence, 1);
    *sequence = (AtomSequence){string_table_new(), g_new(Symbol, count + 1),
                               g_new(size_t, count + 1), count, g_new(size_t, count + 1)};
    for (size_t i = 0; i < count; i++) {
        const MouseGesture *gesture = &g_array_index(gestures, MouseGesture, i);
        sequence->symbols[i] =
            string_table_add(sequence->names, gesture_atom_name(gesture_atom_of(gesture)).text);
        sequence->events[i] = gesture->first;
        sequence->last_events[i] = gesture->last;
    }
    return sequence;
}

AtomSequence *atoms_from_events(const Timeline *timeline, Modality modality, ScreenBounds screen)
{
    if (modality == MODALITY_GESTURES)
        return gesture_atoms(timeline, screen);
    AtomSequence *sequence = g_new(AtomSequence, 1);
    *sequence = (AtomSequence){string_table_new(), g_new(Symbol, timeline->count + 1),
                               g_new(size_t, timeline->count + 1), 0, NULL};
    choose_events(sequence, timeline, modality);

    g_autofree PositionSample *samples = g_new0(PositionSample, sequence->count + 1);
    size_t timed = mouse_samples(sequence, timeline, screen, samples);
    g_autofree bool *pinpoint = g_new0(bool, timed + 1);
    while (timed > 0 && samples[timed - 1].time_us == NO_TIME)
        timed--;
    idt_mark(samples, timed, PINPOINT_US, PINPOINT_DISPERSION, pinpoint);

    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0, sample = 0; i < sequence->count; i++) {
        const Event *event = &timeline->events[sequence->events[i]];
        g_string_assign(name, event->kind == EVENT_ACTION ? "" : prefixes[event->kind]);
        if (event->kind == EVENT_ACTION) {
            name_action(name, event);
        } else if (event_channel(event->kind) == CHANNEL_KEYS) {
            g_string_append(name, event->name);
        } else {
            g_string_append(name, pinpoint[sample] ? "Pinpoint_Area" : "Redirection_Area");
            g_string_append_c(
                name, (char)('0' + (samples[sample].x >= 0.5) + 2 * (samples[sample].y >= 0.5)));
            sample++;
        }
        sequence->symbols[i] = string_table_add(sequence->names, name->str);
    }
    return sequence;
}

void atom_sequence_free(AtomSequence *sequence)
{
    string_table_free(sequence->names);
    g_free(sequence->symbols);
    g_free(sequence->events);
    g_free(sequence->last_events);
    g_free(sequence);
}

Atom atom_parse(const char *name, Modality modality)
{
    if (g_str_equal(name, END_ATOM))
        return (Atom){.kind = EVENT_KINDS, .name = name};
    if (modality == MODALITY_GESTURES)
        return (Atom){.kind = EVENT_ACTION, .name = name, .is_gesture = true};
    for (EventKind kind = 0; modality != MODALITY_ACTIONS && kind <= EVENT_CLICK; kind++) {
        if (!g_str_has_prefix(name, prefixes[kind]))
            continue;
        const char *rest = name + strlen(prefixes[kind]);
        if (event_channel(kind) == CHANNEL_KEYS)
            return (Atom){.kind = kind, .name = rest};
        return (Atom){.name = rest,
                      .kind = kind,
                      .pinpoint = *rest == 'P',
                      .area = (uint8_t)(name[strlen(name) - 1] & 3)};
    }
    return (Atom){.kind = EVENT_ACTION, .name = name};
}

bool key_went_down(const Atom *atoms, size_t up)
{
    for (size_t i = up; i-- > 0;)
        if (atoms[i].kind <= EVENT_KEY_UP && g_str_equal(atoms[i].name, atoms[up].name))
            return atoms[i].kind == EVENT_KEY_DOWN;
    return false;
}

EventKind *atom_kinds(const StringTable *atoms, Modality modality)
{
    EventKind *kinds = g_new(EventKind, atoms->count + 1);
    for (size_t i = 0; i < atoms->count; i++)
        kinds[i] = atom_parse(atoms->items[i], modality).kind;
    return kinds;
}

#include "lexicon/chords.h"

enum { MAX_SILENT_HOLD_MS = 5000 }; /* after this long without a key, a release was lost */

unsigned modifier_named(const char *key)
{
    static const char *const names[] = {"Shift", "Control", "Alt", "Meta"};
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(key, names[i]))
            return 1U << i;
    return 0;
}

bool chord_is_shortcut(unsigned held, const char *key)
{
    unsigned others = held & ~(unsigned)MODIFIER_SHIFT;
    return others && !(others == (MODIFIER_CONTROL | MODIFIER_ALT) &&
                       key_is_printable(key)); /* AltGr, on Windows */
}

char *chord_name(unsigned held, const char *key)
{
    g_autofree char *shown =
        strlen(key) == 1 ? g_ascii_strup(key, -1)
                         : g_strdup(g_str_has_prefix(key, "Arrow") ? key + strlen("Arrow") : key);
    return g_strconcat(held & MODIFIER_CONTROL ? "Ctrl+" : "", held & MODIFIER_ALT ? "Alt+" : "",
                       held & MODIFIER_META ? "Meta+" : "", held & MODIFIER_SHIFT ? "Shift+" : "",
                       shown, NULL);
}

bool modifiers_follow(HeldModifiers *modifiers, const Event *event)
{
    if (event_channel(event->kind) != CHANNEL_KEYS)
        return false;
    if (modifiers->previous && ms_between(modifiers->previous, event) > MAX_SILENT_HOLD_MS)
        modifiers->held = 0;
    modifiers->previous = event;
    unsigned modifier = modifier_named(event->name);
    bool is_press = event->kind == EVENT_KEY_DOWN;
    if (g_str_equal(event->name, "AltGraph")) { /* Windows presses Control just before it */
        modifiers->held &= ~(unsigned)MODIFIER_CONTROL;
        return false;
    }
    modifiers->held = is_press ? modifiers->held | modifier : modifiers->held & ~modifier;
    return is_press && !modifier;
}

AtomSequence *keystrokes_from_events(const Timeline *timeline)
{
    AtomSequence *sequence = g_new(AtomSequence, 1);
    *sequence = (AtomSequence){string_table_new(), g_new(Symbol, timeline->count + 1),
                               g_new(size_t, timeline->count + 1), 0, NULL};
    HeldModifiers modifiers = {0};
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (!modifiers_follow(&modifiers, event))
            continue;
        unsigned held = modifiers.held;
        bool plain =
            !held || (key_is_printable(event->name) && !chord_is_shortcut(held, event->name));
        g_autofree char *chord = plain ? NULL : chord_name(held, event->name);
        sequence->events[sequence->count] = i;
        sequence->symbols[sequence->count++] =
            string_table_add(sequence->names, chord ? chord : event->name);
    }
    return sequence;
}

#include "lexicon/chords.h"

enum { LONGEST_SILENT_HOLD_MS = 5000 }; /* after which a modifier's release was lost */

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
    unsigned others = held & ~(unsigned)SHIFT;
    return others && !(others == (CONTROL | ALT) && key_is_printable(key)); /* AltGr, on Windows */
}

char *chord_name(unsigned held, const char *key)
{
    g_autofree char *shown =
        strlen(key) == 1 ? g_ascii_strup(key, -1)
                         : g_strdup(g_str_has_prefix(key, "Arrow") ? key + strlen("Arrow") : key);
    return g_strconcat(held & CONTROL ? "Ctrl+" : "", held & ALT ? "Alt+" : "",
                       held & META ? "Meta+" : "", held & SHIFT ? "Shift+" : "", shown, NULL);
}

Spelling *keystrokes_spell(const Timeline *timeline)
{
    Spelling *spelling = g_new(Spelling, 1);
    *spelling = (Spelling){names_new(), g_new(Symbol, timeline->count + 1),
                           g_new(size_t, timeline->count + 1), 0};
    unsigned held = 0;
    const Event *previous = NULL;
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (event_channel(event->kind) != CHANNEL_KEYS)
            continue;
        held = previous && ms_between(previous, event) > LONGEST_SILENT_HOLD_MS ? 0 : held;
        previous = event;
        unsigned modifier = modifier_named(event->name);
        held = event->kind == EVENT_KEY_DOWN ? held | modifier : held & ~modifier;
        if (modifier || event->kind == EVENT_KEY_UP)
            continue;
        bool plain =
            !held || (key_is_printable(event->name) && !chord_is_shortcut(held, event->name));
        g_autofree char *chord = plain ? NULL : chord_name(held, event->name);
        spelling->events[spelling->count] = i;
        spelling->symbols[spelling->count++] =
            names_add(spelling->names, chord ? chord : event->name);
    }
    return spelling;
}
